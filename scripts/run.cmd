@echo off
rem Sets up whatever is missing, then runs `playground` with these arguments.
call "%~dp0setup.cmd" || exit /b 2
"%~dp0..\.venv\Scripts\playground.exe" %*
