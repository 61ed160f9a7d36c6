"""How quickly the app answers in Chromium.

python -m benchmarks.pages           the demos, on a server that has never compiled anything
python -m benchmarks.pages FOLDER    the largest project of each kind that the other benchmarks left there
"""

import os
import re
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from core.pipelines.plan import MethodKind, Plan, StudyProject
from core.project.project import Project, list_projects
from pages.widgets.navigation import METHOD_SECTIONS, SHARE, STUDY
from tests.browser.driver import Server, browsing

SECONDS_ON_START = 25
STEADY = """() => document.querySelector('[data-testid=stApp]').dataset.testScriptState == 'notRunning'
    && !document.querySelector('[data-stale=true], [data-testid=stSkeleton]')"""


def timed(user: Any, act: Callable[[], object], shown: Any) -> float:
    """From the action until `shown` is there and the page has finished."""
    started = time.perf_counter()
    act()
    user.page.wait_for_timeout(50)
    while not (shown.first.is_visible() and user.page.evaluate(STEADY)):
        user.page.wait_for_timeout(20)
    return time.perf_counter() - started


def time_demos() -> None:
    """On a server that has never compiled anything, once Start has been read for a while."""
    with tempfile.TemporaryDirectory() as home, browsing() as user:
        os.environ["NUMBA_CACHE_DIR"] = home
        with Server(home) as server:
            user.page.goto(server.url)
            user.page.wait_for_timeout(1000 * SECONDS_ON_START)
            for button in user.page.get_by_role("button", name="Demo of").all():
                name = button.inner_text()
                print(f"{name}: {timed(user, button.click, user.page.get_by_text('Export this figure')):.1f} s")
                user.go_to("Start")


def visit(user: Any, kind: MethodKind, stem: str) -> float:
    heading = next(each for each in (STUDY, METHOD_SECTIONS[kind], SHARE) if stem in each.steps).steps[stem]
    return timed(user, user.link(heading).click, user.page.get_by_role("heading", name=heading))


def time_pages(user: Any, kind: MethodKind) -> None:
    """All but those that start an analysis of their own."""
    for stem in ["quality", *METHOD_SECTIONS[kind].steps, "figures", "score", "data"]:
        seconds = [visit(user, kind, stem)]
        for tab in user.page.get_by_role("tab").filter(has_not_text=re.compile("Surrogate|Compare|Rival")).all()[1:]:
            seconds.append(timed(user, tab.click, tab))
        print(f"  {stem}, then its tabs:", *(f"{each:.2f}" for each in seconds), flush=True)


def time_slider(user: Any, kind: MethodKind) -> None:
    visit(user, kind, "cutoff" if kind == "detect" else "ranking")
    if kind == "predict":
        timed(user, (tab := user.page.get_by_role("tab", name="Table")).click, tab)
    slider = user.page.get_by_role("slider").last
    running = user.page.locator("[data-test-script-state=running]")
    for key in ("ArrowRight", "ArrowLeft"):
        seconds = timed(user, lambda key=key: (slider.press(key), running.wait_for()), slider)  # type: ignore[misc]
        print(f"  slider: {seconds:.2f}")


def time_job(user: Any, kind: MethodKind) -> None:
    """A new seed, or a new α, makes the longest step start again."""
    stem, label = ("grid", "Random seed") if kind == "predict" else ("fits", "Tail probability")
    visit(user, kind, stem)
    user.expand("Expert settings")
    user.page.get_by_role("spinbutton", name=label).press("ArrowUp")
    user.page.keyboard.press("Enter")
    user.page.get_by_role("button", name="Cancel").wait_for()
    print(f"  page change during a job: {visit(user, kind, 'quality'):.2f}")
    visit(user, kind, stem)
    cancel = user.page.get_by_role("button", name="Cancel")
    print(f"  Cancel: {timed(user, cancel.click, user.page.get_by_text('Cancelled.')):.2f}")


def size_on_disk(project: StudyProject) -> int:
    return sum(path.stat().st_size for path in project.folder.glob("data/*/*"))


def time_projects(home: str) -> None:
    """On a server that has just started, so that nothing is in its memory."""
    os.environ["METHYLSIFT_HOME"] = home
    for kind in METHOD_SECTIONS:
        projects = filter(None, (Project.find(Plan, listing.id) for listing in list_projects()))
        project = max((each for each in projects if kind in each.read_plan().methods), key=size_on_disk)
        saved = (manifest := Path(home, "projects", project.id, "project.json")).read_bytes()
        try:
            with Server(home) as server, browsing() as user:
                user.page.goto(server.url)
                user.sees("Recent projects")
                button = user.page.locator(f".st-key-open-{project.id} button")
                print(f"{kind}: opening {timed(user, button.click, user.page.get_by_text('Next: Quality')):.2f} s")
                for measure in (time_pages, time_slider, time_job):
                    measure(user, kind)
        finally:
            manifest.write_bytes(saved)


if __name__ == "__main__":
    if sys.argv[1:]:
        time_projects(sys.argv[1])
    else:
        time_demos()
