"""What Explore shows, in plain words, and its result files."""

import numpy as np
import pandas as pd

from core.explore import clusters, components
from core.explore.method import Exploration
from core.metrics.qvalues import SIGNIFICANT_Q
from core.phrases import counted, joined, listed, quoted
from core.report import study_notes
from core.report.methods_text import Paragraphs, preparation
from core.report.participants import SAMPLE_FILES, sample_tables

FILE_NAMES = ("clusters.csv", "cluster_columns.csv", *SAMPLE_FILES)
STRONG = 0.5
"""Above this strength, the clusters mostly are that column."""
STABLE = 0.8
TECHNICAL = {"batch": "batches", "date": "batches", "sex": "the sexes"}


def headline(method: Exploration) -> str:
    """How many clusters stand out and, first, whether they are batches or sexes."""
    found = method.clusters
    if found.silhouettes.empty:
        return f"Clusters need {2 * clusters.PEOPLE_PER_CLUSTER} people, so none were looked for."
    if found.number == 1:
        return "No clusters stand out" + (
            "." if found.p > clusters.LEVEL else ": the samples form an uneven continuum."
        )
    if len(technical := _technical(method)):
        role, column = technical.iloc[0][["role", "column"]]
        return f"{found.number} clusters stand out, but they follow {TECHNICAL[role]} ({quoted(column)})."
    related = _related(method)["column"]
    return f"{found.number} clusters stand out" + (
        f", and go most with {listed(related[:1])}." if len(related) else "."
    )


def is_technical(method: Exploration) -> bool:
    """Whether the clusters are mostly batches or sexes."""
    return not _technical(method).empty


def _related(method: Exploration) -> pd.DataFrame:
    """A column that was made from the same data goes with the clusters anyway."""
    table = method.cluster_columns
    return table[(table["q"] < SIGNIFICANT_Q) & ~table["column"].isin(dict(method.study.design.made_columns))]


def _technical(method: Exploration) -> pd.DataFrame:
    related = _related(method)
    return related[related["role"].isin(TECHNICAL) & (related["strength"] > STRONG)]


def clusters_note(method: Exploration) -> str:
    """How distinct and how stable the clusters are, or why none are claimed."""
    found = method.clusters
    if found.silhouettes.empty:
        return ""
    if found.number == 1:
        if found.p > clusters.LEVEL:
            return f"Data with no clusters can be split as well (p = {found.p:.2g}). Faint or small ones can be missed."
        return "No clear gap parts the samples, as when cell mix or tumour purity varies. Groups may still differ."
    table = found.silhouettes
    best = table.iloc[int(np.argmax(table["silhouette"] - table["null"]))]
    sizes = joined([f"{size:,}" for size in np.bincount(found.labels)[1:]])
    stable = (found.stability[found.is_tested] >= STABLE).mean()
    notes = [
        f"The clusters hold {sizes} samples. Their silhouette is {best['silhouette']:.2f}, where data with no "
        f"clusters give {best['null']:.2f} (p = {found.p:.2g}). Under resampling, {stable:.0%} of the people keep "
        "their place."
    ]
    if (is_outlier := found.labels == clusters.OUTLIER).any():
        notes.append(f"In no cluster: {listed(method.study.training.sheet.index[is_outlier], 8)}.")
    return " ".join(notes)


def columns_note(method: Exploration) -> str:
    """The columns that go with the clusters. Empty where there are no clusters, or no columns."""
    if method.cluster_columns.empty:
        return ""
    if (related := _related(method)).empty:
        return "No column of the sheet goes with the clusters."
    named = [f"{quoted(name)} ({strength:.2f})" for name, strength in related[["column", "strength"]][:6].to_numpy()]
    return f"The clusters go with {joined(named)}, where a strength of 1 means wholly."


def findings(method: Exploration) -> list[str]:
    """The results as paragraphs, the headline first."""
    return list(filter(None, [headline(method), clusters_note(method), columns_note(method)]))


def methods(method: Exploration) -> Paragraphs:
    """The paragraphs on the data and the clusters, by heading."""
    text = (
        f"We took the {counted(len(method.variable_sites.rows), 'most variable site')}, and their first "
        f"{len(method.components.shares)} principal components. "
        + ("The map is their t-SNE (van der Maaten and Hinton 2008). " if method.uses_tsne else "")
        + f"One sample of each person was clustered by Ward's method, into 2 to {clusters.MOST_CLUSTERS} clusters. We "
        f"chose the number whose mean silhouette was furthest above that of {clusters.N_NULLS} Gaussian data sets with "
        "the same variances (after John et al. 2020). Clusters were claimed only if that held with the search allowed "
        f"for, and a split of the tree passed the dip test (Hartigan and Hartigan 1985; each p ≤ {clusters.LEVEL}). "
        "Groups of under "
        f"{clusters.FEWEST_IN_CLUSTER} were set aside as outliers. Sites needed values in "
        f"{components.LEAST_KNOWN:.0%} of the samples, where enough had that."
    )
    return preparation(method) | {"Clusters": text}


def result_tables(method: Exploration) -> dict[str, pd.DataFrame]:
    """The tables, by the stem of each file."""
    return {"clusters": method.sample_table(), "cluster_columns": method.cluster_columns} | sample_tables(method)


def summary(method: Exploration) -> dict[str, object]:
    """The contents of summary.json."""
    found, cohort = method.clusters, method.study.training
    return {
        "clusters": found.number,
        "reason": f"{headline(method)} {clusters_note(method)}".strip(),
        "p": found.p,
        "valley_p": found.valley_p,
        "go_with": list(_related(method)["column"]),
        "map": "tsne" if method.uses_tsne else "components",
        "samples": len(cohort.people),
        "people": len(set(cohort.people)),
        "left_out": cohort.left_out,
        "cautions": [*study_notes.quality_cautions(method.examinations[0]), *method.study.notes],
        "column_types": {name: each.type for name, each in cohort.columns.items()},
    }
