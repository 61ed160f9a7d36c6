"""Telling the user which of their choices a change has undone."""

from typing import Any

from core.phrases import joined, listed

RESET = {
    "shortlist_accuracy": "the shortlist threshold",
    "covariates": "the covariates to compare with",
    "permutations": "the permutation test",
    "split_by": "the column that divides cohorts",
    "cutoff": "the cutoff set by hand",
}


def dropped_choices(old: Any, new: Any) -> list[str]:
    if _basis(old) == _basis(new):
        return []
    before, after = old.settings, new.settings
    gone = [title for name, title in RESET.items() if getattr(before, name, None) and not getattr(after, name)]
    if before.look != after.look:
        gone.append("your names for the groups in figures")
    if labels := sorted(_mapped(before.design) - _mapped(after.design)):
        gone.append(f"the meaning of the test labels {listed(labels)}")
    if hasattr(old, "cohorts") and (samples := sorted(set(before.design.excluded) - set(after.design.excluded))):
        gone.append(f"the exclusion of {listed(samples)}, no longer in any cohort")
    return [f"With that change, these choices no longer apply, and were cleared: {joined(gone)}."] if gone else []


def _basis(plan: Any) -> object:
    design = plan.settings.design
    data = getattr(plan, "cohorts", None) or getattr(plan, "samples", None)
    return data, design.phenotype, design.case, getattr(design, "controls", ()), getattr(plan.settings, "divergence", 0)


def _mapped(design: Any) -> set[str]:
    return {*getattr(design, "test_cases", ()), *getattr(design, "test_controls", ())}
