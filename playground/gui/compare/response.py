"""The result against the value of one number, with a line for each choice of the other settings."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from playground.comparisons.factors import Factor
from playground.gui.compare.chart import Chart, Target, spread_out
from playground.gui.compare.scale import Scale
from playground.gui.widgets import RIGHT
from playground.gui.widgets.theme import theme


class Response(Chart):
    def least_height(self) -> int:
        return max(10, len(self._groups()) + 3) * self.line

    def draw_results(self, painter: QPainter, area: QRectF) -> None:
        results, groups, line = self.results, self._groups(), self.line
        (factor,) = results.numeric
        key = min(max(map(self.fontMetrics().horizontalAdvance, groups)), area.width() / 3)
        box = area.adjusted(self.gutter, 4, -key - 2 * line * bool(key) - 8, -2 * line - 4)
        numbers = np.array(factor.numbers)
        is_log = bool(0 < 8 * numbers[0] <= numbers[-1])
        across, up = Scale(numbers, is_log), self.scale_of(results.finals, results.estimates)
        across.named = list(zip(factor.numbers, factor.labels, strict=True))
        up.draw_up(painter, box)
        across.draw_across(painter, box)
        below = QRectF(box.left(), area.bottom() - line, box.width(), line)
        self.write(painter, below, factor.title + ", on a log scale" * int(is_log), RIGHT)
        if results.solved_at is not None:
            y = up.y(results.solved_at, box)
            self.dashes(painter, QLineF(box.left(), y, box.right(), y))
        shifts = 2 * spread_out(len(groups), box.width() / 30)
        for group, (name, arms) in enumerate(groups.items()):
            x = across.x(numbers[[factor.levels[arm] for arm in arms]], box) + shifts[group]
            ink = theme().series(group)
            self._draw_group(painter, arms, x, up, box, ink)
            if name:
                top = box.top() + group * line
                painter.fillRect(QRectF(box.right() + line, top + line / 2 - 4, 8, 8), ink)
                self.write(painter, QRectF(box.right() + 2 * line, top, key + 2, line), name)

    def _draw_group(
        self, painter: QPainter, arms: list[int], x: np.ndarray, up: Scale, box: QRectF, ink: QColor
    ) -> None:
        means, lows, highs = up.y(np.array([self.results.estimates[arm] for arm in arms]).T, box)
        self.stroke(painter, x, means, ink, 1.8)
        for arm, at, mean, low, high in zip(arms, x, means, lows, highs, strict=True):
            values = self.results.finals[arm]
            if np.isfinite(mean):
                self.targets.append(Target(QRectF(at - 6, box.top(), 12, box.height()), arm))
                offsets = spread_out(len(values), 22)
                for place in np.flatnonzero(np.isfinite(values)).tolist():
                    centre = QPointF(at + offsets[place], up.y(values[place], box))
                    self.dot(painter, centre, ink, arm, place)
                bar = QLineF(at, low, at, high) if high < low else None
                self.interval(painter, bar, QPointF(at, mean), ink)

    def _groups(self) -> dict[str, list[int]]:
        """The arms of each line, by rising value."""
        others = [factor for factor in self.results.factors if not factor.numbers]
        factor: Factor = self.results.numeric[0]
        groups: dict[str, list[int]] = {}
        for arm in sorted(range(len(factor.levels)), key=factor.levels.__getitem__):
            name = ", ".join(other.phrase(other.levels[arm]) for other in others)
            groups.setdefault(name, []).append(arm)
        return groups
