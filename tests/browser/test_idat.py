"""From the scanner's files to a paired table."""

import pandas as pd

from core.io.arrays import packages
from tests.browser.driver import Server
from tests.geo_server import geo_server


def test_a_folder_of_idat_files_becomes_a_paired_table(user, home, shared, downloads):
    with Server(home) as server:
        user.page.goto(f"{server.url}/study-data")
        user.page.get_by_text("Path on this computer").click()
        user.type("Methylation data", str(shared / "data" / "idat" / "450k_colon_subset"))
        user.page.keyboard.press("Tab")
        user.sees("IDAT files need")
        user.page.get_by_role("button", name="Load the files", exact=True).click()
        user.choose("Which group is the case?", "cancer (3)")
        user.choose("Subject column", "(none)")
        user.sees("The masks leave none")
        user.page.get_by_text("X and Y (").click()
        user.sees("Ready to compare")
        user.next_page("Quality")
        user.sees("the 6 samples are from 3 people")
        user.sees("4 female and 2 male")
        user.open_every_tab()
        user.next_page("Differences")
        user.sees("3 people are compared with themselves")
        user.open_tab("Sites")
        assert pd.read_csv(user.download("Download every site"))["p"].notna().any()


def test_annotation_is_downloaded_at_one_click_and_not_before(user, home, shared, monkeypatch):
    folder = shared / "data" / "downloads"
    paths = [path for name in packages.with_companions("HM27") for path in packages.PACKAGES[name].files.values()]
    with geo_server({f"/{path}": (folder / path).read_bytes() for path in paths}) as (url, requests):
        monkeypatch.setenv("METHYLSIFT_DOWNLOADS_URL", url)
        with Server(home) as server:
            user.page.goto(f"{server.url}/study-data")
            scans = sorted((shared / "data" / "idat" / "27k_real").iterdir())
            user.upload("Methylation data", *scans)
            user.page.get_by_role("button", name="Load the files", exact=True).click()
            user.sees("whose annotation is not here")
            assert not requests
            user.press("OK")
            user.upload("Methylation data", *scans)
            user.press("Get the annotation, and load")
            user.sees("Unreliable probes (1,017)")
