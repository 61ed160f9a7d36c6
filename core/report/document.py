"""One HTML file that opens offline."""

import json
import platform
import shlex
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment
from plotly.offline import get_plotlyjs

from core import VERSION
from core.figures.contents import caption_of
from core.figures.style import PLOTLY_CONFIG, Figure
from core.io.names import without_folders
from core.workflow.methods import method_of
from core.workflow.steps import Analysis

TEMPLATE = Path(__file__).with_name("report.html.jinja")
LIBRARIES = ("numpy", "scipy", "pandas", "numba", "scikit-learn")
ROWS_SHOWN, MOST_SCORES = 10, 500
BEST_FIRST = {"cpgs": ("t_p", True), "models": ("cv_accuracy", False), "sites": ("p", True), "dmps": ("hdiv", False)}


def report_html(analysis: Analysis[Any], figures: Mapping[str, Figure], tables: Mapping[str, pd.DataFrame]) -> bytes:
    story = method_of(analysis).story(analysis)
    page = (
        Environment(autoescape=True)
        .from_string(TEMPLATE.read_text("utf-8"))
        .render(
            name=analysis.project.name,
            story=story,
            inputs=zip(without_folders([each.name for each in story.inputs]), story.inputs, strict=True),
            plotly=get_plotlyjs(),
            config=PLOTLY_CONFIG | {"responsive": True},
            figures=[
                {"caption": caption_of(figure), "plot": json.loads(figure.to_json())} for figure in figures.values()
            ],
            tables=[_excerpt(name, table) for name, table in tables.items()],
            command=shlex.join(["methylsift", *story.command, "--settings", "settings.toml", "--out", "replay"]),
            seed=analysis.plan.settings.seed,
            versions=[
                f"Methylsift {VERSION}",
                f"Python {platform.python_version()}",
                *(f"{name} {version(name)}" for name in LIBRARIES),
            ],
        )
    )
    return page.encode()


def _excerpt(name: str, table: pd.DataFrame) -> dict[str, object]:
    shown, order = table.head(MOST_SCORES if name == "scores" else ROWS_SHOWN), ""
    if name in BEST_FIRST and len(table):
        column, ascending = BEST_FIRST[name]
        shown, order = (table.nsmallest if ascending else table.nlargest)(ROWS_SHOWN, column), f", by {column}"
    rows = [
        ["" if pd.isna(cell) else f"{cell:.3g}" if isinstance(cell, float) else cell for cell in row]
        for row in shown.itertuples(index=False)
    ]
    return {
        "name": name,
        "columns": list(table.columns),
        "rows": rows,
        "extent": f"{len(shown):,} of {len(table):,} rows{order}.",
    }
