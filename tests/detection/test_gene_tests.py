"""Whether cases have more DMPs in a gene."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from core.adjustment.terms import Terms
from core.annotation.genes import GeneModels
from core.detection.gene_tests import PRIOR_DF, compare_counts, compare_genes
from core.differences.site_tests import compare_sites, compared_individuals
from core.errors import InputError
from core.io.source import SourceFile
from core.pipelines.gene_files import add_gene_sets, set_genes
from core.simulation.counts import Simulation, simulate_study, simulated_genes
from core.simulation.studies import SimulatedRun
from tests.pages_driver import read_every_view
from tests.support import command, detect_project, detecting, finished


def test_gene_test_is_a_g_test_when_counts_are_no_more_than_poisson():
    dmps, covered = np.tile([[1.0], [1], [1], [1]], 10), np.full((4, 10), 100.0)
    dmps[:, 0] = [9, 9, 2, 2]
    g = stats.power_divergence([18, 4], lambda_="log-likelihood").statistic
    assert compare_counts(dmps, covered, np.arange(4) < 2).loc[0, "p"] == pytest.approx(
        stats.t.sf(np.sqrt(g), PRIOR_DF + 2), rel=1e-6
    )


def called_and_true(**design):
    study = simulate_study(Simulation(n_sites=16_000, n_reference=3, **design))
    run, bed = SimulatedRun.of(study.counts, study.sheet), simulated_genes(study.counts.sites)
    genes = pd.DataFrame({"name": bed[3], "chrom": bed[0], "start": bed[1] + 1, "end": bed[2], "strand": "+"})
    tests = compare_sites(run.reads, Terms(compared_individuals(run.roles, with_references=True)))
    found = compare_genes(run.reads, run.roles, run.potential, run.cutoff, GeneModels(genes, pd.DataFrame()), tests)
    table, rows = found.table, found.rows
    return set(table.index[table["q"] < 0.05]), set(np.flatnonzero(rows.count(np.flatnonzero(study.shifts))))


def test_null_studies_give_no_more_genes_than_the_false_discovery_rate_allows():
    designs = [{}, {"noise_spread": 0.5}, {"case_depth_ratio": 2}, {"case_depth_ratio": 0.5}]
    assert (
        sum(bool(called_and_true(changed_share=0, seed=seed, **design)[0]) for design in designs for seed in range(5))
        <= 1
    )


def test_planted_genes_are_found():
    called, true = called_and_true()
    assert len(called & true) >= 0.85 * len(true)
    assert len(called - true) <= 0.05 * len(called) + 1


def test_aml_genes_by_command_and_by_page(shared, tmp_path, file_of):
    folder, bed = shared / "data" / "counts" / "aml_nbm", shared / "data" / "annotation" / "hg18_refseq_chr21.bed"
    code, printed, _ = command("detect", folder / "samples.csv", "--case", "AML", "--genes", bed, "--out", tmp_path)
    genes, dmps = pd.read_csv(tmp_path / "genes.csv"), pd.read_csv(tmp_path / "dmps.csv").dropna()
    assert (code, "inside genes" in printed) == (0, True)
    best = genes.iloc[0]
    assert best["case_dmps"] == (dmps["gene"].str.contains(best["gene"]) & dmps["sample"].str.startswith("AML")).sum()
    np.testing.assert_allclose(genes["q"], stats.false_discovery_control(genes["p"]))

    project = detect_project(folder, "AML")
    set_genes(project, "detect", SourceFile.at(bed))
    add_gene_sets(project, [file_of("\n".join(genes["gene"][:5]), "top.txt")])
    method = detecting(finished(project))
    assert f"more DMPs in “AML” at q < 0.05, of {len(genes)} tested" in read_every_view(project, "regions")["regions"]
    locus = method.locus(best["gene"].lower())
    assert (
        locus.signal.query("is_dmp and @best.start <= pos <= @best.end").shape[0]
        == best["case_dmps"] + best["control_dmps"]
    )
    assert len(locus.exons)
    with pytest.raises(InputError, match="neither a known gene nor an interval"):
        method.locus("nonsense")
