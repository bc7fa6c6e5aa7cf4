@echo off
rem Sets up whatever is missing, then runs lint, types and tests. Arguments go to pytest.
setlocal
cd /d "%~dp0.."
call scripts\setup.cmd dev || exit /b 2
set "PATH=%CD%\.venv\Scripts;%PATH%"
ruff check . || exit /b 1
ruff format --check . || exit /b 1
lint-imports --no-cache || exit /b 1
mypy || exit /b 1
pytest -q --numprocesses auto --maxprocesses 4 --dist worksteal %*
