"""The user's gene sets, which either kind of project can hold."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from core.io.gene_lists import read_gene_sets
from core.io.source import SourceFile
from core.phrases import listed, numbered
from core.project.project import Project
from core.project.store import digest
from core.project.stored import StoredFile, keep
from core.workflow.steps import Analysis


def add_gene_sets(project: Project[Any], sources: Sequence[SourceFile]) -> None:
    """Beside those that are already there."""

    def edit(plan: Any) -> Any:
        read = [(read_gene_sets(source), source) for source in sources]
        added = [keep(project.data, f"sets-{digest(sets)}", sets, [source]) for sets, source in read]
        return replace(plan, gene_sets=tuple({file.key: file for file in (*plan.gene_sets, *added)}.values()))

    project.change(edit)


def remove_gene_sets(project: Project[Any], file: StoredFile) -> None:
    project.change(lambda plan: replace(plan, gene_sets=tuple(each for each in plan.gene_sets if each != file)))


def gene_sets_of(analysis: Analysis[Any]) -> dict[str, tuple[str, ...]]:
    """Sets of one name are numbered."""
    found: dict[str, tuple[str, ...]] = {}
    for file in analysis.plan.gene_sets:
        for name, genes in analysis.project.data.load(file.key, dict[str, tuple[str, ...]]).items():
            found[numbered(name, found)] = genes
    return found


def enrichment_note(table: pd.DataFrame, gene_sets: Mapping[str, Sequence[str]]) -> str:
    """How many names matched, and what could not be tested."""
    notes = [f"{table['measured'].sum():,} of {table['listed'].sum():,} names in the gene sets match measured genes."]
    for reason, names in table[table["not_tested"] != ""].groupby("not_tested")["set"]:
        notes.append(f"{listed(names, 3)} could not be tested: {reason}.")
    unmatched = [gene for name in table["set"][table["measured"] == 0] for gene in gene_sets[name][:2]]
    if unmatched:
        notes.append(f"Names such as {listed(unmatched[:2])} must be spelt as in the annotation.")
        notes.append("Entrez and Ensembl ids are not translated.")
    return " ".join(notes)
