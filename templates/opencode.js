// `kronicle setup` writes this file. It passes OpenCode's events to kronicle's hook.
import { spawn } from "node:child_process"
import { existsSync, readFileSync } from "node:fs"
import { delimiter } from "node:path"

const HOOK = {
  command: @COMMAND@,
  launcher: @LAUNCHER@,
  shims: @SHIMS@,
  missing: @MISSING@,
  failing: @FAILING@,
}
const REMEDY = @REMEDY@

// Resolves to kronicle's answer, or to { fault } with what to tell the agent. It never rejects.
const run = ({ command, missing, failing }, payload) =>
  new Promise((resolve) => {
    let output = ""
    const options = { stdio: ["pipe", "pipe", "ignore"], timeout: @TIMEOUT@, windowsHide: true }
    const env = { ...process.env, KRONICLE_HOST_PID: String(process.pid) }
    const child = spawn(command[0], command.slice(1), { ...options, env })
    child.on("error", () => resolve({ fault: missing }))
    child.on("close", (code) => {
      try {
        resolve(code === 0 ? JSON.parse(output || "{}") : { fault: failing })
      } catch {
        resolve({ fault: failing })
      }
    })
    child.stdout?.on("data", (chunk) => (output += chunk))
    child.stdin?.on("error", () => {}).end(JSON.stringify(payload))
  }).catch(() => ({ fault: missing }))

// Undefined for a file that cannot be read.
const textOf = (path) => {
  try {
    return readFileSync(path, "utf8").replace(/^\ufeff/, "")
  } catch {}
}

export const Kronicle = async ({ client, directory }) => {
  // A user's plugin and a team's share one set of hooks. The first of their commands that works is used.
  const shared = (globalThis[Symbol.for("kronicle")] ??= new WeakMap())
  if (shared.has(client)) {
    shared.get(client).push(HOOK)
    return {}
  }
  const hooks = [HOOK]
  shared.set(client, hooks)
  const sessions = new Map()
  const notices = new Map()
  let shims

  const session = (id) => {
    if (!sessions.has(id)) sessions.set(id, { instructions: new Map() })
    return sessions.get(id)
  }
  const send = async (name, id, fields) => {
    const state = session(id)
    const payload = { hook_event_name: name, session_id: id, parent_id: state.parent, cwd: directory, ...fields }
    let answer = {}
    for (const hook of hooks.filter(({ launcher }) => !launcher || existsSync(launcher))) {
      if (hook.isOff && name !== "start") continue
      answer = await run(hook, payload)
      if (name === "start") hook.isOff = Boolean(answer.fault)
      if (!answer.fault) return answer
      if (hook.shims && !existsSync(hook.shims)) answer = {} // Uninstalled, so there is nothing to mend.
    }
    if (!answer.fault || state.parent || state.isTold) return {}
    state.isTold = true
    return { context: answer.fault }
  }
  const end = async (id) => {
    if (!sessions.get(id)?.isStarted) return
    session(id).isStarted = false
    await send("end", id)
  }

  return {
    config: async (config) => {
      const rules = (value) => (typeof value === "string" ? { "*": value } : { ...value })
      const all = rules(config.permission)
      if ((all.bash ?? all["*"]) === "deny") return
      config.permission = { ...all, bash: { ...rules(all.bash), [REMEDY]: "allow" } }
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" || type === "session.updated")
        session(properties.info.id).parent = properties.info.parentID
      if (type === "session.deleted") await end(properties.info.id)
      if (type === "session.idle" && session(properties.sessionID).parent) await end(properties.sessionID)
    },
    dispose: async () => {
      shared.delete(client)
      await Promise.all([...sessions.keys()].map(end))
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (session(sessionID).isStarted) return
      session(sessionID).isStarted = true
      const answer = await send("start", sessionID, { agent_type: message.agent })
      shims = answer.shims ?? shims
      if (!answer.context || !parts.length) return
      const id = `${parts.at(-1).id}k`
      parts.push({ id, sessionID, messageID: message.id, type: "text", text: answer.context, synthetic: true })
    },
    "command.execute.before": async ({ sessionID, command }) => {
      session(sessionID).typed = command // The session may not have started yet.
    },
    // OpenCode reads its instruction files again for each request. One counts when its new text is in a request.
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!sessionID) return
      const known = session(sessionID).instructions
      const prompt = system.join("\n")
      const named = [...prompt.matchAll(/^Instructions from: (.+)$/gm)].map((match) => match[1])
      const loaded = []
      const deleted = []
      for (const path of new Set([...named, ...known.keys()])) {
        const text = textOf(path)
        if (text === known.get(path)) continue
        if (text && !prompt.includes(`Instructions from: ${path}\n${text}`)) continue
        if (!text && named.includes(path)) continue
        known.set(path, text)
        ;(text === undefined ? deleted : loaded).push(path)
      }
      const { typed } = session(sessionID)
      session(sessionID).typed = undefined
      if (loaded.length || deleted.length || typed) await send("loaded", sessionID, { loaded, deleted, typed })
    },
    "shell.env": async ({ sessionID }, { env }) => {
      if (!sessionID || !shims) return
      const others = (env.PATH ?? process.env.PATH ?? "").split(delimiter).filter((entry) => entry !== shims)
      env.PATH = [shims, ...others].join(delimiter)
      env.KRONICLE_OPENCODE_SESSION = sessionID
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      if (tool !== "bash" && !tool.includes("_")) return // The name of an MCP server's tool has one.
      const answer = await send("before", sessionID, { tool_name: tool, tool_input: args })
      if (answer.refusal) throw new Error(answer.refusal)
      if (answer.context) notices.set(callID, answer.context)
    },
    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      const loaded = result?.metadata?.loaded?.length ? result.metadata.loaded : undefined
      const output = result?.output ?? result?.content
      const answer = await send("after", sessionID, { tool_name: tool, tool_input: args, output, loaded })
      const text = (notices.get(callID) ?? "") + (answer.context ?? "")
      notices.delete(callID)
      if (!text || !result) return
      if (Array.isArray(result.content)) result.content.push({ type: "text", text })
      else result.output = `${result.output ?? ""}\n\n${text}`
    },
  }
}
