@echo off
rem kronicle shim for @TOOL@. `kronicle shim install` writes this file, and overwrites changes.
rem Arguments never meet CALL or delayed expansion, both of which would rewrite them.
setlocal EnableExtensions DisableDelayedExpansion
set "ERRORLEVEL="

rem One control character marks the end of the arguments. Another stands for each of their quotes,
rem so that they are inert between ours.
set _kronicle_args=%* @END@
set "_kronicle_args=%_kronicle_args:"=@QUOTE@%"
if not "%_kronicle_args:~-1%"=="@END@" goto split

rem That lost any bare caret. Taking them in quotes keeps it, but would expose an operator that the caller quoted.
for /f "tokens=2 delims=@QUOTE@" %%V in ("x%_kronicle_args%") do goto quoted
goto retake
:quoted
for /f "tokens=2 delims=&|<>^" %%V in ("x%_kronicle_args%") do goto escape
:retake
set "_kronicle_args=%* @END@"
set "_kronicle_args=%_kronicle_args:"=@QUOTE@%"

:escape
set "_kronicle_rest=%_kronicle_args%"
set "_kronicle_args= %_kronicle_args:~0,-2%"
set "_kronicle_args=%_kronicle_args:^=^^%"
set "_kronicle_args=%_kronicle_args:&=^&%"
set "_kronicle_args=%_kronicle_args:|=^|%"
set "_kronicle_args=%_kronicle_args:<=^<%"
set "_kronicle_args=%_kronicle_args:>=^>%"

rem The real tool is the next after a shim by PATH and PATHEXT, going round, and never the shim of any install.
if not defined PATH goto missing
if not defined PATHEXT set "PATHEXT=.COM;.EXE;.BAT;.CMD"
set "_kronicle_path=%PATH:"=%"
set "_kronicle_passed="
set "_kronicle_real="
set "_kronicle_first="
for %%G in ("%_kronicle_path:;=" "%") do (
  for %%H in (%PATHEXT%) do (
    if exist "%%~G\@TOOL@%%H" (
      if exist "%%~G\@MARKER@" (
        set "_kronicle_passed=1"
      ) else if not "%%~G"=="" (
        if not defined _kronicle_first set "_kronicle_first=%%~G\@TOOL@%%H"
        if defined _kronicle_passed if not defined _kronicle_real set "_kronicle_real=%%~G\@TOOL@%%H"
      )
    )
  )
  if defined _kronicle_real goto found
)
if not defined _kronicle_first goto missing
set "_kronicle_real=%_kronicle_first%"

:found
set /a "_kronicle_hops=KRONICLE_SHIM_HOPS+1"
if %_kronicle_hops% gtr 64 goto loop

rem The fast path. It only has to be right when it says "local".
@UNLESS_ENV@
set "_kronicle_role=verb"
goto word
:value
set "_kronicle_role=value"
:word
set "_kronicle_word=@QUOTE@"
for /f "tokens=1*" %%V in ("%_kronicle_rest%") do (
  set "_kronicle_word=%%V"
  set "_kronicle_rest=%%W"
)
if "%_kronicle_role% %_kronicle_word%"=="verb @END@" goto @WITHOUT_VERB@
if not "%_kronicle_word:@QUOTE@=%"=="%_kronicle_word%" goto check
if %_kronicle_role%==value (
  set "_kronicle_role=verb"
  goto word
)
for %%V in (@VERBS@) do if "%_kronicle_word%"=="%%~V" goto run
for %%V in (@SKIP@) do if "%_kronicle_word%"=="%%~V" goto word
for %%V in (@SKIP_WITH_VALUE@) do if "%_kronicle_word%"=="%%~V" goto value
@SKIP_PREFIXES@
for /f %%V in ("%_kronicle_rest%") do set "_kronicle_word=%_kronicle_word% %%V"
for %%V in (@PAIRS_AND_LAST@) do if "%_kronicle_word%"=="%%~V" goto run

:check
<nul "@PYTHON@" -I -S "@LAUNCHER@" check shim @TOOL@%_kronicle_args:@QUOTE@=^"%
set "_kronicle_status=%ERRORLEVEL%"
if %_kronicle_status%==76 goto run
if %_kronicle_status%==77 exit /b 77
rem Ctrl-C.
if %_kronicle_status%==-1073741510 exit /b %_kronicle_status%
>&2 echo kronicle: @OUTCOME@: the check broke (exit %_kronicle_status%). Reinstall kronicle if it has moved, then run: kronicle shim install --dir "@SHIM_DIR@"
if not defined KRONICLE_DATA_DIR set "KRONICLE_DATA_DIR=@DATA_DIR@"
if exist "%KRONICLE_DATA_DIR%" 2>nul mkdir "%KRONICLE_DATA_DIR%\decisions"
if exist "%KRONICLE_DATA_DIR%" 2>nul >>"%KRONICLE_DATA_DIR%\decisions\unchecked.tsv" echo.	@TOOL@	@DECISION@	%_kronicle_status%
if @DECISION@==deny exit /b 77
goto run

:split
>&2 echo kronicle: did NOT run @TOOL@: cmd split its arguments at an escaped operator. Put that argument in double quotes.
exit /b 2

:missing
>&2 echo kronicle: @TOOL@: command not found: PATH has only the shim, "%~f0". Install @TOOL@, or add its folder to PATH.
exit /b 127

:loop
>&2 echo kronicle: did NOT run @TOOL@: "%~f0" and "%_kronicle_real%" call each other in a loop. Put the folder of the real @TOOL@ between them on PATH.
exit /b 127

:run
rem One line, so that it is expanded before our variables go. The last, so that the tool's exit code is ours.
endlocal & setlocal DisableDelayedExpansion & set "KRONICLE_SHIM_HOPS=%_kronicle_hops%" & "%_kronicle_real%"%_kronicle_args:@QUOTE@=^"%
