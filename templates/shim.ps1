# kronicle shim for @TOOL@. `kronicle shim install` writes this file, and overwrites changes.
# There is no param block, so that PowerShell claims none of the tool's options.

function Get-KronicleSplatLength($name) {
    foreach ($scope in 3..((Get-PSCallStack).Count + 2)) {
        try { return @((Get-Variable $name -Scope $scope -ErrorAction Stop).Value).Count } catch { $Error.RemoveAt(0) }
    }
    1
}

# PowerShell hands a script other arguments than a program: `--` is dropped, `a,b` is a list, `-f:x` is two.
# The syntax of the call says which happened. It is only parsed: the values are those already computed.
function Get-KronicleWords($invocation, $values) {
    $call = $invocation.GetType().GetProperty('ScriptPosition', [Reflection.BindingFlags]'Instance, NonPublic')
    $text = if ($call) { $call.GetValue($invocation).Text } else { $invocation.Statement }
    $command = [Management.Automation.Language.Parser]::ParseInput("$text", [ref]$null, [ref]$null).Find(
        { $args[0] -is [Management.Automation.Language.CommandAst] }, $false)
    $words = [Collections.Generic.List[object]]::new()
    $at = 0
    foreach ($element in @($command.CommandElements | Select-Object -Skip 1)) {
        $option = ''
        if ($element -is [Management.Automation.Language.CommandParameterAst]) {
            if (-not $element.Argument) {
                $words.Add(@{ Text = $element.Extent.Text; Quoted = $true })
                if ($element.ParameterName -ne '-') { $at++ }
                continue
            }
            $option = $values[$at++]
            if ($element.Extent.Text[$option.Length] -eq ' ') {
                $words.Add(@{ Text = $option; Quoted = $true })
                $option = ''
            }
            $element = $element.Argument
        }
        $count = if ($element.Splatted) { Get-KronicleSplatLength $element.VariablePath.UserPath } else { 1 }
        $quoted = $element.StringConstantType -and $element.StringConstantType -ne 'BareWord'
        for (; $count -gt 0; $count--) {
            foreach ($text in ConvertTo-KronicleText $values[$at++] $element) {
                $words.Add(@{ Text = $option + $text; Quoted = $quoted })
            }
        }
    }
    if ($at -eq $values.Count) { return $words }
    foreach ($value in $values) { ConvertTo-KronicleText $value | ForEach-Object { @{ Text = $_; Quoted = $true } } }
}

function ConvertTo-KronicleText($value, $syntax) {
    $texts = @(foreach ($item in $value) { if ($null -ne $item) { $item.psobject.ToString() } })
    if ($syntax -isnot [Management.Automation.Language.ArrayLiteralAst]) { return $texts }
    $joined = $texts[0]
    for ($i = 1; $i -lt $texts.Count; $i++) {
        $gap = $syntax.Elements[$i].Extent.StartOffset - $syntax.Elements[$i - 1].Extent.EndOffset
        if ($gap -gt 1) { "$joined,"; $joined = $texts[$i] } else { $joined += ',' + $texts[$i] }
    }
    $joined
}

# `pwsh -File` rewrites arguments too, but there the process's own are at hand.
function Get-KronicleFileWords {
    $all = [Environment]::GetCommandLineArgs()
    $name = [IO.Path]::GetFileName($PSCommandPath)
    $after = $false
    foreach ($text in $all) {
        if ($after) { @{ Text = $text; Quoted = $true } }
        elseif ($text.EndsWith($name, [StringComparison]::OrdinalIgnoreCase)) { $after = $true }
    }
}

# The fast path. It only has to be right when it says "local".
function Test-KronicleLocal([string[]]$texts) {
    foreach ($name in @(@UNLESS_ENV@)) { if ([Environment]::GetEnvironmentVariable($name)) { return $false } }
    $isValue = $false
    for ($i = 0; $i -lt $texts.Count; $i++) {
        $word = $texts[$i]
        # On the way to a program, such a word may yet vanish or become several.
        if ($word -match '^$|^--%$|["*?[]|\s.*\\$') { return $false }
        if ($isValue) { $isValue = $false; continue }
        if (@(@SKIP@).Contains($word)) { continue }
        if (@(@SKIP_WITH_VALUE@).Contains($word)) { $isValue = $true; continue }
        if (@(@SKIP_PREFIXES@).Where({ $word.StartsWith($_, [StringComparison]::Ordinal) })) { continue }
        if (@(@VERBS@).Contains($word)) { return $true }
        if ($i + 1 -eq $texts.Count) { return @(@LAST@).Contains($word) }
        return @(@PAIRS@).Contains($word + ' ' + $texts[$i + 1])
    }
    @BARE@ -and -not $isValue
}

# The first that PowerShell would find by PATH and PATHEXT, leaving out the scripts of any kronicle install.
function Find-KronicleTool {
    foreach ($found in Get-Command @TOOL_TEXT@ -CommandType Application, ExternalScript -All -ErrorAction Ignore) {
        $launcher = [IO.Path]::Combine([IO.Path]::GetDirectoryName($found.Path), '.kronicle', 'launch.py')
        if ($found.Path -match '\.(exe|com)$' -or -not [IO.File]::Exists($launcher)) { return $found.Path }
    }
}

# Returns 0 to run the tool, or else the exit code.
function Invoke-KronicleCheck($arguments, $kronicleWords) {
    $ErrorActionPreference = 'Continue'
    $PSNativeCommandUseErrorActionPreference = $false
    $python, $launcher, $tool = @PYTHON@, @LAUNCHER@, @TOOL_TEXT@
    $status = 127
    if ([IO.File]::Exists($python)) {
        $global:LASTEXITCODE = 126
        try { $null = & ([scriptblock]::Create('@() | & $python -I -S $launcher check shim $tool ' + $arguments)) }
        catch { $global:LASTEXITCODE = 126 }
        $status = $global:LASTEXITCODE
    }
    if ($status -eq 76) { return 0 }
    # Refused, or interrupted: by Ctrl-C on Windows, or by HUP, INT, QUIT or TERM.
    if ($status -in 77, -1073741510, 129, 130, 131, 143) { return $status }
    [Console]::Error.WriteLine("kronicle: $(@VERDICT@): NOT checked, because the check broke with exit $status. " +
        'To repair it, run `kronicle shim install`.')
    $line = [DateTimeOffset]::UtcNow.ToUnixTimeSeconds(), $tool, '@ON_ERROR@', $status -join "`t"
    try { [IO.File]::AppendAllText(@UNCHECKED_LOG@, "$line`n") } catch { $Error.RemoveAt(0) }
    if ('@ON_ERROR@' -eq 'deny') { 77 } else { 0 }
}

Set-StrictMode -Off
$kronicleTool = Find-KronicleTool
if (-not $kronicleTool) {
    [Console]::Error.WriteLine('kronicle: ' + @TOOL_TEXT@ +
        ': command not found. Install it, or remove this shim with `kronicle shim uninstall`.')
    exit 127
}
$kronicleHops = $env:KRONICLE_SHIM_HOPS
if (($kronicleHops -as [int]) -ge @MAX_HOPS@) {
    [Console]::Error.WriteLine("kronicle: $PSCommandPath and $kronicleTool keep starting each other. " +
        'Put the real tool before the second on PATH.')
    exit 126
}

$kronicleWords = @(if ($MyInvocation.ScriptLineNumber) { Get-KronicleWords $MyInvocation $args } else { Get-KronicleFileWords })
# Only references go into this text, never a word itself. Quotes stop wildcards, as the caller's did.
$kronicleArguments = @(for ($kronicleAt = 0; $kronicleAt -lt $kronicleWords.Count; $kronicleAt++) {
    $(if ($kronicleWords[$kronicleAt].Quoted) { '"$($kronicleWords[{0}].Text)"' } else { '$kronicleWords[{0}].Text' }) -f $kronicleAt
}) -join ' '

if (-not (Test-KronicleLocal @($kronicleWords | ForEach-Object Text))) {
    $kronicleStatus = Invoke-KronicleCheck $kronicleArguments $kronicleWords
    if ($kronicleStatus) { exit $kronicleStatus }
}

# Naming the input variable in this script would make `pwsh -File` consume stdin as lines of text.
$kronicleInput = $ExecutionContext.SessionState.PSVariable.GetValue('input')
$kroniclePipe = if ($MyInvocation.ExpectingInput) { '$kronicleInput | ' }
try {
    $env:KRONICLE_SHIM_HOPS = 1 + ($kronicleHops -as [int])
    $global:LASTEXITCODE = 126
    & ([scriptblock]::Create($kroniclePipe + '& $kronicleTool ' + $kronicleArguments))
} finally {
    $env:KRONICLE_SHIM_HOPS = $kronicleHops
}
exit $global:LASTEXITCODE
