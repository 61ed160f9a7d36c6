"""One HTML file that opens offline."""

import json
import platform
from collections.abc import Collection, Mapping
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from jinja2 import Environment
from plotly.offline import get_plotlyjs

from core import VERSION
from core.figures.contents import caption_of
from core.figures.style import PLOTLY_CONFIG, Figure
from core.io.names import without_folders
from core.pipelines.snapshot import Snapshot
from core.report.commands import launch_words
from core.report.replay import replay_command
from core.report.story import CHAPTERS, quality_notes, sample_flow

TEMPLATE = Path(__file__).with_name("report.html.jinja")
LIBRARIES = ("numpy", "scipy", "pandas", "numba", "scikit-learn")
ROWS_SHOWN = 10
MOST_ROWS = 500
SHOWN_WHOLE = ("scores", "participants", "performance", "checklist")
BEST_FIRST = {"cpgs": ("t_p", True), "models": ("cv_accuracy", False), "sites": ("p", True), "dmps": ("hdiv", False)}


def report_html(snapshot: Snapshot, figures: Mapping[str, Figure], tables: Mapping[str, pd.DataFrame]) -> bytes:
    """`tables` are by file name."""
    originals = list(dict.fromkeys(each for file in snapshot.plan.files for each in file.originals))
    chapters = [
        {
            "title": method.title,
            "findings": CHAPTERS[method.kind].findings(method),
            "methods": CHAPTERS[method.kind].methods_paragraph(method),
            "command": replay_command(snapshot, method, folder_of(method.kind, snapshot.reported_kinds)),
        }
        for method in snapshot.reported
    ]
    template = Environment(autoescape=True).from_string(TEMPLATE.read_text("utf-8"))
    page = template.render(
        name=snapshot.project.name,
        chapters=chapters,
        needs_own_folder=bool(launch_words()[1:]),
        sample_flow=sample_flow(snapshot.study),
        quality=quality_notes(snapshot.reported[0]),
        inputs=zip(without_folders([each.name for each in originals]), originals, strict=True),
        plotly=get_plotlyjs(),
        config=PLOTLY_CONFIG | {"responsive": True},
        figures=[{"caption": caption_of(figure), "plot": json.loads(figure.to_json())} for figure in figures.values()],
        tables=[_excerpt(name, table) for name, table in tables.items()],
        seed=snapshot.settings.seed,
        versions=[
            f"Methylsift {VERSION}",
            f"Python {platform.python_version()}",
            *(f"{name} {version(name)}" for name in LIBRARIES),
        ],
    )
    return page.encode()


def folder_of(kind: str, reported: Collection[str]) -> str:
    """Analyses that write files of one name get folders. A lone method's stay on top, beside that of Differences."""
    others = set(reported) - {kind, "differences"}
    return f"{kind}/" if others else ""


def _excerpt(name: str, table: pd.DataFrame) -> dict[str, object]:
    stem = Path(name).stem
    shown = table.head(MOST_ROWS if stem in SHOWN_WHOLE else ROWS_SHOWN)
    order = ""
    if stem in BEST_FIRST and len(table):
        column, ascending = BEST_FIRST[stem]
        shown = (table.nsmallest if ascending else table.nlargest)(ROWS_SHOWN, column)
        order = f", by {column}"
    if "cpg" in shown or ("pos" in shown and shown["pos"].isna().all()):
        shown = shown.drop(columns=["chrom", "pos"], errors="ignore")
    rows = [
        ["" if pd.isna(cell) else f"{cell:.3g}" if isinstance(cell, float) else cell for cell in row]
        for row in shown.itertuples(index=False)
    ]
    return {
        "name": name,
        "columns": list(shown.columns),
        "rows": rows,
        "wraps": stem == "checklist",
        "extent": f"{len(shown):,} of {len(table):,} rows{order}.",
    }
