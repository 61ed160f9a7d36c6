"""Wording that both methods use."""

from collections.abc import Mapping, Sequence

import pandas as pd

from core.arrays import Integers
from core.evaluation.roc import Roc
from core.phrases import counted, listed, quoted
from core.quality.samples import Imbalance
from core.study.samples import Samples


def auc_with_interval(roc: Roc) -> str:
    if roc.low == roc.high and roc.auc in (0, 1):
        return f"{roc.auc:.2f} (no interval can be estimated when the groups do not overlap)"
    return f"{roc.auc:.2f} (95% interval {roc.low:.2f} to {roc.high:.2f})"


def imbalance_warning(imbalance: Imbalance) -> str:
    column = quoted(imbalance.column)
    if not imbalance.is_batch:
        return (
            f"Cases and controls differ in {column} (p = {imbalance.p:.1g}). If it affects methylation, a "
            "model may learn it in place of the phenotype."
        )
    return (
        f"{column} is confounded with the phenotype: {imbalance.n_one_group} of its {imbalance.n_levels} "
        "levels hold one group only. A model may learn the batch in place of the biology, and "
        "cross-validation cannot tell the two apart. Only a separately processed cohort can."
    )


def batch_caveat(imbalances: Sequence[Imbalance]) -> list[str]:
    batches = [imbalance.column for imbalance in imbalances if imbalance.is_batch]
    caveat = f"But the phenotype is confounded with {listed(batches)} here, so the separation may be technical."
    return [caveat] if batches else []


def left_out_notes(reason_of: Mapping[str, str]) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for sample, reason in reason_of.items():
        by_reason.setdefault(reason, []).append(sample)
    return [
        f"{counted(len(samples), 'sample')} left out, {reason}: {listed(samples, 20)}."
        for reason, samples in by_reason.items()
    ]


def replicate_notes(samples: Samples, named_people: Integers) -> list[str]:
    joined_up = pd.Series(named_people).groupby(samples.people).transform("nunique") > 1
    note = (
        f"{listed(samples.sheet.index[joined_up], 12)} look like replicates: each is far closer to another sample "
        "than people are to each other. Such samples are held out together, and count as one person."
    )
    return [note] if joined_up.any() else []
