"""What the user chooses about a printed figure."""

import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeAlias

import plotly.graph_objects as go
from pydantic import Field

from core.data.samples import Groups
from core.figures import style
from core.figures.style import Figure

Format: TypeAlias = Literal["pdf", "svg", "png", "tiff"]
ONE_COLUMN_MM, TWO_COLUMNS_MM = 85.0, 175.0
Colour: TypeAlias = Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")]


@dataclass(frozen=True)
class Look:
    width_mm: Annotated[float, Field(ge=60, le=400)] = ONE_COLUMN_MM
    height_mm: Annotated[float, Field(ge=40, le=500)] | None = None
    """None suits the height to the figure."""
    font_size: Annotated[float, Field(ge=5, le=16)] = 7.0
    dpi: Annotated[int, Field(ge=72, le=1200)] = 300
    case_name: str = ""
    control_name: str = ""
    case_colour: Colour = style.CASE
    control_colour: Colour = style.CONTROL


def restyled(figure: Figure, look: Look, groups: Groups | None) -> Figure:
    """A copy with the user's names and colours for the two groups."""
    names = {groups.case: look.case_name, groups.control: look.control_name} if groups else {}
    names = {style.plain(old): style.plain(new) for old, new in names.items() if new}
    colours = {style.CASE: look.case_colour, style.CONTROL: look.control_colour}
    colours |= {style.translucent(old): style.translucent(new) for old, new in colours.items()}
    whole_name = re.compile(
        "|".join(rf"(?<![\w-]){re.escape(old)}(?![\w-])" for old in sorted(names, key=len, reverse=True)) or "$^"
    )

    def rename(text: str) -> str:
        return whole_name.sub(lambda found: names.get(found[0], ""), text)

    def change(item: Any, key: str = "") -> Any:
        if isinstance(item, dict):
            return {name: change(value, name) for name, value in item.items()}
        if isinstance(item, list | tuple):
            return [change(each, key) for each in item]
        if not isinstance(item, str):
            return item
        if key in ("x", "y"):
            return names.get(item, item)
        return rename(item) if key in ("name", "text", "ticktext", "caption") else colours.get(item, item)

    return go.Figure([change(trace.to_plotly_json()) for trace in figure.data], change(figure.layout.to_plotly_json()))


def retitled(figure: Figure, title: str, x_title: str, y_title: str) -> Figure:
    titled = go.Figure(figure).update_layout(title_text=style.plain(title))
    return (
        titled
        if "xaxis2" in figure.layout
        else titled.update_layout(xaxis_title_text=style.plain(x_title), yaxis_title_text=style.plain(y_title))
    )
