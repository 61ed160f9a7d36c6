"""Explore through the command, the API and its page."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

import methylsift
from core.errors import InputError
from core.explore.lookup import look_up, matching_genes
from core.pipelines.demos import build_demo
from core.pipelines.loading import set_training
from core.pipelines.plan import Plan
from core.pipelines.projects import export_project, import_project
from core.pipelines.snapshot import Snapshot
from core.project.project import Project
from core.simulation.continua import simulate_continuum
from methylsift.studies import analysis_of
from tests.pages_driver import open_page, read_every_view, text_of, widget
from tests.support import ROOT, change, command, counts_source, kept_project, summary_in, write_counts

LEVELS, TRUTH = simulate_continuum(0, 40, n_clusters=2, separation=4, n_sites=2500)
BETAS = pd.DataFrame(LEVELS.T).rename(index="S{:02d}".format, columns="cg{:08d}".format)


def test_the_map_is_the_pca_of_the_most_variable_sites():
    expected = PCA(2, svd_solver="full").fit_transform(BETAS[BETAS.var().nlargest(2000).index])
    found = methylsift.explore(BETAS).clusters[["x", "y"]].to_numpy()
    np.testing.assert_allclose(np.abs(found), np.abs(expected), atol=1e-3)


def test_clusters_that_are_batches_are_named_first():
    sheet = pd.DataFrame({"plate": np.array(["A", "B"])[TRUTH], "age": np.arange(40) + 30}, BETAS.index)
    summary = methylsift.explore(BETAS, sheet).summary
    assert summary["reason"].startswith("2 clusters stand out, but they follow batches (“plate”)")
    assert summary["go_with"] == ["plate"]


def test_clusters_from_the_command_are_never_tested_on_their_own_data(tmp_path):
    BETAS.T.to_csv(data := tmp_path / "betas.csv")
    assert command("explore", data, "--out", tmp_path / "a")[0] == 0
    assert summary_in(tmp_path / "a")["clusters"] == 2
    again = data, tmp_path / "a" / "clusters.csv", "--phenotype", "cluster", "--case", "1", "--out", tmp_path / "b"
    assert "made by clustering these same" in command("differences", *again)[2]
    assert command("differences", *again, "--clusters-made", "here")[0] == 0
    sites = pd.read_csv(tmp_path / "b" / "differences.csv")
    assert sites[["p", "q", "crude_p"]].isna().all(axis=None)
    assert sites["difference"].abs().is_monotonic_decreasing
    assert summary_in(tmp_path / "b")["verdict"] == "inconclusive"


def test_clusters_of_the_same_data_rank_cpgs_with_no_p_values(tmp_path):
    BETAS.T[:300].to_csv(data := tmp_path / "betas.csv")
    pd.DataFrame({"sample": BETAS.index, "cluster": TRUTH}).to_csv(sheet := tmp_path / "sheet.csv", index=False)
    options = "--phenotype", "cluster", "--case", "1", "--clusters-made", "here", "--keep-project"
    assert command("predict", data, sheet, *options, "--out", tmp_path / "out")[0] == 0
    cpgs = pd.read_csv(tmp_path / "out" / "cpgs.csv")
    assert cpgs[["t_p", "mwu_q", "levene_hyper_q"]].isna().all(axis=None)
    assert cpgs["difference"].notna().all()
    assert summary_in(tmp_path / "out")["significant_cpgs"] == []
    shown = read_every_view(kept_project(), "ranking")["ranking"]
    assert "ranks and no p-values" in shown
    assert "q < 0.05" not in shown


def test_clusters_of_the_same_data_get_no_test_of_their_rates_of_change(tmp_path):
    options = "--case", "case", "--clusters-made", "here", "--out", tmp_path / "out"
    code, printed, _ = command("detect", write_counts(tmp_path / "counts"), *options)
    assert code == 0
    assert "p = " not in printed
    assert summary_in(tmp_path / "out")["evidence"]["rates"] is None


def test_the_brain_tumours_classes_are_plain_on_the_map(shared):
    folder = shared / "data" / "outcomes" / "classes_brain_tumours"
    table = methylsift.explore(folder / "betas.csv.gz").clusters.merge(pd.read_csv(folder / "samples.csv"))
    assert cross_val_score(KNeighborsClassifier(3), table[["x", "y"]], table["phenotype"], cv=3).mean() > 0.9


def test_anything_can_be_looked_up():
    folder = ROOT / "sample_data" / "predict"
    genes = [folder / "simulated_probes.csv.gz", folder / "simulated_genes.bed"]
    method = analysis_of("explore", None, folder / "cancer_betas.csv.gz", genes=genes)
    probes = pd.read_csv(genes[0]).query("gene == 'SIM12'")
    cpg, chromosome, position = probes[["cpg", "chrom", "pos"]].iloc[0]
    assert matching_genes(method, "sim12")[:2] == ["SIM12", "SIM120"]
    assert set(method.measured.sites.ids(look_up(method, "sim12").rows)) == set(probes["cpg"])
    assert look_up(method, cpg.upper()).name == cpg
    assert cpg in method.measured.sites.ids(look_up(method, f"{chromosome}:{position:,}").rows)
    assert not len(look_up(method, "sim1:1-5").rows)
    with pytest.raises(InputError, match="Nothing in the data is called “BRCA”"):
        look_up(method, "BRCA")


def test_counts_with_no_outcome_reach_their_report(tmp_path):
    set_training(project := Project.create(Plan), replace(counts_source(write_counts(tmp_path / "a").parent)))
    method = Snapshot.of(project).method_of("explore")
    method.run(method.main_steps)
    assert method.examinations[0].quality.depth
    assert "Each dot is a sample at a site" in read_every_view(project, "quality", "explore")["explore"]
    assert command("export", project.folder, "--figures", "png", "--out", tmp_path / "out")[0] == 0
    assert (tmp_path / "out" / "figures" / "explore_heat_map.png").exists()


def test_a_score_becomes_a_column_that_remembers_its_origin_through_an_export(tmp_path):
    build_demo(project := Project.create(Plan), "subtypes")
    app = open_page(project, "explore", **{"explore-view": "Clocks and scores"})
    assert "“simulated_clock” reaches q < 0.05" in text_of(app)
    widget(app.button, "Add it to the sheet").click().run()
    change(project, {"phenotype": "simulated_clock", "compares": "trait"})
    (tmp_path / "a.zip").write_bytes(export_project(project))
    with (tmp_path / "a.zip").open("rb") as file:
        copy = Snapshot.of(import_project(file, "a.zip"))
    assert list(copy.study.training.scores) == ["simulated_clock"]
    assert copy.method_of("differences").verdict.caveat == "made here"
