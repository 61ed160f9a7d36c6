"""Who is who, judged by the values as well as by the sheet."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd

from core.arrays import Floats, evenly_spaced
from core.errors import InputError
from core.io.counts.reader import SampleCounts
from core.io.matrices.reader import Matrix
from core.phrases import quoted
from core.project.store import Store
from core.saved_models.new_samples import levels_by_id
from core.study.checks import check_betas
from core.study.columns import label_key
from core.study.conversion import site_ids
from core.study.counts import align
from core.study.likeness import CPGS_COMPARED, find_copies, join_replicates
from core.study.measurements import Filters, filter_reads
from core.study.roles import Roles, check_comparable
from core.study.window import Window
from core.workflow.detect.plan import DetectPlan
from core.workflow.steps import Analysis


def roles_of(analysis: Analysis[DetectPlan]) -> Roles:
    """The sheet's roles, with apparent replicates made one person. Refuses copies and values that are not betas."""
    roles = analysis.plan.roles
    files = {each.sample: each.file for each in analysis.plan.samples}
    subject = analysis.plan.settings.design.subject
    people = _people(
        analysis.project.data,
        tuple((sample, files[sample].key) for sample in roles.samples),
        tuple(roles.people.tolist()),
        tuple(label_key(cell) not in ("", "-") for cell in roles.sheet.get(subject, [""] * len(roles.people))),
        files[roles.samples[0]].name,
    )
    if len(set(people)) == len(set(roles.people)):
        return roles
    check_comparable(roles := replace(roles, people=people), "")
    return roles


@lru_cache(maxsize=16)
def _people(
    data: Store, keys: tuple[tuple[str, str], ...], named: tuple[int, ...], is_named: tuple[bool, ...], file: str
) -> np.ndarray:
    samples = [sample for sample, _ in keys]
    levels = _some_levels(data, dict(keys), file)
    for first, second in np.argwhere(np.triu(find_copies(levels), 1)):
        if named[first] != named[second]:
            raise InputError(
                f"{quoted(samples[first])} and {quoted(samples[second])} have the same values: one sample under two "
                "names. Testing on it would flatter the model.",
                "Remove one of them, or give both the same subject.",
            )
    return join_replicates(levels, np.array(named), np.array(is_named))


def _some_levels(data: Store, keys: dict[str, str], file: str) -> Floats:
    first = next(iter(keys.values()))
    if first.startswith("matrix"):
        matrix = data.load(first, Matrix)
        columns = pd.Index(matrix.samples).get_indexer(pd.Index(keys))
        values = Window(matrix.values, np.arange(len(matrix.cpgs)), columns)
        check_betas(values, matrix.cpgs, list(keys), file)
        return values[evenly_spaced(len(values), CPGS_COMPARED)]
    counts = data.open_each(keys, SampleCounts)
    sites = max((each.sites for each in counts.values()), key=len)
    ids = site_ids(sites, evenly_spaced(len(sites), CPGS_COMPARED))
    filters = Filters(top_depth_share=0)
    return np.hstack([levels_by_id(filter_reads(align({"": each}, "all"), filters), ids) for each in counts.values()])
