"""The pictures of the demos on the Start page. From the top folder: python -m docs.pictures.demos"""

import tempfile
from pathlib import Path

from core.figures.look import Look, restyled
from core.figures.printing.page import file_of, laid_out
from core.pipelines.demos import build_demo
from core.pipelines.plan import Plan
from core.pipelines.snapshot import Snapshot
from core.project.project import Project
from core.report.story import all_figures
from pages.widgets.navigation import PAGES

FIGURES = {
    "subtypes": "explore_map",
    "predict": "train_roc",
    "detect": "locus_levels",
    "survival": "train_risk_groups",
    "visits": "sites_volcano",
}
LOOK = Look(width_mm=60, height_mm=60, dpi=160)

if __name__ == "__main__":
    for name, figure in FIGURES.items():
        with tempfile.TemporaryDirectory() as folder:
            build_demo(project := Project.create(Plan, Path(folder)), name)
            with laid_out([restyled(all_figures(Snapshot.of(project))[figure].draw(), LOOK)], LOOK) as sheet:
                (PAGES / "pictures" / f"{name}.png").write_bytes(file_of(sheet, "png", LOOK.dpi))
