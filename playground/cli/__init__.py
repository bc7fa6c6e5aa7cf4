"""The `playground` command."""

import io
import json
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout

from playground.cli.arguments import parse
from playground.system.imports import importing

FAILED, BAD_INPUT, BELOW_REQUIRED, INTERRUPTED = 1, 2, 3, 130


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows gives pipes a code page with no θ in it
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    args = parse(sys.argv[1:] if argv is None else argv)
    try:
        # Imported after parsing, so that --help and a mistyped flag answer at once.
        with importing():
            from playground.cli import commands
            from playground.errors import BadInput, RunFailed, explain
    except KeyboardInterrupt:
        return INTERRUPTED
    try:
        with redirect_stdout(sys.stderr):  # whatever an environment prints must not spoil the JSON
            data, text = commands.run(args)
    except KeyboardInterrupt as stop:
        return _complain(str(stop) or "Interrupted.", INTERRUPTED)
    except BadInput as error:
        return _complain(str(error), BAD_INPUT)
    except (RunFailed, OSError, MemoryError) as error:
        return _complain(explain(error), FAILED)
    if output := json.dumps(data) if getattr(args, "json", False) else text:
        print(output)
    required = getattr(args, "require_score", None)
    if required is not None and not data["score"] >= required:
        return _complain(
            f"The score {data['score']:g} is below the required {required:g}.", BELOW_REQUIRED
        )
    if failures := data.get("failures"):
        return _complain(f"{len(failures)} of the runs failed. The first: {failures[0]}", FAILED)
    return 0


def _complain(message: str, status: int) -> int:
    print(f"playground: {message}", file=sys.stderr)
    return status
