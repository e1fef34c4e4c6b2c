@echo off
rem kronicle shim for @TOOL@. `kronicle shim install` writes this file, and overwrites changes.
rem Arguments never meet CALL or delayed expansion, both of which would rewrite them.
setlocal EnableExtensions DisableDelayedExpansion
set "ERRORLEVEL="

rem Take the arguments once. With each quote swapped for a mark, they are inert between our own quotes.
set _kronicle_args=%* kronicle-end
set "_kronicle_args=%_kronicle_args:"=@MARK@%"
if not "%_kronicle_args:~-12%"=="kronicle-end" goto split

rem That lost the caret of HEAD^, which quoting keeps. But quoting would expose what the caller had quoted.
if "%_kronicle_args:@MARK@=%"=="%_kronicle_args%" goto retake
for /f "tokens=2 delims=&|<>^" %%s in ("x%_kronicle_args%") do goto escape
:retake
set "_kronicle_args=%* kronicle-end"
set "_kronicle_args=%_kronicle_args:"=@MARK@%"

:escape
set "_kronicle_args= %_kronicle_args:~0,-12%"
set "_kronicle_rest=%_kronicle_args%"
set "_kronicle_args=%_kronicle_args:^=^^%"
set "_kronicle_args=%_kronicle_args:&=^&%"
set "_kronicle_args=%_kronicle_args:|=^|%"
set "_kronicle_args=%_kronicle_args:<=^<%"
set "_kronicle_args=%_kronicle_args:>=^>%"

rem The real tool is the first that PATH and PATHEXT give, leaving out the scripts of any kronicle install.
if not defined PATH goto missing
if not defined PATHEXT set "PATHEXT=.COM;.EXE;.BAT;.CMD"
set "_kronicle_path=%PATH:"=%"
set "_kronicle_real="
for %%d in ("%_kronicle_path:;=" "%") do for %%e in (%PATHEXT%) do if exist "%%~d\@TOOL@%%e" (
  set "_kronicle_real=%%~d\@TOOL@%%e"
  if "%%~d"=="" set "_kronicle_real="
  if exist "%%~d\.kronicle\launch.py" if /i "%%e"==".cmd" set "_kronicle_real="
  if exist "%%~d\.kronicle\launch.py" if /i "%%e"==".ps1" set "_kronicle_real="
  if defined _kronicle_real goto found
)
goto missing

:found
set /a "_kronicle_hops=KRONICLE_SHIM_HOPS+1"
if %_kronicle_hops% gtr @MAX_HOPS@ goto loop

rem The fast path. It only has to be right when it says "local".
for %%v in (@UNLESS_ENV@) do if defined %%~v goto check
set "_kronicle_value="
:next
set "_kronicle_word="
for /f "eol= tokens=1*" %%a in ("%_kronicle_rest%") do set "_kronicle_word=%%a" & set "_kronicle_rest=%%b"
if not defined _kronicle_word goto @WITHOUT_VERB@
if not "%_kronicle_word:@MARK@=%"=="%_kronicle_word%" goto check
if defined _kronicle_value set "_kronicle_value=" & goto next
for %%v in (@SKIP@) do if "%_kronicle_word%"=="%%~v" goto next
for %%v in (@SKIP_WITH_VALUE@) do if "%_kronicle_word%"=="%%~v" set "_kronicle_value=1" & goto next
@SKIP_PREFIXES@
for %%v in (@VERBS@) do if "%_kronicle_word%"=="%%~v" goto run
set "_kronicle_second="
for /f "eol= tokens=1" %%a in ("%_kronicle_rest%") do set "_kronicle_second=%%a"
for %%v in (@PAIRS@) do if "%_kronicle_word% %_kronicle_second%"=="%%~v" goto run
for %%v in (@LAST@) do if "%_kronicle_word%%_kronicle_rest%"=="%%~v" goto run

:check
"@PYTHON@" -I -S "@LAUNCHER@" check shim @TOOL@ <nul%_kronicle_args:@MARK@=^"%
set "_kronicle_status=%ERRORLEVEL%"
if %_kronicle_status%==76 goto run
if %_kronicle_status%==77 exit /b 77
rem Ctrl-C.
if %_kronicle_status%==-1073741510 exit /b %_kronicle_status%
>&2 echo kronicle: @VERDICT@: NOT checked, because the check broke with exit %_kronicle_status%. To repair it, run `kronicle shim install`.
if exist "@DECISIONS@" (>>"@DECISIONS@\unchecked.tsv" echo(	@TOOL@	@ON_ERROR@	%_kronicle_status%) 2>nul
if @ON_ERROR@==deny exit /b 77
goto run

:split
>&2 echo kronicle: did NOT run `@TOOL@`: cmd split its arguments at an escaped operator. Put that argument in double quotes.
exit /b 2

:missing
>&2 echo kronicle: @TOOL@: command not found. Install it, or remove this shim with `kronicle shim uninstall`.
exit /b 127

:loop
>&2 echo kronicle: "%~f0" and "%_kronicle_real%" keep starting each other. Put the real @TOOL@ before the second on PATH.
exit /b 126

:run
rem One line, so that it is expanded before our variables go. The last, so that the tool's exit code is ours.
endlocal & setlocal DisableDelayedExpansion & set "KRONICLE_SHIM_HOPS=%_kronicle_hops%" & "%_kronicle_real%"%_kronicle_args:@MARK@=^"%
