"""The files of a finished analysis."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from core import VERSION
from core.figures.contents import caption_of, figure_data
from core.figures.look import Format, Look, restyled
from core.figures.style import Figure
from core.progress import Progress, checkpoint, unreported
from core.report.document import report_html
from core.report.spreadsheets import workbook_bytes
from core.workflow.exports import Files, zip_bytes
from core.workflow.methods import method_of
from core.workflow.steps import Analysis, Step


def styled_figures(analysis: Analysis[Any]) -> dict[str, Figure]:
    method = method_of(analysis)
    figures = {}
    for name, make in method.figures(analysis).items():
        checkpoint()
        figures[name] = restyled(make(), analysis.plan.settings.look)
    return figures


def report_bytes(analysis: Analysis[Any]) -> bytes:
    return report_html(analysis, styled_figures(analysis), method_of(analysis).tables(analysis))


def result_files(
    analysis: Analysis[Any], formats: Sequence[Format] = (), *, workbook: bool = False, progress: Progress = unreported
) -> Files:
    """Tables, summary, model, settings and report; with `formats`, also each figure with its data and caption."""
    method, figures = method_of(analysis), styled_figures(analysis)
    tables = method.tables(analysis)
    files: Files = {**{f"{name}.csv": table for name, table in tables.items()}, **method.other_files(analysis)}
    files["report.html"] = report_html(analysis, figures, tables)
    if workbook:
        files["tables.xlsx"] = workbook_bytes(tables)
    return files | (_figure_files(figures, analysis.plan.settings.look, formats, progress) if formats else {})


def _figure_files(figures: Mapping[str, Figure], look: Look, formats: Sequence[Format], progress: Progress) -> Files:
    from core.figures.printing.page import file_of, laid_out  # Matplotlib is slow to import

    files: Files = {
        "captions.txt": "".join(f"{name}: {caption_of(figure)}\n" for name, figure in figures.items()).encode()
    }
    files |= {f"{name}.csv": figure_data(figure) for name, figure in figures.items()}
    sheets = {name: ([figure], look, 1) for name, figure in figures.items()}
    if panels := [figures[name] for name in look.panels.figures or () if name in figures]:
        sheets["panels"] = panels, look.of_panels(), look.panels.columns
    for done, (name, layout) in enumerate(sheets.items(), 1):
        with laid_out(*layout) as sheet:
            files |= {f"{name}.{each}": file_of(sheet, each, look.dpi) for each in formats}
        progress(done / len(sheets))
    return {f"figures/{name}": content for name, content in files.items()}


def _everything(analysis: Analysis[Any], progress: Progress) -> np.ndarray:
    analysis.plan.settings.look.check_sizes()
    files = result_files(analysis, ("pdf", "svg", "png"), workbook=True, progress=progress)
    return np.frombuffer(zip_bytes(files), np.uint8)


DOWNLOAD: Step[Any, np.ndarray] = Step(
    "download",
    "Drawing every figure and writing every table",
    np.ndarray,
    _everything,
    lambda analysis: (VERSION, analysis.project.name, analysis.plan, list(method_of(analysis).figures(analysis))),
    results_kept=1,
)
