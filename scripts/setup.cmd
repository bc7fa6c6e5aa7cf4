@echo off
rem Makes .venv, if it is missing. install.py has the arguments.
setlocal
cd /d "%~dp0.."
set "PATH=%PATH%;%CD%\.venv-uv\Scripts"
set python=.venv\Scripts\python.exe
rem A .venv for another Python version is replaced, which Windows forbids while it is running.
if exist .venv\stamp %python% -c "import sys; sys.exit(sys.version_info[:2] != (3, 14))" >nul 2>&1 && goto install
set python=py -3
call :try && goto install
rem Without Python, `python` is a stub that fails and points to the Store.
set python=python
call :try && goto install
set python=uv run --no-project --isolated --python 3.14 python
uv --version >nul 2>&1 && goto install

echo There is no Python here. Fetching uv into .venv-uv, which brings one. 1>&2
set "UV_UNMANAGED_INSTALL=%CD%\.venv-uv\Scripts"
powershell -NoProfile -ExecutionPolicy Bypass -Command "irm https://astral.sh/uv/install.ps1 | iex" 1>&2
uv --version >nul 2>&1 && goto install
echo uv could not be fetched. Install Python 3.14 from python.org, and try again. 1>&2
exit /b 2

:install
%python% scripts\install.py %*
exit /b %errorlevel%

:try
%python% -c "import sys; sys.exit(sys.version_info < (3, 8))" >nul 2>&1
exit /b %errorlevel%
