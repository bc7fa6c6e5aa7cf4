"""The middle of the Train page: the world, and the views inside the learner. Hidden ones rest."""

from PySide6.QtWidgets import QFrame, QStackedWidget

from playground.gui.context import AppContext
from playground.gui.train.timeline import Timeline
from playground.gui.train.views.buffer import BufferView
from playground.gui.train.views.edit import EditView
from playground.gui.train.views.lost_boards import LostBoardsView
from playground.gui.train.views.maps import MapView
from playground.gui.train.views.network import NetworkView
from playground.gui.train.views.table import TableView
from playground.gui.train.views.tasks import TasksView
from playground.gui.train.views.update import UpdateView
from playground.gui.train.views.view import OnScreen, View
from playground.gui.train.views.world import WorldView
from playground.gui.widgets import column, tabs
from playground.gui.widgets.controls import show_tab
from playground.live.subject import Subject

VIEWS: list[type[View]] = [
    WorldView,
    TableView,
    EditView,
    TasksView,
    LostBoardsView,
    MapView,
    NetworkView,
    UpdateView,
    BufferView,
]


class Inspector(QFrame):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.setObjectName("card")
        self.on_screen, self.stack = OnScreen(), QStackedWidget()
        self.views = [kind(context, self.on_screen) for kind in VIEWS]
        self.tabs = tabs({view.title: view.about for view in self.views})
        for view in self.views:
            self.stack.addWidget(view)
        self.tabs.currentChanged.connect(self._open)
        self.on_screen.board_chosen.connect(lambda: self.tabs.setCurrentIndex(0))
        self.timeline = Timeline(self.on_screen)
        self.timeline.moved.connect(lambda: self.current.travelled())
        self.setLayout(column(self.tabs, self.stack, self.timeline, grow=self.stack, margin=10))

    @property
    def current(self) -> View:
        return self.views[self.tabs.currentIndex()]

    def find_view[V: View](self, kind: type[V]) -> V:
        return next(view for view in self.views if isinstance(view, kind))

    def open_view(self, title: str) -> None:
        for index, view in enumerate(self.views):
            if view.title == title and view.applies():
                self.tabs.setCurrentIndex(index)

    def show_subject(self, subject: Subject) -> None:
        self.on_screen.subject = subject
        if not (self.current.applies() and self.current.outlasts_run):
            self.tabs.setCurrentIndex(0)
        for index, view in enumerate(self.views):
            show_tab(self.tabs, index, applies := view.applies())
            if applies:
                view.reset()
        self.tabs.updateGeometry()  # showing a tab does not ask for its room
        self._show_timeline()

    def tick(self) -> None:
        self.timeline.refresh()
        self.current.tick()

    def close_worlds(self) -> None:
        for view in self.views:
            if isinstance(view, WorldView):
                view.close_world()

    def _show_timeline(self) -> None:
        self.timeline.refresh()
        self.timeline.setVisible(bool(self.on_screen.subject.run) and self.current.follows_timeline)

    def _open(self, index: int) -> None:
        self.stack.setCurrentIndex(index)
        self._show_timeline()
        self.current.opened()
