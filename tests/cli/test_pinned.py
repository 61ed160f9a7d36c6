"""The demos' result tables, which change only with an upgrade step. Of the longest, every tenth row is kept."""

import json

import pandas as pd
import pytest

from core.msspca.selection import MODEL_COLUMNS
from tests.support import DATA, ROOT, command, summary_in

pytestmark = pytest.mark.threads
ARRAYS = [
    [ROOT / "sample_data" / "predict" / f"{stem}_{part}" for part in ("betas.csv.gz", "samples.csv")]
    for stem in ("precursor_a", "future_cases", "precursor_b", "cancer")
]
COUNTS = ROOT / "sample_data" / "detect"
DEMOS = {
    "predict": [*ARRAYS[0], *(word for files in ARRAYS[1:] for word in ("--test", *files))],
    "detect": [COUNTS / "samples.csv", "--genes", COUNTS / "simulated_genes.bed"],
}
THINNED = ("cpgs.csv", "differences.csv")
REWORDED = ("claim", "name", "grid")


def on_any_processor(table, name):
    """Rounding orders two models of the very same CpGs, and moves a fit along the flat optimum of an unused family."""
    if name == "selection.csv":
        in_order = table.drop(columns=MODEL_COLUMNS)
        in_order["cumulative_auc"] = in_order["cumulative_auc"].where(table["rank"] <= 50)
        by_model = table.sort_values(["cohort", *MODEL_COLUMNS], ignore_index=True)[[*MODEL_COLUMNS, "eval1"]]
        return in_order.join(by_model.add_suffix("_of_model"))
    if name == "fits.csv":
        numbers = table.select_dtypes("number").columns
        return table.assign(
            **{each: table[each].where(table["best"] | (table["family"] != "Gamma3P")) for each in numbers}
        )
    return table


def numbers_of(summary):
    return pd.json_normalize(summary).iloc[0].explode()


@pytest.mark.parametrize("method", DEMOS)
def test_the_demos_tables_are_unchanged(tmp_path, method):
    assert command(method, *DEMOS[method], "--case", "case", "--out", tmp_path)[0] == 0
    assert_as_pinned(tmp_path, DATA / "pinned" / method)


def assert_as_pinned(folder, pins):
    for path in pins.glob("*.gz"):
        pinned = pd.read_csv(path)
        found = pd.read_csv(folder / path.stem)[:: 10 if path.stem in THINNED else 1].reset_index(drop=True)
        tables = (on_any_processor(each, path.stem) for each in (found.iloc[:, : pinned.shape[1]], pinned))
        pd.testing.assert_frame_equal(*tables, rtol=1e-4, atol=1e-6, obj=path.stem)
    pinned = numbers_of(json.loads((pins / "summary.json").read_text("utf-8")))
    names = [name for name in pinned.index.unique() if not name.endswith(REWORDED)]
    for found, expected in zip(numbers_of(summary_in(folder))[names], pinned[names], strict=True):
        assert found == (pytest.approx(expected, rel=1e-4, nan_ok=True) if isinstance(expected, float) else expected)


DIFFERENCES = {
    "two_groups": ["--case", "case"],
    "several_groups": ["--phenotype", "batch", "--adjust", "age"],
    "number": ["--phenotype", "age"],
}


def differences_into(folder, kind):
    genes = ROOT / "sample_data" / "predict" / "simulated_probes.csv.gz"
    assert command("differences", *ARRAYS[0], *DIFFERENCES[kind], "--genes", genes, "--out", folder)[0] == 0


@pytest.mark.parametrize("kind", DIFFERENCES)
def test_the_tables_of_differences_are_unchanged(tmp_path, kind):
    differences_into(tmp_path, kind)
    assert_as_pinned(tmp_path, DATA / "pinned" / "differences" / kind)
