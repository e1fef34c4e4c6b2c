# The agent hosts that tests/e2e/test_real_hosts*.py run against a scripted model.
debian iproute2 bubblewrap socat zsh
npm_packages claude --allow-scripts=@anthropic-ai/claude-code @anthropic-ai/claude-code@2.1.358
npm_packages codex @openai/codex@0.177.3
npm_packages gemini @google/gemini-cli@0.72.0
npm_packages copilot @github/copilot@1.0.102
npm_packages opencode --allow-scripts=opencode-ai opencode-ai@1.19.5
npm_packages qwen @qwen-code/qwen-code@0.24.4
