"""What a model keeps of its training cohort, to tell whether new samples are like it. It holds nobody's levels."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest

import methylsift
from core.report.formats import zip_bytes
from tests.saved_models.support import NEW
from tests.support import command, run_method, simulated, summary_in, write_cohort

BETAS, SHEET = simulated(n_cases=15, n_controls=15, n_cpgs=400, severity=4)
OTHER_TISSUE = (NEW + np.random.default_rng(0).normal(0, 0.08, (400, 1))).clip(0, 1)


@pytest.fixture(scope="module", params=["predict", "detect"])
def trained(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    test = write_cohort(folder, "other", OTHER_TISSUE, pd.DataFrame({"sample": NEW.columns}))
    training = write_cohort(folder, "a", BETAS, SHEET)
    assert (
        run_method(request.param, training, "--case", "case", "--assay-files", "--out", folder / "out", test=test)[0]
        == 0
    )
    return folder / "out"


def test_an_assay_makes_no_call_on_noise_and_still_needs_its_own_sites_alone(trained):
    assay = methylsift.load_model(trained / "panel_5.zip")
    noise = pd.DataFrame(np.random.default_rng(0).random(NEW.shape), NEW.index, NEW.columns)
    noise.loc[assay.sites] = NEW.loc[assay.sites]
    assert len(assay.sites) == 5
    assert assay.score(noise.T)["reason"].str.contains("far from").all()
    assert assay.score(noise.T[assay.sites])["call"].ne("cannot tell").mean() > 0.8
    assert assay.score(NEW.T)["call"].ne("cannot tell").mean() > 0.8


@pytest.mark.parametrize("name", ["model.zip", "panel_5.zip"])
def test_a_scale_that_the_values_contradict_is_refused(trained, name):
    model = methylsift.load_model(trained / name)
    betas = NEW.T[model.sites].clip(0.001, 0.999)
    tables = {"betas": betas, "percents": 100 * betas, "M-values": np.log2(betas / (1 - betas))}
    for true, table in tables.items():
        np.testing.assert_allclose(model.score(table, scale=true)["score"], model.score(betas)["score"], atol=1e-4)
        for said in tables.keys() - {true}:
            with pytest.raises(methylsift.InputError, match=f"said to be {said}"):
                model.score(table, scale=said)
    with pytest.raises(methylsift.InputError, match="no scale"):
        model.score(betas, scale="percent")


def test_another_tissue_gets_a_leading_caution_that_moves_no_score(trained, tmp_path):
    model = methylsift.load_model(trained / "model.zip")
    together = model.score(OTHER_TISSUE.T)
    assert "another tissue" in together.attrs["cautions"][0]
    assert model.score(NEW.T).attrs["cautions"] == []
    pd.testing.assert_frame_equal(model.score(OTHER_TISSUE.T[:1]), together[:1])
    said = command("score", trained / "panel_5.zip", trained.parent / "other.csv", "--out", tmp_path)[1]
    assert said.startswith("Caution: The samples of “other.csv” are unlike")
    assert any("“other” are unlike" in each for each in summary_in(trained)["cautions"])


@pytest.mark.parametrize("name", ["model.zip", "panel_5.zip"])
def test_a_copy_of_a_training_sample_is_named_though_rounded_rescaled_and_renamed(trained, name):
    table = (100 * NEW.assign(twin=BETAS["S007"])).round()
    scores = methylsift.load_model(trained / name).score(table.T)
    assert list(scores["sample"][scores["copies_training"]]) == ["twin"]
    assert scores.attrs["cautions"] == ["“twin” is a copy of a training sample, so its score proves nothing."]
    assert list(scores.columns[-2:]) == ["unlikeness", "copies_training"]


def test_a_model_holds_few_numbers_of_each_sample_and_refuses_damaged_ones(trained, file_of):
    with zipfile.ZipFile(trained / "model.zip") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    shapes = {name: np.load(io.BytesIO(content)).shape for name, content in members.items() if name.endswith("npy")}
    of_samples = {name: shape for name, shape in shapes.items() if len(SHEET) in shape}
    assert of_samples == {"profile_sketches.npy": (30, 32), "profile_radii.npy": (30,)}
    damaged = zip_bytes(members | {"profile_radii.npy": members["profile_means.npy"]})
    with pytest.raises(methylsift.InputError, match="damaged"):
        methylsift.load_model(file_of(damaged, "model.zip").path)
