"""What the user chooses about a printed figure."""

import math
import re
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, TypeAlias

import plotly.graph_objects as go
from pydantic import Field

from core.errors import InputError
from core.figures import style
from core.figures.style import Figure

Format: TypeAlias = Literal["pdf", "svg", "png", "tiff"]
ONE_COLUMN_MM = 85.0
TWO_COLUMNS_MM = 175.0
MARKED_NAME = re.compile(f"([{style.CASE_MARK}{style.CONTROL_MARK}])(.*?){style.END_MARK}", re.DOTALL)
Colour: TypeAlias = Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")]
Width: TypeAlias = Annotated[float, Field(ge=60, le=400)]
Height: TypeAlias = Annotated[float, Field(ge=40, le=500)]
MOST_PANELS = 12
SMALLEST_FONT = 5
MM_PER_INCH = 25.4
MOST_PIXELS = 100_000_000
"""A full page of 175 × 240 mm at 1200 dpi has 94 million."""
USUAL_HEIGHT_MM = 110


@dataclass(frozen=True)
class Panels:
    """Figures combined into one."""

    figures: Annotated[tuple[str, ...], Field(max_length=MOST_PANELS)] | None = None
    """Their names; None until the user chooses."""
    columns: Annotated[int, Field(ge=1, le=3)] = 2
    width_mm: Width = TWO_COLUMNS_MM
    height_mm: Height | None = None


@dataclass(frozen=True)
class Look:
    """The size, font and resolution of printed figures, and the groups' names and colours."""

    width_mm: Width = ONE_COLUMN_MM
    height_mm: Height | None = None
    """None suits the height to the figure."""
    font_size: Annotated[float, Field(ge=SMALLEST_FONT, le=16)] = 7.0
    dpi: Annotated[int, Field(ge=72, le=1200)] = 300
    case_name: str = ""
    control_name: str = ""
    case_colour: Colour = style.CASE
    control_colour: Colour = style.CONTROL
    curve_colour: Colour = style.CURVE
    second_curve_colour: Colour = style.SECOND_CURVE
    panels: Panels = Panels()

    def unnamed(self) -> "Look":
        """A copy without the groups' names, which would label other people once the groups change."""
        return replace(self, case_name="", control_name="")

    def check_sizes(self) -> None:
        """Raise InputError, before anything is drawn, if a figure would have too many pixels.

        An automatic height is estimated here, and checked again when it is known.
        """
        check_pixels(self.width_mm, self.height_mm or USUAL_HEIGHT_MM, self.dpi)
        if panels := self.panels.figures:
            row_height = min(USUAL_HEIGHT_MM, self.panels.width_mm / self.panels.columns)
            height = self.panels.height_mm or row_height * math.ceil(len(panels) / self.panels.columns)
            check_pixels(self.panels.width_mm, height, self.dpi)

    def of_panels(self) -> "Look":
        """The same look, at the size of the combined figure."""
        return replace(self, width_mm=self.panels.width_mm, height_mm=self.panels.height_mm)


def check_pixels(width_mm: float, height_mm: float, dpi: int) -> None:
    """Raise InputError if an image of this size would have over 100 million pixels."""
    pixels = width_mm * height_mm * (dpi / MM_PER_INCH) ** 2
    if pixels > MOST_PIXELS:
        raise InputError(
            f"A figure of {width_mm:.0f} × {height_mm:.0f} mm at {dpi} dpi has {pixels / 1e6:,.0f} million pixels, and "
            f"the limit is {MOST_PIXELS // 10**6} million.",
            f"Make it smaller, or use at most {int(dpi * math.sqrt(MOST_PIXELS / pixels))} dpi.",
        )


def restyled(figure: Figure, look: Look) -> Figure:
    """A copy with the user's names and colours for the two groups. Every figure passes through this to be shown."""
    names = {style.CASE_MARK: style.plain(look.case_name), style.CONTROL_MARK: style.plain(look.control_name)}
    colours = {style.CASE: look.case_colour, style.CONTROL: look.control_colour}
    colours |= {style.CURVE: look.curve_colour, style.SECOND_CURVE: look.second_curve_colour}
    colours |= {style.translucent(old): style.translucent(new) for old, new in colours.items()}

    def change(item: Any) -> Any:
        if isinstance(item, dict):
            return {name: change(value) for name, value in item.items()}
        if isinstance(item, list | tuple):
            return list(map(change, item))
        if isinstance(item, str):
            return colours.get(item) or MARKED_NAME.sub(lambda found: names[found[1]] or found[2], item)
        return item

    return go.Figure([change(trace.to_plotly_json()) for trace in figure.data], change(figure.layout.to_plotly_json()))


def retitled(figure: Figure, title: str, x_title: str, y_title: str) -> Figure:
    """A copy with this title and, unless it has subplots, these titles of its axes."""
    titled = go.Figure(figure).update_layout(title_text=style.plain(title))
    return (
        titled
        if "xaxis2" in figure.layout
        else titled.update_layout(xaxis_title_text=style.plain(x_title), yaxis_title_text=style.plain(y_title))
    )
