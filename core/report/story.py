"""An analysis in words and figures."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

from core.figures.contents import with_subject
from core.figures.style import Figure
from core.project.stored import Original

Makers: TypeAlias = dict[str, Callable[[], Figure]]
"""Figures by file name, each drawn when it is asked for."""


@dataclass(frozen=True)
class Story:
    method: str
    verdict: list[str]
    sample_flow: list[str]
    quality: list[str]
    methods_paragraph: str
    inputs: list[Original]
    command: list[str]
    """The arguments that replay it, apart from the settings and the folder for results."""


def about(prefix: str, subject: str, makers: Makers) -> Makers:
    """Puts `prefix` before each name, and `subject` before each caption."""

    def make(draw: Callable[[], Figure]) -> Figure:
        return with_subject(draw(), subject)

    return {f"{prefix}_{name}": partial(make, draw) for name, draw in makers.items()}
