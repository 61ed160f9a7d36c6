"""How quickly Explore opens and recolours in Chromium, on a simulated matrix of four subtypes that was just loaded.

python -m benchmarks.explore FOLDER [CPGS [SAMPLES]]
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special

from benchmarks.measure import simulated_once
from benchmarks.pages import timed
from core.arrays import row_slices
from core.report.formats import csv_chunks
from core.scratch import scratch_folder
from tests.browser.driver import Server, browsing

N_SUBTYPES = 4


def write_study(folder: Path, n_cpgs: int, n_samples: int) -> None:
    rng = np.random.default_rng(0)
    subtype = rng.integers(N_SUBTYPES, size=n_samples)
    sheet = pd.DataFrame({"subtype": np.array(list("ABCD"))[subtype], "age": rng.integers(30, 80, n_samples)})
    sheet.rename(index="S{}".format).to_csv(folder / "samples.csv", index_label="sample")
    ids = pd.Index([f"cg{number:08d}" for number in range(n_cpgs)], name="cpg")
    with (folder / "betas.csv").open("wb") as file:
        for block in row_slices(n_cpgs):
            n_rows = len(ids[block])
            means = rng.normal(0, 2, (n_rows, 1)) + rng.normal(size=(n_rows, N_SUBTYPES)) * (
                rng.random((n_rows, 1)) < 0.05
            )
            betas = special.expit(rng.normal(means[:, subtype], 0.4)).round(3)
            text = b"".join(csv_chunks(pd.DataFrame(betas, ids[block]).add_prefix("S").reset_index()))
            file.write(text.partition(b"\n")[2] if block.start else text)


def main(home: Path, n_cpgs: int = 450_000, n_samples: int = 1000) -> None:
    folder = simulated_once(home / f"subtypes_{n_cpgs}_{n_samples}", write_study, n_cpgs, n_samples)
    with scratch_folder(home) as scratch, Server(scratch) as server, browsing() as user:
        page = user.page
        page.goto(f"{server.url}/study-data")
        page.get_by_text("Path on this computer").click()
        user.type("Methylation data", str(folder / "betas.csv"))
        page.get_by_role("textbox", name="Sample sheet").fill(str(folder / "samples.csv"))
        page.keyboard.press("Tab")
        user.settle()
        load = page.get_by_role("button", name="Load the files")
        print(f"Loading: {timed(user, load.click, page.get_by_text('Next: Quality')):.1f} s")
        print(f"Explore: {timed(user, user.link('Explore').click, page.locator('.legendtext')):.1f} s")
        for name in ("age", "cg00000007"):
            (box := page.get_by_role("combobox", name="Colour by")).click()
            box.fill(name)
            option = page.get_by_role("option", name=name).first
            print(f"By {name}: {timed(user, option.click, page.locator('.js-plotly-plot').get_by_text(name)):.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), *map(int, sys.argv[2:]))
