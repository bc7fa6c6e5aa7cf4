"""What the Train page asks of each of its tabs."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from playground.gui.context import AppContext
from playground.live.subject import Subject
from playground.worlds.shipped_boards import world_name


class OnScreen(QObject):
    """The one `subject` that all the views show."""

    subject: Subject
    board_chosen = Signal(object)  # to be watched

    def change(self, **values: Any) -> None:
        self.subject = replace(self.subject, **values)


class View(QWidget):
    title: str
    about: str  # the tab's tooltip
    outlasts_run = True  # whether it stays open when another run comes
    follows_timeline = False  # whether it can show the agent as it was earlier

    def __init__(self, context: AppContext, on_screen: OnScreen) -> None:
        super().__init__()
        self.context, self.on_screen = context, on_screen

    @property
    def subject(self) -> Subject:
        return self.on_screen.subject

    @property
    def pictured(self) -> QWidget:
        """What a picture of it shows."""
        return self

    def save_picture(self) -> None:
        title = f"{world_name(self.subject.settings)} {self.title}"
        self.context.picture_requested.emit(self.pictured, title)

    def applies(self) -> bool:
        return True

    def reset(self) -> None:
        """There is a new plan or run, which this view applies to."""

    def opened(self) -> None:
        """The user has turned to it."""

    def travelled(self) -> None:
        """The timeline has moved, while it is on show."""

    def tick(self) -> None:
        """Each frame, while it is on show."""
