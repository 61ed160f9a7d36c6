"""Genes behind the CpGs (Tables 4 and 5 of Wilhelm 2014), and the CpGs that the chosen models share."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd

from core.arrays import largest_first
from core.differences.enrichment import enrichment
from core.errors import InputError
from core.io.gene_lists import read_probe_genes
from core.io.source import SourceFile
from core.msspca.cpg_tests import Direction, Test
from core.msspca.orders import rank_lists
from core.msspca.ranking import Ranking
from core.phrases import listed
from core.project.project import Project
from core.project.store import digest
from core.project.stored import keep
from core.workflow.predict import steps
from core.workflow.predict.plan import PredictPlan, load_cohort
from core.workflow.predict.steps import PredictAnalysis, Selection
from core.workflow.steps import Announce, unannounced

TOP_CPGS = 1000
CPGS_IN_HEAT_MAP = 40


def set_probe_genes(project: Project[PredictPlan], source: SourceFile, announce: Announce = unannounced) -> None:
    def edit(plan: PredictPlan) -> PredictPlan:
        pairs = read_probe_genes(source, announce(f"Reading {source.name}"))
        cpgs = load_cohort(project.data, plan.cohorts[0]).matrix.cpgs
        if not pairs["cpg"].isin(cpgs).any():
            raise InputError(
                f"It gives a gene for none of the matrix's CpGs, such as {listed(cpgs[:2])}.",
                "Load the manifest of the array that was used.",
                file=source.name,
            )
        key = f"genes-{digest(pairs.to_numpy(str))}"
        return replace(plan, probe_genes=keep(project.data, key, pairs, [source]))

    project.change(edit)


def cpg_table(analysis: PredictAnalysis) -> pd.DataFrame:
    """With a column of genes, once they are known."""
    table, file = analysis.result(steps.RANKING).table, analysis.plan.probe_genes
    return table.assign(gene=_gene_names(analysis.project, file.key, analysis.key(steps.RANKING))) if file else table


@lru_cache(maxsize=2)
def _gene_names(project: Project[PredictPlan], genes_key: str, ranking_key: str) -> "pd.Series[str]":
    pairs = project.data.load(genes_key, pd.DataFrame)
    names = (pairs["gene"] + ";").groupby(pairs["cpg"]).sum().str.removesuffix(";")
    return project.results.load(ranking_key, Ranking).table["cpg"].map(names).fillna("")


def top_cpgs(analysis: PredictAnalysis) -> dict[tuple[Test, Direction], list[str]]:
    """The first 1,000 of each list, or its first tenth if that is fewer."""
    ranking = analysis.result(steps.RANKING)
    count, cpgs = min(TOP_CPGS, len(ranking.table) // 10), ranking.table["cpg"].to_numpy()
    return {name: list(cpgs[largest_first(-ranks, count)]) for name, ranks in rank_lists(ranking.evidence).items()}


def gene_enrichment(
    analysis: PredictAnalysis, cpgs: Collection[str], gene_sets: Mapping[str, Collection[str]]
) -> pd.DataFrame:
    assert analysis.plan.probe_genes
    pairs = analysis.project.data.load(analysis.plan.probe_genes.key, pd.DataFrame)
    measured = pairs[pairs["cpg"].isin(analysis.result(steps.RANKING).table["cpg"])]
    return enrichment(set(measured["gene"][measured["cpg"].isin(cpgs)]), measured["gene"].value_counts(), gene_sets)


def shared_cpgs(analysis: PredictAnalysis, selections: Collection[Selection]) -> pd.DataFrame:
    """Each CpG that a chosen model uses, with the share of those models that do; most shared first."""
    chosen = [rows for selection in selections for rows in selection.chosen_cpgs]
    rows, counts = np.unique(np.concatenate(chosen), return_counts=True)
    cpgs = steps.study_of(analysis).training.cpgs[rows]
    known = cpg_table(analysis).filter(["cpg", "gene", "difference", "t_p"])
    used = pd.DataFrame({"cpg": cpgs, "row": rows, "share_of_models": counts / len(chosen)})
    table = used.merge(known[known["cpg"].isin(cpgs)])
    return table.sort_values(["share_of_models", "t_p"], ascending=[False, True], ignore_index=True)
