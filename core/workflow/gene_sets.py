"""The user's gene sets, which either kind of project can hold."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from core.data.gene_lists import read_gene_sets
from core.data.source import SourceFile
from core.workflow.project import Project
from core.workflow.steps import Analysis
from core.workflow.store import digest
from core.workflow.stored import keep


def set_gene_sets(project: Project[Any], sources: Sequence[SourceFile]) -> None:
    def edit(plan: Any) -> Any:
        read = [(read_gene_sets(source), source) for source in sources]
        return replace(
            plan, gene_sets=tuple(keep(project.data, f"sets-{digest(sets)}", sets, [source]) for sets, source in read)
        )

    project.change(edit)


def gene_sets_of(analysis: Analysis[Any]) -> dict[str, tuple[str, ...]]:
    files = (analysis.project.data.load(file.key, dict[str, tuple[str, ...]]) for file in analysis.plan.gene_sets)
    return {name: genes for sets in files for name, genes in sets.items()}
