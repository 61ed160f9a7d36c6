"""How a figure is wired, once, for its page, the panels, the report and the exports."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeAlias

from core.figures.contents import with_note, with_subject
from core.figures.style import Figure

Draw: TypeAlias = Callable[..., Figure]


@dataclass(frozen=True)
class Scope:
    """One thing that a set of figures can be drawn for, such as a cohort."""

    id: str = ""
    subject: str = ""
    """It opens the caption."""
    arguments: tuple[object, ...] = ()


@dataclass(frozen=True)
class Chart:
    """A figure's wiring: its name, its words, how it is drawn and when it can be.

    `draw` and `when` take the analysis, and then the scope's arguments. A page may give `draw` options too.
    """

    name: str
    """Of its files. {} stands for the scope's id."""
    title: str
    how_to_read: str
    draw: Draw
    when: Callable[..., object]
    """Whether these data can give it, without starting any work."""
    otherwise: str
    """What a page says when they cannot."""
    is_main: bool
    """Whether a paper would print it. The others go in the report's supplement."""
    is_finding: bool = False
    """It shows the best sites, which look convincing even in noise. So it is main only if the verdict backs them."""
    is_reportable: bool = True
    """False for what the manual says not to report. The report leaves it out."""


@dataclass(frozen=True)
class Entry:
    """One chart for one scope, ready to be drawn."""

    title: str
    draw: Callable[[], Figure]
    is_main: bool
    is_reportable: bool


@dataclass(frozen=True)
class Catalogue:
    """A set of charts, each of which is drawn for every scope that an analysis has."""

    scopes: Callable[[Any], Iterable[Scope]] = lambda _: [Scope()]
    ids: str = ""
    """A pattern for the scopes' ids. It lets a run refuse to overwrite a user's file before any work is done."""
    charts: list[Chart] = field(default_factory=list)

    def add(
        self,
        name: str,
        title: str,
        how_to_read: str,
        when: Callable[..., object] = lambda *_: True,
        otherwise: str = "",
        *,
        is_main: bool = False,
        is_finding: bool = False,
        is_reportable: bool = True,
    ) -> Callable[[Draw], Chart]:
        """A decorator that adds a drawing function to the catalogue, and replaces it with its `Chart`."""

        def register(draw: Draw) -> Chart:
            self.charts.append(
                Chart(name, title, how_to_read, draw, when, otherwise, is_main, is_finding, is_reportable)
            )
            return self.charts[-1]

        return register

    @property
    def name_pattern(self) -> str:
        """A regular expression that matches the stem of any of its figures' files."""
        return "|".join(chart.name.format(f"(?:{self.ids})") for chart in self.charts)

    def entries(self, analysis: Any) -> dict[str, Entry]:
        """By file name, every figure that these data can give."""
        return {
            chart.name.format(scope.id): Entry(
                f"{chart.title}: {scope.subject}" if scope.subject else chart.title,
                partial(_drawn, chart, analysis, scope),
                chart.is_main and not _is_unsupported(chart, analysis),
                chart.is_reportable,
            )
            for scope in self.scopes(analysis)
            for chart in self.charts
            if chart.when(analysis, *scope.arguments)
        }


def _is_unsupported(chart: Chart, analysis: Any) -> bool:
    return chart.is_finding and not analysis.verdict.backs_sites


def _drawn(chart: Chart, analysis: Any, scope: Scope) -> Figure:
    figure = chart.draw(analysis, *scope.arguments)
    if _is_unsupported(chart, analysis):
        figure = with_note(figure, f"With the verdict “{analysis.verdict.call}”, this is no finding.")
    elif chart.is_finding and not analysis.verdict.is_signal:
        figure = with_note(figure, "In so small a study, these are candidates to confirm.")
    return with_subject(figure, scope.subject) if scope.subject else figure
