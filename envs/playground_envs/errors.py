from pathlib import Path


class BadInput(ValueError):
    """Something the user gave cannot work. The message names the cause and the fix."""


class NeedsTrust(BadInput):
    """A stored file names code, which runs only if the user agrees."""

    def __init__(self, file: Path, name: str) -> None:
        super().__init__(file, name)
        self.question = f"{file} runs code from {name}."

    def __str__(self) -> str:
        return f"{self.question} If you trust it, add --trust (trust=True in Python)."
