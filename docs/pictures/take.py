"""The manual's screenshots, of the simulated demos. From the top folder: python -m docs.pictures.take"""

import io
import tempfile
from pathlib import Path
from typing import Any

from PIL import Image

from core.pipelines.plan import MethodKind
from pages.widgets.navigation import METHOD_SECTIONS, STUDY
from tests.browser.driver import Server, browsing

SHOWN: dict[MethodKind, tuple[str, ...]] = {
    "predict": ("data", "ranking", "selection", "performance"),
    "detect": ("data", "fits", "cutoff", "performance"),
}
LAPTOP = {"width": 1366, "height": 768}
MILLISECONDS_TO_DRAW = 2000


def save_picture(user: Any, name: str) -> None:
    user.page.mouse.move(0, 0)
    user.page.wait_for_timeout(MILLISECONDS_TO_DRAW)
    user.settle()
    picture = Image.open(io.BytesIO(user.page.screenshot())).convert("RGB")
    picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1).save(Path(__file__).with_name(f"{name}.png"))


def main() -> None:
    with tempfile.TemporaryDirectory() as home, Server(home) as server, browsing(viewport=LAPTOP) as user:
        for kind, stems in SHOWN.items():
            user.page.goto(server.url)
            user.press(f"Open the demo of {'arrays' if kind == 'predict' else 'sequencing'}")
            user.sees("Next: Quality")
            for stem in stems:
                user.go_to((STUDY if stem in STUDY.steps else METHOD_SECTIONS[kind]).heading(stem))
                save_picture(user, f"{kind}-{stem}")
        user.go_to("Figures and report")
        user.sees("(B) ")
        save_picture(user, "panels")


if __name__ == "__main__":
    main()
