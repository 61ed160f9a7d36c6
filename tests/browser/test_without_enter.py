"""A value that is typed, and then a click with no Enter between; and what outlasts a reload."""

import io

import pandas as pd
from PIL import Image
from playwright.sync_api import expect

from core.project.project import list_projects
from tests.support import (
    command,
    detect_project,
    finished,
    predict_project,
    simulated,
    source,
    write_cohort,
    write_counts,
)


def test_downloads_and_buttons_take_what_was_typed(user, server, tmp_path):
    project = finished(predict_project(source(tmp_path, "train", *simulated(n_cpgs=30))))
    user.page.goto(f"{server.url}/predict-performance?project={project.id}")
    user.press("Export this figure")
    user.type("Resolution (dpi)", "600")
    assert Image.open(io.BytesIO(user.download("PNG").read_bytes())).width == round(85 / 25.4 * 600 - 0.5)
    user.type("Title", "My title")
    assert b">My title</text>" in user.download("SVG").read_bytes()
    user.type("Resolution (dpi)", "5000")
    user.press("PNG")
    user.sees("5000 cannot be used")
    user.press("Close")

    user.go_to("Figures and report")
    user.open_tab("Panels")
    user.type("Whole width (mm)", "127")
    assert b'width="360pt"' in user.download("SVG").read_bytes()

    user.go_to("Performance")
    user.open_tab("Further checks")
    user.page.get_by_text("Permutation test", exact=True).click()
    user.type("Permutations", "5")
    user.press("Run the test")
    user.sees("5 cannot be used")
    assert project.read_plan().settings.permutations == 0

    user.go_to("Model grid")
    user.expand("Expert settings")
    user.type("Random seed", "7")
    user.go_to("Start")
    user.press("Manage")
    user.type("Name", "Second try")
    user.press("Duplicate")
    user.sees("Second try")
    assert {listing.name for listing in list_projects()} == {"train", "Second try"}
    assert project.read_plan().settings.seed == 7


def test_shared_sites_download_as_many_as_the_page_counts(user, server, tmp_path):
    project = finished(detect_project(write_counts(tmp_path / "study", changed_share=0).parent))
    user.page.goto(f"{server.url}/detect-dmps?project={project.id}")
    user.open_tab("Shared sites")
    user.sees("No site reaches q < 0.05, of 2,000 tested")
    assert pd.read_csv(user.download("Download the shared sites")).empty


def test_simulation_sliders_stay_with_their_result(user, server):
    user.page.goto(f"{server.url}/simulation")
    user.open_tab("One design in full")
    cases = user.page.get_by_role("slider", name="Cases")
    cases.press("ArrowLeft")
    user.settle()
    user.page.get_by_role("button", name="Simulate", exact=True).click()
    user.sees("Design: 4 cases, 5 controls")
    user.open_tab("Table 1 of Sanchez et al.")
    user.open_tab("One design in full")
    user.sees("Design: 4 cases, 5 controls")
    expect(cases).to_have_value("4")


def test_an_uploaded_model_and_its_scores_outlast_a_reload(user, server, tmp_path):
    matrix, sheet = write_cohort(tmp_path, "train", *simulated(n_cpgs=110, severity=2))
    command("predict", matrix, sheet, "--case", "case", "--out", tmp_path / "out")
    user.page.goto(f"{server.url}/score")
    user.upload("A saved model.zip", tmp_path / "out" / "model.zip")
    user.upload("Files of new samples", matrix)
    user.press("Score them")
    user.sees("24 samples scored")
    user.page.reload()
    user.sees("24 samples scored")
    user.sees("where its probability is 50%")
