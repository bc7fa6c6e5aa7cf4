"""Draws a board with pygame."""

import itertools
from functools import lru_cache

import numpy as np
import pygame

from playground_envs.board import EMPTY, GOAL, PIT, PLAYER, WALL, Board

_SIDE = 360  # tiles are drawn this large and scaled down, which smooths their edges
_MIDDLE = (_SIDE // 2, _SIDE // 2)


def draw_board(board: Board, player: int | None, pixels: int = 480) -> np.ndarray:
    side = pixels // max(board.rows, board.columns)
    tiles = [tile_picture(tile, cell == player, side) for cell, tile in enumerate(board.tiles)]
    grid = np.array(tiles).reshape(board.rows, board.columns, side, side, 3)
    return grid.swapaxes(1, 2).reshape(board.rows * side, board.columns * side, 3)


@lru_cache(maxsize=64)
def tile_picture(tile: str, with_player: bool, side: int) -> np.ndarray:
    surface = pygame.Surface((_SIDE, _SIDE))
    surface.fill("#c9d1dc")
    draw_tile(surface, tile)
    if with_player:
        draw_tile(surface, PLAYER)
    small = pygame.transform.smoothscale(surface, (side, side))
    return np.ascontiguousarray(pygame.surfarray.array3d(small).swapaxes(0, 1))


def sprite(tile: str) -> np.ndarray:
    """One tile as RGBA, on a clear background."""
    surface = pygame.Surface((_SIDE, _SIDE), pygame.SRCALPHA)
    draw_tile(surface, tile)
    return np.frombuffer(pygame.image.tobytes(surface, "RGBA"), np.uint8).reshape(_SIDE, _SIDE, 4)


def draw_tile(surface: pygame.Surface, tile: str) -> None:
    grounds = {EMPTY: "#f4f6f9", GOAL: "#009e73", PIT: "#d55e00", WALL: "#566173"}
    if tile in grounds:
        pygame.draw.rect(surface, grounds[tile], (8, 8, _SIDE - 16, _SIDE - 16), border_radius=36)
    if tile == GOAL:
        angles = np.arange(10) * np.pi / 5
        radii = np.tile([120, 52], 5)
        star = np.stack([180 + radii * np.sin(angles), 190 - radii * np.cos(angles)], axis=1)
        pygame.draw.polygon(surface, "#fff3b0", star.tolist())
    elif tile == PIT:
        for radius, colour in ((122, "#9c4200"), (92, "#5e2700"), (60, "#200d00")):
            pygame.draw.circle(surface, colour, _MIDDLE, radius)
    elif tile == WALL:
        for row in range(3):
            edges = (36, 186, 336) if row % 2 == 0 else (36, 111, 261, 336)
            for left, right in itertools.pairwise(edges):
                brick = (left, 36 + row * 100, right - left - 12, 88)
                pygame.draw.rect(surface, "#7a8699", brick, border_radius=10)
    elif tile == PLAYER:
        pygame.draw.circle(surface, "#ffffff", _MIDDLE, 108)
        pygame.draw.circle(surface, "#0072b2", _MIDDLE, 96)
        for x in (144, 216):
            pygame.draw.circle(surface, "#ffffff", (x, 162), 25)
            pygame.draw.circle(surface, "#10243a", (x, 166), 12)
        pygame.draw.circle(
            surface, "#ffffff", (180, 208), 34, draw_bottom_left=True, draw_bottom_right=True
        )
