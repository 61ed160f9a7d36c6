"""Choices that stop making sense when the data or the groups change: clearing them, and saying so."""

from dataclasses import replace

from core.phrases import joined, listed
from core.pipelines.plan import Plan, Settings, StudyProject
from core.pipelines.snapshot import load_cohort
from core.sheet import columns
from core.study.design import exclusion_names, with_test_labels_following, without_old_answers

FOR_THESE_DATA = {
    "shortlist_accuracy": "the shortlist threshold",
    "covariates": "the covariates to compare with",
    "permutations": "the permutation test",
    "split_by": "the column that divides cohorts",
    "cutoff": "the cutoff set by hand",
    "min_difference": "the least difference",
    "horizon": "the time for which survival is predicted",
    "colour_by": "the colours of the map",
    "strips": "the strips of the heat map",
    "tv_cut": "the least change in level",
    "families": "the fits chosen by hand",
}
"""The settings that do not carry over to another training cohort."""


def without_outdated(old: Settings, new: Settings) -> Settings:
    """The new settings, less the choices that were made for other groups or on another scale."""
    new = replace(new, design=without_old_answers(old.design, new.design))
    if new.design.compares != old.design.compares and new.min_difference == old.min_difference:
        new = replace(new, min_difference=0.0)  # it was in another unit
    if new.design.contrast != old.design.contrast:
        design = with_test_labels_following(old.design, new.design)
        return replace(new, design=design, cutoff=None, horizon=None, look=new.look.unnamed())
    return replace(new, cutoff=None) if new.divergence != old.divergence else new


def without_absent(project: StudyProject, old: Plan, new: Plan) -> Plan:
    """The new plan, less the choices about samples and labels that have left: later ones may have their names."""
    before, after = ([load_cohort(project.data, files).sheet for files in plan.cohorts] for plan in (old, new))
    design = new.settings.design
    excluded: list[str] = []
    chosen = []
    for number, sheet in enumerate(after):
        # A cohort is where it was, unless one before it has been removed.
        was = old.cohorts.index(new.cohorts[number]) if new.cohorts[number] in old.cohorts else number
        if was < len(before):
            samples = before[was].index[exclusion_names(before, was).isin(design.excluded)]
            excluded += list(exclusion_names(after, number)[sheet.index.isin(samples)])
        chosen.append(design.chosen_column(was))
    labels = {columns.label_key(cell) for sheet in after[1:] for cell in sheet.to_numpy().ravel()}
    families = {sample: family for sample, family in new.settings.families.items() if sample in after[0].index}
    return new.with_settings(families=families).with_design(
        excluded=tuple(sorted(excluded)),
        test_cases=tuple(label for label in design.test_cases if columns.label_key(label) in labels),
        test_controls=tuple(label for label in design.test_controls if columns.label_key(label) in labels),
        test_phenotypes=tuple(chosen[1:]) if any(chosen) else (),
    )


def dropped_choices(old: Plan, new: Plan) -> list[str]:
    """A notice of what a change has cleared, if anything."""
    before = old.settings
    after = new.settings
    is_new_data = [each.data_files for each in old.cohorts] != [each.data_files for each in new.cohorts]
    if not is_new_data and (before.design.contrast, before.divergence) == (after.design.contrast, after.divergence):
        return []
    gone = [title for name, title in FOR_THESE_DATA.items() if getattr(before, name) and not getattr(after, name)]
    if before.look != after.look:
        gone.append("your names for the groups in figures")
    mapped_before, mapped_after = ({*each.design.test_cases, *each.design.test_controls} for each in (before, after))
    if labels := sorted(mapped_before - mapped_after):
        gone.append(f"the meaning of the test labels {listed(labels)}")
    if len(after.design.excluded) < len(before.design.excluded):
        samples = sorted(set(before.design.excluded) - set(after.design.excluded))
        gone.append(f"the exclusion of {listed(samples)}, no longer in the project")
    return [f"With that change, these choices no longer apply, and were cleared: {joined(gone)}."] if gone else []
