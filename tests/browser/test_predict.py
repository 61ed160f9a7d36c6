"""Prediction in a real browser."""

import re

from playwright.sync_api import expect

from tests.browser.driver import Server
from tests.geo_server import geo_server
from tests.support import command, simulated, write_cohort

# If any page read this as Markdown or HTML, the browser would ask for the image.
IMAGE = "![x](http://localhost:9/x.png) <b>$a_b$"


def test_upload_walk_every_page_and_come_back(user, server, tmp_path):
    betas, sheet = simulated(n_cpgs=200)
    sheet = sheet.replace({"case": IMAGE}).rename(columns={"batch": f"batch {IMAGE}"})
    training = write_cohort(tmp_path, "train", betas.assign(**{IMAGE: 0.5}), sheet)
    test_betas, test_sheet = simulated("T", n_cpgs=200, seed=2)
    test = write_cohort(tmp_path, "test", test_betas, test_sheet.replace({"case": IMAGE}))
    with_text, _ = write_cohort(tmp_path, "bad", betas.assign(S003=["failed", *betas["S003"][1:]]), sheet)

    user.page.goto(f"{server.url}/predict-grid")
    user.sees("This step needs data")
    user.go_to("Data")
    user.upload("Methylation data", with_text)
    user.upload("Sample sheet", training[1])
    user.press("Load the files")
    user.sees("bad.csv, line 2: There is text among the values")
    user.press("OK")
    user.upload("Methylation data", training[0])
    user.upload("Sample sheet", training[1])
    user.press("Load the files")
    user.sees(f"in the matrix but not the sheet: “{IMAGE}”")
    user.choose("Which group is the case?", IMAGE)
    user.expand("Add a test cohort")
    user.upload("Methylation data", test[0])
    user.upload("Sample sheet", test[1])
    user.press("Load the test cohort")
    user.sees("test: 24 samples")

    for title in ("Quality", "Differences", "Predict a phenotype", "Model grid", "Model selection", "Performance"):
        user.next_page(title)
        if title == "Predict a phenotype":
            user.click_point()
            user.sees("Methylation at sim")
            user.page.keyboard.press("Escape")
        user.open_every_tab()

    out = tmp_path / "out"
    assert command("predict", *training, "--case", IMAGE, "--test", *test, "--out", out)[0] == 0
    assert user.download("Download every sample's score").read_bytes() == (out / "scores.csv").read_bytes()
    user.open_tab("ROC and scores")
    user.press("Export this figure")
    user.page.get_by_role("textbox", name="Title").fill("My title")
    user.page.keyboard.press("Enter")
    user.settle()
    assert b">My title</text>" in user.download("SVG").read_bytes()
    assert user.saved_names == ["train-predict-scores.csv", "train-predict-roc_curve.svg"]
    user.press("Close")
    user.go_to("Figures and report")
    user.open_tab("Panels")
    user.sees("(B) ")
    user.choose("Figures to combine", "Volcano")
    user.page.keyboard.press("Escape")
    user.sees("(C) ")
    user.page.reload()
    user.open_tab("Panels")
    user.sees("(C) ")
    assert user.download("PDF").read_bytes().startswith(b"%PDF")

    user.go_to("Score new samples")
    user.choose("Model", "A saved model.zip")
    user.upload("A saved model.zip", out / "model.zip")
    user.upload("Files of new samples", test[0])
    user.press("Score them")
    user.sees("24 samples scored")
    user.upload("Files of new samples", with_text)
    user.press("Score them")
    user.sees("These files were not scored")
    user.press("OK")
    user.sees(f"like “{IMAGE}”")

    user.go_to("Performance")
    user.page.reload()
    user.sees("In “test” (24 people)")
    server.restart()
    user.page.goto(server.url)
    user.press("Manage")
    exported = user.download("Export as one file")
    user.press("Delete train")
    expect(user.page.get_by_text("Recent projects")).to_have_count(0)
    user.expand("Open a colleague's project")
    user.upload("An exported project", exported)
    user.press("Import it")
    user.sees("Ready to compare")
    user.go_to("Quality")
    user.choose("Samples to exclude", "S001")
    user.page.keyboard.press("Escape")
    user.go_to("Performance")
    user.choose("Cohort", "Nested")
    user.sees("In nested cross-validation on “train” (23 people)")


def test_a_long_job_survives_a_refresh_and_can_be_cancelled(user, server, tmp_path):
    matrix, sheet = write_cohort(tmp_path, "large", *simulated(n_cases=100, n_controls=100, n_cpgs=3000))
    user.page.goto(f"{server.url}/study-data")
    user.page.get_by_text("Path on this computer").click()
    user.page.get_by_role("textbox", name="Methylation data").fill(f'"{matrix}"')
    user.page.get_by_role("textbox", name="Sample sheet").fill(str(sheet))
    user.page.keyboard.press("Tab")
    user.press("Load the files")
    user.choose("Which group is the case?", "case (100)")
    user.sees("Ready to compare")
    user.go_to("Predict a phenotype")
    user.go_to("Model grid")
    user.sees(re.compile(r"About \d+ (s|min) left"))
    user.page.reload()
    user.press("Cancel")
    user.sees("Cancelled")
    user.press("Run again")
    user.sees("Cross-validating the model grid")
    user.press("Cancel")


def test_geo_series_by_name_and_an_override(user, home, monkeypatch):
    with geo_server() as (url, _):
        monkeypatch.setenv("METHYLSIFT_GEO_URL", url)
        with Server(home) as server:
            user.page.goto(f"{server.url}/study-data")
            user.page.get_by_text("GEO accession").click()
            user.choose("GEO series", "GSE30758")
            user.press("Load the files")
            user.choose("Which group is the case?", "case (12)")
            user.expand("How it was read")
            user.sees("GEO series matrix; samples are in columns")
            user.choose("Values are", "transformed")
            user.press("Read again")
            user.sees("12 “case” and 12 “control”")
            assert "transformed" in next(home.glob("projects/*/project.json")).read_text("utf-8")
