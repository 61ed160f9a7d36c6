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
from core.phrases import without_options
from core.pipelines.snapshot import Snapshot
from core.report import published_notes
from core.report.commands import launch_words
from core.report.excerpts import excerpts
from core.report.key_results import claim_of, numbers_of, question
from core.report.references import references_in
from core.report.replay import replay_command
from core.report.score_notes import formula_note
from core.report.story import CHAPTERS, all_figures, in_order, main_figures, quality_notes, sample_flow, score_findings
from core.scoring import Predictor

TEMPLATE = Path(__file__).with_name("report.html.jinja")
HALF_WIDTH = ("_roc", "panel")
LIBRARIES = ("numpy", "scipy", "pandas", "numba", "scikit-learn")


def report_html(snapshot: Snapshot, figures: Mapping[str, Figure], tables: Mapping[str, pd.DataFrame]) -> bytes:
    """Render the report as one HTML page. `figures` and `tables` are by file name."""
    originals = list(dict.fromkeys(each for file in snapshot.plan.files for each in file.originals))
    reported = in_order(snapshot)
    main = main_figures(snapshot)
    main[1:] = sorted(main[1:], key=lambda name: not name.endswith(HALF_WIDTH))  # so that those share a row
    entries = all_figures(snapshot)
    folders = {method.kind: folder_of(method.kind, snapshot.reported_kinds) for method in reported}
    chapters = [
        {
            "title": method.title,
            "question": question(method),
            "claim": claim_of(method),
            "numbers": numbers_of(method),
            "findings": CHAPTERS[method.chapter].findings(method)[1:],
            "details": CHAPTERS[method.chapter].details(method),
            "formula": isinstance(method, Predictor) and method.model and formula_note(method.model),
            "command": replay_command(snapshot, method, folders[method.kind]),
        }
        for method in reported
    ]
    owners = {folders[method.kind]: method for method in reported}
    analyses = {name: owners["".join(name.rpartition("/")[:2])] for name in tables}
    if reported[0].kind == "differences":  # a lone method's files lie beside its own
        analyses |= dict.fromkeys(["differences.csv", "regions.csv"], reported[0])
    methods = {key: text for method in reported for key, text in CHAPTERS[method.chapter].methods(method).items()}
    methods |= published_notes.methods(reported[0])
    environment = Environment(autoescape=True)
    environment.filters["without_options"] = without_options
    template = environment.from_string(TEMPLATE.read_text("utf-8"))
    page = template.render(
        name=snapshot.project.name,
        chapters=chapters,
        scores=score_findings(reported),
        methods=methods,
        references=references_in(" ".join(methods.values())),
        needs_own_folder="start.py" in launch_words(),
        sample_flow=sample_flow(reported),
        quality=quality_notes(snapshot.reported[0]),
        inputs=zip(without_folders([each.name for each in originals]), originals, strict=True),
        plotly=get_plotlyjs(),
        config=PLOTLY_CONFIG | {"responsive": True},
        figures=[
            {
                "name": name,
                "title": _title(entries[name].title, caption_of(figures[name])),
                "is_main": name in main,
                "is_half": name.endswith(HALF_WIDTH),
                "caption": caption_of(figures[name]),
                "plot": json.loads(figures[name].to_json()),
            }
            for name in dict.fromkeys([*main, *entries])
            if name in figures and entries[name].is_reportable
        ],
        tables=excerpts(snapshot.study, tables, analyses),
        versions=[
            f"Methylsift {VERSION}",
            f"Python {platform.python_version()}",
            *(f"{name} {version(name)}" for name in LIBRARIES),
        ],
    )
    return page.encode()


def _title(title: str, caption: str) -> str:
    """Without its cohort, and not at all if the caption says the same."""
    title = title.partition(": ")[0]
    return "" if title.lower() in caption.lower() else f"{title}."


def folder_of(kind: str, reported: Collection[str]) -> str:
    """The folder of an analysis's files, as “predict/”, or empty for the top.

    Analyses that write files of one name get folders. A lone method's stay on top.
    """
    others = set(reported) - {kind, "explore", *([] if kind == "explore" else ["differences"])}
    return f"{kind}/" if others else ""
