"""A prediction's figures and story, for the report and the Figures page."""

from functools import partial

import numpy as np

from core.evaluation import calibration
from core.figures import checks as check_figures
from core.figures import models, performance, quality, ranking
from core.figures.cohorts import cohort_table_figure
from core.figures.style import coloured_groups
from core.io.names import cohort_name
from core.msspca.comparison import COMPARATORS
from core.msspca.grid import shown_threshold
from core.msspca.selection import MODELS_COMBINED
from core.msspca.validation import INNER_FOLDS
from core.phrases import counted, quoted
from core.preprocessing.preparation import MOST_MISSING
from core.project.stored import StoredFile
from core.report.story import Makers, Story, about
from core.workflow.claims import imbalance_warning
from core.workflow.predict import biology, checks, claims, cohorts, comparison, results, steps
from core.workflow.predict.plan import PredictPlan, load_cohort
from core.workflow.predict.steps import PredictAnalysis

FIGURE_NAMES = (
    r"(train|test\d+|fold\d+)_(roc|scores|confusion|methods_roc|methods_differences|calibration|precision_recall|"
    r"decision|permutations|selection|make_up|auc_by_rank)|quality_(components|densities|missing|covariates)|"
    r"cpgs_(volcano|p_values|shared|best|best_by_age)|grid_(accuracy|weights|threshold)|cohorts_auc"
)


def figures(analysis: PredictAnalysis) -> Makers:
    """By file name. Those of optional analyses are there once they have been run."""
    found: Makers = {}
    for number in range(len(analysis.plan.cohorts)):
        found |= _performance_figures(analysis, number)
    return found | _quality_figures(analysis) | _cpg_figures(analysis) | _model_figures(analysis)


def _performance_figures(analysis: PredictAnalysis, number: int) -> Makers:
    study, outcome = steps.study_of(analysis), analysis.result(steps.OUTCOMES)[number]
    found: Makers = {"scores": partial(performance.scores_figure, outcome.scores, study.groups, 0, "Risk score")}
    if measured := outcome.performance:
        cohort, rivals = study.cohorts[number], analysis.result(comparison.RIVALS)[number]
        is_case = cohort.is_case[cohort.is_labelled]
        probabilities = checks.probabilities(analysis, number)[cohort.is_labelled]
        precision = calibration.precision_recall(outcome.scores["score"].to_numpy()[cohort.is_labelled], is_case)
        average = calibration.average_precision(precision)
        reliability = calibration.calibration_curve(probabilities, is_case, cohort.people[cohort.is_labelled])
        curves = {"MS-SPCA": measured.roc} | {COMPARATORS[name]: rival.roc for name, rival in rivals.items()}
        found = {
            "roc": partial(performance.roc_figure, measured.roc),
            **found,
            "confusion": partial(performance.confusion_figure, measured.confusion, study.groups),
            "methods_roc": partial(check_figures.overlaid_roc_figure, curves),
            "methods_differences": partial(check_figures.differences_figure, comparison.differences_table(rivals)),
            "calibration": partial(check_figures.calibration_figure, reliability),
            "precision_recall": partial(check_figures.precision_recall_figure, precision, is_case.mean(), average),
            "decision": partial(check_figures.decision_figure, calibration.net_benefit(probabilities, is_case)),
        }
        if not number and analysis.plan.settings.permutations and analysis.is_done(checks.PERMUTATIONS):
            shuffled = analysis.result(checks.PERMUTATIONS)
            found["permutations"] = partial(check_figures.permutation_figure, shuffled, measured.roc.auc)
    return about(outcome.id, f"{outcome.name}, {'test cohort' if number else 'nested cross-validation'}", found)


def _quality_figures(analysis: PredictAnalysis) -> Makers:
    study, checked = steps.study_of(analysis), analysis.result(steps.QUALITY)[0]
    cohort, components, flagged = study.training, checked.components, (checked.samples["concern"] != "").to_numpy()
    groups = coloured_groups(study.groups, cohort.is_case, cohort.is_control)
    found: Makers = {
        "components": partial(quality.components_figure, components, cohort.sheet, groups, flagged),
        "densities": partial(quality.density_figure, checked.bin_centres, checked.densities, groups, "Methylation"),
        "missing": partial(quality.per_sample_figure, 100 * checked.samples["missing"], groups, "Missing values (%)"),
    }
    if len(checked.associations):
        found["covariates"] = partial(quality.associations_figure, checked.associations, components.variance_shares)
    return about("quality", cohort.name, found)


def _cpg_figures(analysis: PredictAnalysis) -> Makers:
    study, table = steps.study_of(analysis), analysis.result(steps.RANKING).table
    cohort, selections = study.training, analysis.result(steps.selection_step(analysis.plan)).selections
    best = int(np.searchsorted(cohort.cpgs, table["cpg"].iloc[int(table["t_p"].argmin())]))
    found: Makers = {
        "volcano": partial(ranking.volcano_figure, table, "t", study.groups),
        "p_values": partial(ranking.p_value_figure, table["t_p"].to_numpy(), ranking.TEST_NAMES["t"]),
        "shared": lambda: ranking.cpg_heat_map(
            cohort, study.groups, biology.shared_cpgs(analysis, selections).head(biology.CPGS_IN_HEAT_MAP)
        ),
        "best": partial(ranking.cpg_by_group_figure, cohort, study.groups, best),
    }
    if not np.isnan(cohort.ages).all():
        found["best_by_age"] = partial(ranking.cpg_by_age_figure, cohort, study.groups, best)
    return about("cpgs", cohort.name, found)


def _model_figures(analysis: PredictAnalysis) -> Makers:
    grid, selections = results.models_table(analysis), analysis.result(steps.selection_step(analysis.plan)).selections
    threshold = shown_threshold(grid["cv_accuracy"].to_numpy(), analysis.plan.settings.shortlist_accuracy)
    found: Makers = {
        "grid_accuracy": partial(models.grid_figure, grid),
        "grid_weights": partial(models.triangle_figure, grid),
        "grid_threshold": partial(models.threshold_figure, grid, threshold),
    }
    for selection in selections if analysis.plan.cohorts[1:] else selections[:1]:
        if selection.n_samples < 3:  # too few to rank the models on
            continue
        own: Makers = {
            "selection": partial(models.selection_figure, selection.models, selection.frozen),
            "make_up": partial(models.make_up_figure, selection.models),
        }
        if selection.models["auc"].notna().any():
            own["auc_by_rank"] = partial(models.auc_by_rank_figure, selection.models, selection.frozen)
        found |= about(selection.id, selection.name, own)
    if analysis.is_done(cohorts.COHORTS) and (compared := analysis.result(cohorts.COHORTS)).pairings:
        found["cohorts_auc"] = partial(cohort_table_figure, cohorts.auc_table(compared), compared.names)
    return found


def story(analysis: PredictAnalysis) -> Story:
    study, plan, ranked = steps.study_of(analysis), analysis.plan, analysis.result(steps.RANKING)
    verdict, flow, concerns = [], [], []
    found = analysis.result(steps.QUALITY), analysis.result(steps.OUTCOMES), analysis.result(comparison.RIVALS)
    for files, cohort, checked, outcome, rivals in zip(plan.cohorts, study.cohorts, *found, strict=True):
        loaded, where = load_cohort(analysis.project.data, files), f"{outcome.id}, {quoted(cohort.name)}:"
        notes = (
            claims.claim(outcome, checked, study.groups),
            claims.score_kind(outcome.selection, plan.settings.frozen),
            comparison.rivals_note(rivals),
        )
        verdict.append(" ".join(filter(None, notes)))
        used = (
            f"{len(cohort.samples):,} of {counted(len(loaded.matrix.samples), 'sample')} used: "
            f"{counted(int(cohort.is_case.sum()), 'case')} and {counted(int(cohort.is_control.sum()), 'control')}."
        )
        flow.append(" ".join([where, used, *claims.sample_notes(loaded, cohort), *loaded.matrix.notes]))
        concerns.append(" ".join([where, *map(imbalance_warning, checked.imbalances), claims.outlier_note(checked)]))
    if plan.settings.permutations:
        verdict.append(checks.permutation_note(analysis))
    design = plan.settings.design
    flow += [
        f"Phenotype column: {quoted(design.phenotype)}. Age column: {design.age or 'none'}. Subject column: "
        f"{design.subject or 'none'}.",
        claims.cpg_note(study, ranked),
    ]
    words = _file_names(plan)
    command = ["predict", *words[0], *(word for pair in words[1:] for word in ("--test", *pair))]
    if [cohort_name(matrix) for matrix, _ in words] != (names := [each.name for each in plan.cohorts]):
        command += [word for name in names for word in ("--cohort-name", name)]
    command += ["--genes", plan.probe_genes.name] if plan.probe_genes else []
    inputs = [plan.probe_genes, *(file for each in plan.cohorts for file in (each.matrix, each.sheet))]
    return Story(
        "MS-SPCA",
        verdict,
        flow,
        concerns,
        _methods(analysis),
        [original for file in inputs if file for original in file.originals],
        command + ["--compare-cohorts"] * analysis.is_done(cohorts.COHORTS),
    )


def _file_names(plan: PredictPlan) -> list[list[str]]:
    """Each cohort's matrix and sheet; in a folder named after the cohort where they would otherwise be confused."""
    names = [file.name for each in plan.cohorts for file in (each.matrix, each.sheet) if file]

    def place(file: StoredFile | None, folder: str) -> str:
        if file is None:
            return "none"
        return (
            f"{folder}/" if file.originals[1:] else f"{folder}/{file.name}" if names.count(file.name) > 1 else file.name
        )

    folders = ["train", *(f"test{number}" for number in range(1, len(plan.cohorts)))]
    return [[place(each.matrix, at), place(each.sheet, at)] for each, at in zip(plan.cohorts, folders, strict=True)]


def _methods(analysis: PredictAnalysis) -> str:
    settings, grid, table = analysis.plan.settings, analysis.result(steps.GRID), results.models_table(analysis)
    n_combined = min(MODELS_COMBINED, int(table["shortlisted"].sum()))
    n_outer = len(analysis.result(steps.FOLD_GRIDS))
    kinds = {outcome.selection.frozen for outcome in analysis.result(steps.OUTCOMES)}
    sva = (
        "Surrogate variables (Leek and Storey 2008) were removed; unlike in the paper, they were estimated within "
        "each training fold and applied to other samples without labels (Parker et al. 2014)."
    )
    own_scale = "For the selected score, each cohort was instead scaled by itself, as in the paper."
    threshold = settings.shortlist_accuracy
    shortlist = (
        "the best tenth, with all ties" if threshold is None else f"those reaching {threshold:g}, or else the best"
    )
    folds = "leave-one-person-out" if grid.leaves_one_out else f"{grid.n_folds}-fold"
    sentences = [
        "We used model-selection supervised PCA (Wilhelm 2014, BMC Bioinformatics 15:193) in Methylsift.",
        f"CpGs that were constant or missing in over {MOST_MISSING:.0%} of training samples were dropped, and other "
        "gaps filled with the training mean.",
        sva * settings.sva,
        "Values were COPA-scaled by the median and MAD. Departing from the paper, these were the training samples', "
        "the MAD was floored at its 5% quantile, and the result was clipped to ±5.",
        own_scale * (settings.scale_each_cohort and False in kinds),
        "CpGs were ordered by weighted ranks of t or Mann–Whitney, Bartlett or Levene"
        f"{' and age-correlation' * bool(table['w_age'].any())} tests.",
        f"The {len(table):,} models, whose grid is our reconstruction, were compared by balanced accuracy in {folds} "
        f"cross-validation, and {table['shortlisted'].sum():,} were shortlisted ({shortlist}).",
        f"The selected score is the mean of the {counted(n_combined, 'model')} ranked first by Eval1 − EV1dist on the "
        "unlabelled cohort." * (False in kinds),
        "The frozen score is the mean of the whole shortlist." * (True in kinds),
        f"In a further departure, the training cohort was assessed by nested cross-validation ({n_outer} outer "
        f"and up to {INNER_FOLDS} inner folds, each person's samples together).",
        f"The whole procedure was redone with {settings.permutations} shuffles of people's labels."
        * bool(settings.permutations),
        "AUC intervals follow DeLong et al. (1988), or a bootstrap of people where they repeat; q-values follow "
        "Storey and Tibshirani (2003).",
        f"The random seed was {settings.seed}.",
    ]
    return " ".join(filter(None, sentences))
