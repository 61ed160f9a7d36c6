"""The files of a finished project."""

import re
import tempfile
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from core import VERSION
from core.figures.contents import caption_of, figure_data
from core.figures.look import Format, Look, restyled
from core.figures.style import Figure
from core.pipelines.settings_file import settings_toml
from core.pipelines.snapshot import Snapshot
from core.progress import Progress, checkpoint, unreported
from core.project.store import writing_to
from core.report import check_charts, published_charts, study_charts
from core.report.document import folder_of, report_html
from core.report.formats import Files, json_bytes, workbook_bytes, write_zip
from core.report.replay import sheets_as_used
from core.report.story import CHAPTERS, all_figures, chapters_of
from core.report.study_files import ASSAY_FILES, model_files
from core.scoring import Predictor
from core.steps import Analysis, step

IN_EVERY_RUN = ("summary.json", "settings.toml", "report.html")
MOST_CSV_ROWS = 2_000_000


def will_write(kinds: Sequence[str], formats: Sequence[Format], further: Collection[str] = ()) -> Callable[[str], bool]:
    """A test of whether a name is that of a result file of this run. It can be used before any work is done."""
    names = {
        folder_of(kind, kinds) + name
        for kind in kinds
        for chapter in chapters_of(kind)
        for name in (*IN_EVERY_RUN, *chapter.file_names, *further)
    }
    catalogues = [
        study_charts.QUALITY,
        check_charts.CHECKS,
        published_charts.SCORES,
        published_charts.COMPARATORS,
        *(each for kind in kinds for chapter in chapters_of(kind) for each in chapter.catalogues),
    ]
    stems = "|".join(["panels", *(each.name_pattern for each in catalogues)])
    figure = re.compile(rf"figures/((captions|layout)\.txt|({stems})\.(csv|{'|'.join(formats)}))")
    return lambda name: name in (*names, "report.html") or bool(formats and figure.fullmatch(name))


def styled_figures(snapshot: Snapshot, *, for_report: bool = False) -> dict[str, Figure]:
    """Every figure by file name, or those of the report, drawn with the user's names and colours."""
    figures = {}
    for name, entry in all_figures(snapshot).items():
        checkpoint()
        if entry.is_reportable or not for_report:
            figures[name] = restyled(entry.draw(), snapshot.settings.look)
    return figures


def all_tables(snapshot: Snapshot) -> dict[str, pd.DataFrame]:
    """Every reported method's tables, by the path of their CSV files."""
    return {
        f"{folder_of(method.kind, snapshot.reported_kinds)}{name}.csv": table
        for method in snapshot.reported
        for name, table in CHAPTERS[method.chapter].tables(method).items()
    }


def report_bytes(snapshot: Snapshot) -> bytes:
    """The contents of report.html."""
    return report_html(snapshot, styled_figures(snapshot, for_report=True), all_tables(snapshot))


def result_files(
    snapshot: Snapshot, formats: Sequence[Format] = (), *, workbook: bool = False, progress: Progress = unreported
) -> Files:
    """Tables, summaries, models, settings and the report; with `formats`, each figure with its data and caption."""
    figures = styled_figures(snapshot, for_report=not formats)
    tables = all_tables(snapshot)
    files: Files = {**tables, "report.html": report_html(snapshot, figures, tables)}
    for name, table in tables.items():
        if name.endswith(ASSAY_FILES) and not snapshot.settings.assay_files:
            del files[name]
        if name.endswith("differences.csv") and len(table) > MOST_CSV_ROWS:
            files[name.removesuffix("csv") + "parquet"] = files.pop(name)
    for method in snapshot.reported:
        chapter = CHAPTERS[method.chapter]
        own: Files = {**chapter.other_files(method), **sheets_as_used(snapshot, method.kind)}
        own["summary.json"] = json_bytes(chapter.summary(method))
        own["settings.toml"] = settings_toml(snapshot.plan, method.chapter)
        if isinstance(method, Predictor):
            own |= model_files(method)
        files |= {folder_of(method.kind, snapshot.reported_kinds) + name: content for name, content in own.items()}
    if workbook:
        files["tables.xlsx"] = workbook_bytes(
            {name.removesuffix(".csv").replace("/", " "): table for name, table in tables.items()}
        )
    return files | (_figure_files(figures, snapshot.settings.look, formats, progress) if formats else {})


def _figure_files(figures: Mapping[str, Figure], look: Look, formats: Sequence[Format], progress: Progress) -> Files:
    from core.figures.printing.page import file_of, laid_out  # Matplotlib is slow to import

    files: Files = {
        "captions.txt": "".join(f"{name}: {caption_of(figure)}\n" for name, figure in figures.items()).encode()
    }
    files |= {f"{name}.csv": figure_data(figure) for name, figure in figures.items()}
    sheets = {name: ([figure], look, 1) for name, figure in figures.items()}
    if panels := [figures[name] for name in look.panels.figures or () if name in figures]:
        sheets["panels"] = panels, look.of_panels(), look.panels.columns
    changes = []
    for done, (name, layout) in enumerate(sheets.items(), 1):
        with laid_out(*layout) as sheet:
            files |= {f"{name}.{each}": file_of(sheet, each, look.dpi) for each in formats}
        if note := sheet.get_label():
            changes.append(f"{name}: {note}\n")
        progress(done / len(sheets))
    if changes:
        files["layout.txt"] = "".join(changes).encode()
    return {f"figures/{name}": content for name, content in files.items()}


class Download(Analysis):
    """The one zip that holds everything."""

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot.settings, snapshot.project.results)
        self.snapshot = snapshot
        self.contents = VERSION, snapshot.project.name, snapshot.plan, list(all_figures(snapshot))

    def data_for(self, declared: Collection[str]) -> dict[str, Any]:
        return {"snapshot": self.snapshot}

    @step("Drawing every figure and writing every table", data="contents", settings="look", n_kept=1)
    def download(self, progress: Progress) -> np.ndarray:
        """The bytes of a zip of all result files, with a workbook and each figure as PDF, SVG and PNG."""
        self.settings.look.check_sizes()
        files = result_files(self.snapshot, ("pdf", "svg", "png"), workbook=True, progress=progress)
        with writing_to(folder := self.snapshot.project.folder), tempfile.TemporaryFile(dir=folder) as file:
            write_zip(files, file)
            file.flush()
            return np.memmap(file, np.uint8, "r")
