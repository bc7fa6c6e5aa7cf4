"""The boards that come with the playground. Each goes by its file's name, as in `--env cliff`."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from playground.paths import ASSETS, short_name
from playground.settings.schema import Settings
from playground_envs.board import Board, parse_board


class ShippedBoard(NamedTuple):
    path: Path
    about: str  # the map's title
    board: Board


@cache
def shipped_boards() -> dict[str, ShippedBoard]:
    maps = {path: path.read_text("utf-8") for path in sorted((ASSETS / "boards").glob("*.txt"))}
    return {
        path.stem: ShippedBoard(path, text.partition("\n")[0], parse_board(text))
        for path, text in maps.items()
    }


def board_name(board: object) -> str:
    """The name of the shipped board with this stored map, if there is one."""
    return next((name for name, x in shipped_boards().items() if x.board.text() == board), "")


def known_as(settings: Settings) -> str:
    """A shipped board is stored as a gridworld with a map, but people know it by its name."""
    is_fixed = settings.env == "gridworld-static" and not settings.tasks
    return (is_fixed and board_name(settings.env_args.get("board"))) or settings.env


def world_name(settings: Settings) -> str:
    return short_name(known_as(settings))
