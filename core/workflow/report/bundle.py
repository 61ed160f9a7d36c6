"""The files of a finished analysis."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from core import VERSION
from core.figures.contents import caption_of, figure_data
from core.figures.look import Format, Look, restyled
from core.figures.style import Figure
from core.progress import Progress, unreported
from core.workflow.exports import csv_bytes, zip_bytes
from core.workflow.methods import method_of
from core.workflow.report.document import report_html
from core.workflow.steps import Analysis, Step

WORKBOOK_ROWS = 100_000


def styled_figures(analysis: Analysis[Any]) -> dict[str, Figure]:
    method = method_of(analysis)
    return {
        name: restyled(make(), analysis.plan.settings.look, method.groups(analysis))
        for name, make in method.figures(analysis).items()
    }


def report_bytes(analysis: Analysis[Any]) -> bytes:
    return report_html(analysis, styled_figures(analysis), method_of(analysis).tables(analysis))


def result_files(
    analysis: Analysis[Any], formats: Sequence[Format] = (), *, workbook: bool = False, progress: Progress = unreported
) -> dict[str, bytes]:
    """Tables, summary, model, settings and report; with `formats`, also each figure with its data and caption."""
    method, figures = method_of(analysis), styled_figures(analysis)
    tables, files = method.tables(analysis), method.other_files(analysis)
    files["report.html"] = report_html(analysis, figures, tables)
    for name, table in tables.items():
        progress(0)
        files[f"{name}.csv"] = csv_bytes(table)
    if workbook:
        files["tables.xlsx"] = workbook_bytes(tables, progress)
    return files | (_figure_files(figures, analysis.plan.settings.look, formats, progress) if formats else {})


def _figure_files(
    figures: Mapping[str, Figure], look: Look, formats: Sequence[Format], progress: Progress
) -> dict[str, bytes]:
    from core.figures.printing.page import file_of, laid_out  # Matplotlib is slow to import

    files = {"captions.txt": "".join(f"{name}: {caption_of(figure)}\n" for name, figure in figures.items()).encode()}
    for done, (name, figure) in enumerate(figures.items(), 1):
        files[f"{name}.csv"] = csv_bytes(figure_data(figure))
        with laid_out([figure], look) as sheet:
            files |= {f"{name}.{each}": file_of(sheet, each, look.dpi) for each in formats}
        progress(done / len(figures))
    return {f"figures/{name}": content for name, content in files.items()}


def workbook_bytes(tables: Mapping[str, pd.DataFrame], progress: Progress = unreported) -> bytes:
    """A table too long for a spreadsheet's comfort is cut, and its worksheet's name says so."""
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine="xlsxwriter") as book:
        for name, table in tables.items():
            progress(0)
            title = f"{name} (first {WORKBOOK_ROWS})" if len(table) > WORKBOOK_ROWS else name
            # Left to itself, XlsxWriter makes formulas and links of text that looks like them.
            book.book.add_worksheet(title).add_write_handler(
                str, lambda sheet, row, column, text, *rest: sheet.write_string(row, column, text, *rest) if text else 0
            )
            table.head(WORKBOOK_ROWS).to_excel(book, sheet_name=title, index=False, freeze_panes=(1, 0))
    return buffer.getvalue()


def _everything(analysis: Analysis[Any], progress: Progress) -> np.ndarray:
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
