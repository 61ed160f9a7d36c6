"""Small assays and the tables of coefficients, of both methods and both kinds of data."""

import numpy as np
import pandas as pd
import pytest

import methylsift
from core.metrics.roc import auc
from tests.support import command, run_method, simulated, write_as

BETAS, SHEET = simulated(n_cpgs=400, severity=4)
NEW, NEW_SHEET = simulated("T", n_cpgs=400, severity=4, seed=2)


def by_hand(table, levels):
    """As the manual says. `levels` is sites × samples."""
    table = table.set_index("site")
    values = levels.loc[table.index]
    if "mad" in table:
        centred = values.sub(table["mean"], axis=0).fillna(0)
        shifts = (
            table.filter(like="sva_effect").to_numpy()
            @ table.filter(like="sva_projection").to_numpy().T
            @ centred.to_numpy()
        )
        values = (centred - shifts).add(table["mean"] - table["median"], axis=0).div(table["mad"], axis=0).clip(-5, 5)
    return table["intercept"].iloc[0] + table["weight"] @ values


@pytest.mark.parametrize(("method", "options"), [("predict", []), ("predict", ["--sva"]), ("detect", [])])
def test_a_score_can_be_worked_out_by_hand_and_an_assay_needs_its_own_sites_alone(tmp_path, method, options):
    new = NEW.T.fillna(NEW.mean(axis=1)).T.round(3)
    training, test = (
        write_as("matrix", tmp_path / "a", BETAS, SHEET),
        write_as("matrix", tmp_path / "b", new, NEW_SHEET),
    )
    out = tmp_path / "out"
    assert run_method(method, training, "--case", "case", "--assay-files", *options, "--out", out, test=test)[0] == 0
    scores = pd.read_csv(out / "scores.csv").query("cohort == 'test1'")["score"]
    np.testing.assert_allclose(by_hand(pd.read_csv(out / "coefficients.csv"), new), scores, atol=1e-4)
    assert list(pd.read_csv(out / "panel.csv")["size"][:5]) == [1, 2, 3, 5, 10]
    assert pd.read_csv(out / "panel.csv", index_col="size")["makes_calls"][[1, 2, 5, 10]].all()
    is_new_case = NEW_SHEET["phenotype"].eq("case").to_numpy()
    are_right = []
    for size in (1, 2, 5, 10):
        table = pd.read_csv(out / "panel_coefficients.csv").query("size == @size")
        is_case = SHEET["phenotype"].eq("case").to_numpy()
        gains = BETAS.loc[table["site"], is_case].mean(axis=1) > BETAS.loc[table["site"], ~is_case].mean(axis=1)
        assert (len(table), list(table["direction"] == "gain")) == (size, list(gains))
        model = methylsift.load_model(out / f"panel_{size}.zip")
        whole = model.score(test[0])
        np.testing.assert_allclose(whole["score"], by_hand(table, new), atol=1e-4)
        measured = new.loc[table["site"]]
        m_values = np.log2(measured / (1 - measured))
        parts = [(measured, None), (100 * measured, None), (m_values, None), (measured.iloc[:, :1], None)]
        for part, scale in [*parts, (m_values.iloc[:, :1], "M-values")]:
            part.to_csv(tmp_path / "assay.csv")
            found = model.score(tmp_path / "assay.csv", scale=scale)
            np.testing.assert_allclose(found["score"], whole["score"][: len(found)], atol=1e-4)
            assert list(found["call"]) == list(whole["call"][: len(found)])
        calls = whole["call"].str.removesuffix("-like").to_numpy()
        assert np.isin(calls, ["case", "control"]).mean() > 0.9
        assert np.mean(calls[is_new_case] == "case") > np.mean(calls[~is_new_case] == "case")
        assert whole["score"][calls == "case"].min() > whole["score"][calls == "control"].max()
        are_right.append(calls == NEW_SHEET["phenotype"].to_numpy())
    assert np.mean(are_right) > 2 / 3
    assert auc(whole["score"].to_numpy(), is_new_case) > 0.85


@pytest.mark.parametrize("method", ["predict", "detect"])
def test_an_assay_scores_a_count_file_of_its_sites_alone(tmp_path, method):
    training = write_as("counts", tmp_path / "a", BETAS, SHEET)
    folder, _ = write_as("counts", tmp_path / "b", NEW, NEW_SHEET)
    out = tmp_path / "out"
    assert run_method(method, training, "--case", "case", "--assay-files", "--out", out)[0] == 0
    positions = [site.split(":")[1] for site in methylsift.load_model(out / "panel_5.zip").sites]
    case = NEW_SHEET["sample"][NEW_SHEET["phenotype"] == "case"].iloc[0]
    lines = (folder / f"{case}.cov").read_text().splitlines(keepends=True)
    (tmp_path / "amplicons.cov").write_text("".join(line for line in lines if line.split("\t")[1] in positions))
    assert (
        command(
            "score", out / "panel_5.zip", folder / f"{case}.cov", tmp_path / "amplicons.cov", "--out", tmp_path / "new"
        )[0]
        == 0
    )
    scores = pd.read_csv(tmp_path / "new" / "scores.csv")
    assert scores["score"][0] == scores["score"][1]
    assert scores["call"][0] == scores["call"][1] != "cannot tell"
