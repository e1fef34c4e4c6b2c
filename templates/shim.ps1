# kronicle shim for @TOOL@. `kronicle shim install` writes this file, and overwrites changes.
# There is no param block, so that PowerShell claims none of the tool's options.
using namespace System.Management.Automation.Language

# A script gets other arguments than a program would: `--` is dropped, `a,b` is a list, and `-f:x` is two.
# The syntax of the call says which happened. It is only parsed: the values are those already computed.
function Get-KronicleWords($invocation, $values) {
    $call = $invocation.GetType().GetProperty('ScriptPosition', [Reflection.BindingFlags]'Instance, NonPublic')
    $source = if ($call) { $call.GetValue($invocation).Text } else { $invocation.Statement }
    $command = [Parser]::ParseInput("$source", [ref]$null, [ref]$null).Find({ $args[0] -is [CommandAst] }, $false)
    $at = 0
    $words = foreach ($syntax in @($command.CommandElements).Where({ $_ -ne $command.CommandElements[0] })) {
        $option = ''
        if ($syntax -is [CommandParameterAst]) {
            if ($syntax.ParameterName -eq '-') { New-KronicleWord '--'; continue }
            $option = $values[$at++]
            $attached = $syntax.Argument.Extent.StartOffset -eq $syntax.ErrorPosition.EndOffset
            if (-not $attached) { New-KronicleWord $option; $option = '' }
            if (-not $syntax.Argument) { continue }
            $syntax = $syntax.Argument
        }
        $count = if ($syntax.Splatted) { Measure-KronicleSplat $syntax.VariablePath.UserPath } else { 1 }
        $bare = "$($syntax.StringConstantType)" -in '', 'BareWord'
        for (; $count -gt 0; $count--) {
            foreach ($text in ConvertTo-KronicleText $values[$at++] $syntax) { New-KronicleWord "$option$text" $bare }
        }
    }
    if ($at -eq $values.Count) { return $words }
    foreach ($value in $values) { foreach ($text in ConvertTo-KronicleText $value) { New-KronicleWord $text } }
}

# `pwsh -File` rewrites arguments too, but there the process's own are at hand.
function Get-KronicleFileWords($values) {
    $name = [IO.Path]::GetFileName($PSCommandPath)
    $own = [Environment]::GetCommandLineArgs().Where({ $_.EndsWith($name, 'OrdinalIgnoreCase') }, 'SkipUntil')
    if (-not $own) { return Get-KronicleWords $MyInvocation $values }
    for ($i = 1; $i -lt $own.Count; $i++) { New-KronicleWord $own[$i] }
}

function New-KronicleWord($text, $bare) { @{ Text = "$text"; Bare = $bare } }

# Scope 3 is the caller's: this script's own variables must not hide one of the same name.
function Measure-KronicleSplat($name) {
    foreach ($scope in 3..(2 + (Get-PSCallStack).Count)) {
        try { return @((Get-Variable ($name -replace '.*:') -Scope $scope -ErrorAction Stop).Value).Count }
        catch { $Error.RemoveAt(0) }
    }
    1
}

function ConvertTo-KronicleText($value, $syntax) {
    # psobject keeps a number as it was typed: 1.10, 007.
    $texts = @(foreach ($item in $value) { if ($null -ne $item) { $item.psobject.ToString() } })
    if ($syntax -isnot [ArrayLiteralAst] -or $texts.Count -ne $syntax.Elements.Count) { return $texts }
    $joined, $items = '', $syntax.Elements
    for ($i = 0; $i -lt $items.Count; $i++) {
        $joined += if ($items[$i].GetType() -eq [ConstantExpressionAst]) { $items[$i].Extent.Text } else { $texts[$i] }
        if ($i + 1 -eq $items.Count) { return $joined }
        $joined += ','
        if ($items[$i + 1].Extent.StartOffset -gt $items[$i].Extent.EndOffset + 1) { $joined; $joined = '' }
    }
}

# Code that ends with the words. It holds only references to them, quoted where no wildcard may be expanded.
function New-KronicleCall($start) {
    $references = for ($i = 0; $i -lt $kronicleWords.Count; $i++) {
        if ($kronicleWords[$i].Bare) { "`$kronicleWords[$i].Text" } else { "`"`$(`$kronicleWords[$i].Text)`"" }
    }
    [scriptblock]::Create($start + ' ' + ($references -join ' '))
}

# The fast path. It only has to be right when it says "local".
function Test-KronicleLocal {
    foreach ($name in @(@UNLESS_ENV@)) { if ([Environment]::GetEnvironmentVariable($name)) { return $false } }
    $isValue = $false
    for ($i = 0; $i -lt $kronicleWords.Count; $i++) {
        $word = $kronicleWords[$i].Text
        # On its way to a program, such a word may yet vanish or become several.
        if ($word -match '^$|^--%$|["*?[]|\s.*\\$') { return $false }
        if ($isValue) { $isValue = $false; continue }
        if (@(@VERBS@).Contains($word)) { return $true }
        if (@(@SKIP@).Contains($word)) { continue }
        if (@(@SKIP_WITH_VALUE@).Contains($word)) { $isValue = $true; continue }
        if (@(@SKIP_PREFIXES@).Where({ $word.StartsWith($_, 'Ordinal') })) { continue }
        if ($i + 1 -eq $kronicleWords.Count) { return @(@LAST@).Contains($word) }
        return @(@PAIRS@).Contains($word + ' ' + $kronicleWords[$i + 1].Text)
    }
    @BARE@ -and -not $isValue
}

# The next after a shim by PATH and PATHEXT, going round, and never the shim of any install.
function Find-KronicleReal {
    $passed, $first = $false, $null
    foreach ($found in Get-Command @TOOL@ -CommandType Application, ExternalScript -All -ErrorAction Ignore) {
        $marker = [IO.Path]::Combine([IO.Path]::GetDirectoryName($found.Path), @MARKER@)
        if ([IO.File]::Exists($marker)) { $passed = $true }
        elseif ($passed) { return $found.Path }
        elseif (-not $first) { $first = $found.Path }
    }
    $first
}

# Returns only if the command may run.
function Invoke-KronicleCheck {
    $ErrorActionPreference, $PSNativeCommandUseErrorActionPreference = 'Continue', $false
    $tool, $python, $launcher = @TOOL@, @PYTHON@, @LAUNCHER@
    $global:LASTEXITCODE = 127
    try { $null = & (New-KronicleCall '@() | & $python -I -S $launcher check shim $tool') } catch { $Error.RemoveAt(0) }
    $status = $global:LASTEXITCODE
    if ($status -eq 76) { return }
    # Refused, or interrupted: by Ctrl-C on Windows, or by HUP, INT, QUIT or TERM.
    if ($status -in 77, -1073741510, 129, 130, 131, 143) { exit $status }
    Write-KronicleNotice (@OUTCOME@ + ": the check broke (exit $status). " +
        'Reinstall kronicle if it has moved, then run: ' + @REPAIR@)
    $data = if ($env:KRONICLE_DATA_DIR) { $env:KRONICLE_DATA_DIR } else { @DATA_DIR@ }
    $line = [DateTimeOffset]::UtcNow.ToUnixTimeSeconds(), $tool, @DECISION@, $status -join "`t"
    try {
        if ([IO.Directory]::Exists($data)) {
            $log = [IO.Path]::Combine([IO.Directory]::CreateDirectory("$data/decisions").FullName, 'unchecked.tsv')
            [IO.File]::AppendAllText($log, "$line`n")
            if ($IsLinux -or $IsMacOS) { [IO.File]::SetUnixFileMode($log, 'UserRead, UserWrite') }
        }
    } catch { $Error.RemoveAt(0) }
    if (@DECISION@ -eq 'deny') { exit 77 }
}

function Write-KronicleNotice($text) { [Console]::Error.WriteLine("kronicle: $text") }

Set-StrictMode -Off
$kronicleReal = Find-KronicleReal
if (-not $kronicleReal) {
    Write-KronicleNotice ('{0}: command not found: PATH has only the shim, {1}. Install {0}, or add its folder to PATH.' -f
        @TOOL@, $PSCommandPath)
    exit 127
}
$kronicleHops = $env:KRONICLE_SHIM_HOPS
if (($kronicleHops -as [int]) -ge 64) {
    Write-KronicleNotice ('did NOT run {0}: {1} and {2} call each other in a loop. Put the folder of the real {0} between them on PATH.' -f
        @TOOL@, $PSCommandPath, $kronicleReal)
    exit 127
}

$kronicleWords = @(if ($MyInvocation.ScriptLineNumber) { Get-KronicleWords $MyInvocation $args } else { Get-KronicleFileWords $args })
if (-not (Test-KronicleLocal)) { Invoke-KronicleCheck }

# If this script named the input variable, `pwsh -File` would consume stdin as lines of text.
$kronicleInput = $ExecutionContext.SessionState.PSVariable.GetValue('input')
$kroniclePipe = if ($MyInvocation.ExpectingInput) { '$kronicleInput | ' }
try {
    $env:KRONICLE_SHIM_HOPS = 1 + ($kronicleHops -as [int])
    $global:LASTEXITCODE = 0
    & (New-KronicleCall ($kroniclePipe + '& $kronicleReal'))
} finally {
    $env:KRONICLE_SHIM_HOPS = $kronicleHops
}
exit $global:LASTEXITCODE
