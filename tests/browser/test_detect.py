"""Signal detection in a real browser."""

from tests.support import command, write_counts


def test_upload_counts_and_walk_every_page(user, server, tmp_path):
    sheet = write_counts(tmp_path / "study", n_cases=4, n_controls=4)
    user.page.goto(f"{server.url}/study-data")
    user.upload("Methylation data", *sorted(sheet.parent.glob("*.cov")))
    user.press("Load the files")
    user.choose("Which group is the case?", "case (4)")
    user.sees("With no reference, each sample is compared")

    user.type_in_table(row=7, column_offset=220, text="reference")
    user.sees("the pool of 1 reference sample")
    user.type_in_table(row=6, column_offset=220, text="reference")
    user.sees("the pool of 2 reference samples")
    for row in (6, 7):
        user.type_in_table(row=row, column_offset=220, text="control")
    user.sees("4 “control”")

    for title in ("Quality", "Differences", "Detect a signal", "Cutoff", "DMPs", "Performance"):
        user.next_page(title)
        user.open_every_tab()
    user.sees("Verdict: signal")
    assert command("detect", sheet, "--case", "case", "--out", tmp_path)[0] == 0
    assert user.download("Download every sample's score").read_bytes() == (tmp_path / "scores.csv").read_bytes()


def test_a_simulated_study_opens_in_the_app_and_back_returns_to_it(user, server):
    user.page.goto(f"{server.url}/simulation")
    user.sees("of the changed sites takes")
    user.open_tab("One design in full")
    user.page.get_by_role("button", name="Simulate", exact=True).click()
    user.sees("Shared sites find")
    user.press("Open the first study in the app")
    user.sees("5 “case”, 5 “control”")

    user.go_to("Start")
    user.page.get_by_role("button", name="Demo of a trial").click()
    user.sees("Significant sites")
    for _ in range(3):  # Streamlit enters Start into the history twice
        user.page.go_back()
        user.settle()
    user.sees("5 “case”, 5 “control”")
