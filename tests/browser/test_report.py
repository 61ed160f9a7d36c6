"""Every figure of both demos in print, and the report in a browser."""

import re
from itertools import cycle
from typing import get_args

import pytest
from playwright.sync_api import expect

from core.figures.contents import caption_of, figure_data
from core.figures.look import Format, Look
from core.figures.printing import page
from core.figures.printing.page import file_of, laid_out
from core.pipelines.demos import build_demo
from core.pipelines.plan import Plan
from core.pipelines.snapshot import Snapshot
from core.project.project import Project
from core.report.bundle import report_bytes, styled_figures
from tests.print_checks import FONTS, faults
from tests.support import ODD_NAMES, command, simulated, write_cohort

STARTS = {"pdf": b"%PDF", "svg": b"<?xml", "png": b"\x89PNG", "tiff": b"II*"}


def open_report(user, path):
    """The number of figures, once all are drawn with no error and no request."""
    requests, errors = [], []
    user.page.on("request", lambda request: requests.append(request.url))
    user.page.on("pageerror", lambda error: errors.append(error))
    user.page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    user.page.goto(path.as_uri())
    for part in user.page.locator("summary").all():
        part.click()
    figures = user.page.locator("figure")
    expect(figures.filter(has=user.page.locator(".trace, .hm"))).to_have_count(figures.count())
    assert ([url for url in requests if not url.startswith(("data:", "blob:"))], errors) == ([path.as_uri()], [])
    return figures.count()


@pytest.mark.parametrize("kind", ["predict", "detect"])
def test_demo_figures_print_in_every_format_and_draw_in_the_report(user, tmp_path, monkeypatch, kind):
    build_demo(project := Project.create(Plan), kind)
    figures = styled_figures(snapshot := Snapshot.of(project))
    assert {"sites_manhattan", "locus_levels", "sites_crude_adjusted"} <= set(figures), "positions and a batch"
    assert "SIM" in "".join(figures["sites_heat_map"].layout.yaxis.ticktext)
    looks = cycle([Look(), Look(), Look(width_mm=60, height_mm=40, font_size=12)])
    for (name, figure), look, font, file_format in zip(figures.items(), looks, cycle(FONTS), cycle(get_args(Format))):
        monkeypatch.setattr(page, "FONTS", (font,))
        assert len(figure_data(figure)), name
        assert any(map(str.isdigit, caption_of(figure))), name
        with laid_out([figure], look) as sheet:
            assert faults(sheet, [figure]) == [], name
            assert file_of(sheet, file_format, 100).startswith(STARTS[file_format]), name

    (tmp_path / "report.html").write_bytes(report_bytes(snapshot))
    assert open_report(user, tmp_path / "report.html") == len(styled_figures(snapshot, for_report=True)) > 20
    main, supplement = user.page.locator("body").inner_text().split("\nSupplement\n")
    assert user.page.locator("h2").all_inner_texts() == ["Results", "Methods", "Supplement"]
    assert len(re.findall(r"(?m)^Figure \d+\.", main)) == 6
    assert len(re.findall(r"(?m)^Table \d+\.", main)) == 3
    opening = user.page.locator(".opening").evaluate("e => e.getBoundingClientRect().bottom + window.scrollY")
    assert opening < 720
    assert "Wilhelm T (2014)" in main or "Sanchez R et al. (2019)" in main
    assert not re.search("Grid by order|Classifying sites", supplement)
    assert "Figure S12." in supplement
    methods = main.rpartition("\nMethods\n")[2]
    assert all(topic in methods for topic in ("comparators", "adjusted for", "calibrated", "cutoff"))
    assert not re.search(r"departure|_", methods)
    assert not [title for title in user.page.locator("th").all_inner_texts() if "_" in title]


def test_odd_names_stay_text_in_the_report(user, tmp_path):
    betas, sheet = simulated(n_cpgs=40)
    names = dict(zip(sheet["sample"], ODD_NAMES, strict=False))
    case = "</script><img src=x>"
    files = write_cohort(tmp_path, "train", betas.rename(columns=names), sheet.replace(names | {"case": case}))
    assert command("predict", *files, "--case", case, "--out", tmp_path)[0] == 0

    open_report(user, tmp_path / "report.html")
    assert set(ODD_NAMES) <= set(user.page.locator("td").all_inner_texts())
    assert f"{case} (n = 12)" in user.page.locator(".xtick text").all_text_contents()
    assert not user.page.locator("img").count()
