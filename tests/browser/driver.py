"""The real server and a real browser, driven as a user would."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

from tests.support import ROOT

PATIENCE_MS = 90_000
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
TAB_CONTENT = ".js-plotly-plot, .stTable, .stDataFrame, .stAlert, .stButton, .stFileUploader"
TOO_WIDE = (
    "[...document.querySelectorAll('.dvn-scroller')].some(e => e.clientWidth && e.scrollWidth > e.clientWidth + 2)"
)

FIRST_STEPS = {"Predict a phenotype": "CpG ranking", "Detect a signal": "Divergence fits"}

expect.set_options(timeout=PATIENCE_MS)


class Server:
    def __init__(self, home, program=(sys.executable, "-m", "methylsift"), folder=ROOT):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [*program, "--no-browser", "--port", str(self.port)]
        self.options = {"cwd": folder, "env": os.environ | {"METHYLSIFT_HOME": str(home)}}

    def __enter__(self):
        self.process = subprocess.Popen(self.command, **self.options)
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return self
            assert self.process.poll() is None, "the server stopped"
            time.sleep(0.1)
        self.__exit__()
        raise TimeoutError("the server did not start")

    def __exit__(self, *details):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.__exit__()
        self.__enter__()


class User:
    def __init__(self, page):
        self.page = page
        self.outside_requests = []
        self.saved_names = []
        page.set_default_timeout(PATIENCE_MS)
        page.route(lambda url: urlsplit(url).hostname not in ("127.0.0.1", None), self._refuse)

    def _refuse(self, route):
        self.outside_requests.append(route.request.url)
        route.abort()

    def settle(self):
        """Wait for the page to finish drawing, and check that nothing broke."""
        self.page.wait_for_timeout(400)
        expect(self.page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        assert not self.page.get_by_text("fault of its own").count()
        assert not self.page.get_by_test_id("stException").count()

    def sees(self, text):
        found = self.page.get_by_text(text).or_(self.page.get_by_text("fault of its own"))
        expect(found.locator("visible=true").first).to_be_visible()
        self.settle()

    def press(self, name):
        self.page.get_by_role("button", name=name).locator("visible=true").first.click()
        self.settle()

    def next_page(self, title):
        self.press(f"Next: {title}")
        expect(self.page.get_by_role("heading", level=1)).to_contain_text(FIRST_STEPS.get(title, title))
        self.sees("Back")

    def link(self, name):
        return self.page.get_by_test_id("stSidebar").get_by_role("link", name=name).first

    def go_to(self, name):
        self.link(name).click()
        self.settle()

    def expand(self, label):
        self.page.locator("summary", has_text=label).click()
        self.settle()

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label)
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option).first.click()
        self.settle()

    def type(self, label, text):
        """Without pressing Enter."""
        fields = self.page.get_by_role("textbox", name=label, exact=True)
        fields.or_(self.page.get_by_role("spinbutton", name=label, exact=True)).fill(text)

    def upload(self, label, *paths):
        uploader = self.page.get_by_test_id("stFileUploader").filter(has_text=label).locator("visible=true")
        uploader.locator("input[type=file]").set_input_files(paths)
        self.settle()

    def open_tab(self, name):
        self.page.get_by_role("tab", name=name, exact=True).click()
        self.settle()

    def open_every_tab(self, on_each=lambda name: None):
        for name in self.page.get_by_role("tab").all_inner_texts():
            self.open_tab(name)
            content = self.page.get_by_role("tabpanel").locator(TAB_CONTENT)
            expect(content.locator("visible=true").first).to_be_visible()
            assert not self.page.evaluate(TOO_WIDE), f"a table under {name} does not fit the window"
            on_each(name)

    def sees_whole_figure(self):
        """The step's title, its line and its main figure are all in view."""
        figure = self.page.locator("[data-testid=stPlotlyChart]:visible").first
        expect(figure.locator(".main-svg").first).to_be_visible()
        self.settle()
        for part in (self.page.get_by_role("heading", level=1), self.page.locator(".st-key-lead"), figure):
            box = part.bounding_box()
            assert 0 <= box["y"] < box["y"] + box["height"] <= self.page.viewport_size["height"]
        assert self.page.get_by_test_id("stMetric").count() <= 4
        assert self.page.get_by_test_id("stSidebar").get_by_role("link").count() <= 13

    def click_point(self, nth=0):
        point = self.page.locator(".scatterlayer .point").nth(nth)
        point.scroll_into_view_if_needed()
        box = point.bounding_box()
        self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        self.page.wait_for_timeout(300)
        self.page.mouse.down()
        self.page.mouse.up()
        self.settle()

    def type_in_table(self, row, column_offset, text):
        """In the page's last table. It is a canvas, so its cells are found by their place."""
        canvas = self.page.get_by_test_id("stDataFrame").last
        editor = self.page.locator("textarea.gdg-input")
        for _ in range(5):  # on a busy machine the canvas can miss a double click
            canvas.scroll_into_view_if_needed()
            box = canvas.bounding_box()
            height = box["height"] / (canvas.locator("tbody tr").count() + 1)
            self.page.mouse.dblclick(box["x"] + column_offset, box["y"] + (row + 1.5) * height, delay=150)
            self.page.wait_for_timeout(1500)
            if editor.count():
                break
        editor.fill(text)
        editor.press("Enter")
        self.settle()

    def download(self, name):
        with self.page.expect_download() as started:
            self.press(name)
        self.saved_names.append(started.value.suggested_filename)
        return started.value.path()


@contextmanager
def browsing(**context):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        try:
            yield User(browser.new_page(**{"viewport": {"width": 1280, "height": 900}} | context))
        finally:
            browser.close()
