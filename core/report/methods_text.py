"""The methods, written from the settings that were used, in paragraphs that can go into a manuscript."""

import math

from core import VERSION
from core.annotation import site_genes
from core.annotation.features import TILE
from core.detection.method import SignalDetection
from core.detection.validation import detection_folds
from core.differences import regions
from core.differences.hazards import hazard_test
from core.differences.method import DifferentialMethylation
from core.differences.models import CHECKED_BELOW, FEWEST_PER_GROUP
from core.differences.site_testing import SiteTesting
from core.figures.detection import MEASURE_NAMES
from core.io.arrays.layout import DETECTION_P
from core.io.arrays.packages import TISSUES
from core.method import Method
from core.metrics.held_out_roc import CROSS_VALIDATED
from core.metrics.people import CROSS_VALIDATED_VARIANCE
from core.msspca.final import NEAR_BEST
from core.msspca.grid import SHORTLIST_SHARE
from core.msspca.method import MsSpca
from core.msspca.selection import MODELS_COMBINED
from core.msspca.settings import INNER_FOLDS, OUTER_FOLDS
from core.msspca.validation import ENOUGH_RIVALS
from core.outcomes.survival import EVENTS_PER_TERM
from core.phrases import counted, joined
from core.preprocessing.preparation import MAD_FLOOR_QUANTILE, MOST_MISSING, Z_LIMIT
from core.report import check_notes
from core.saved_models.signature import CASE_LIKE_ABOVE, SIGNATURE_SITES
from core.scoring import ScoringMethod
from core.study.fingerprints import ONE_PERSON
from core.study.measurements import Filters

CUTOFF_NAMES = {"youden": "Youden's index", "posterior": "a classifier's posterior", "mixture": "a gamma mixture"}
INTERVAL_NAMES = {
    "DeLong": "the method of DeLong et al. (1988)",
    "Newcombe": "the method of Newcombe (2006)",
    CROSS_VALIDATED: "the method of Newcombe (2006), widened for cross-validation as the test below is",
    "bootstrap of people": "a bootstrap of people",
}
POOL_NAMES = {"jackmean": "jackknife mean"}
Paragraphs = dict[str, str]
"""By heading. Analyses that share a heading have the same text under it."""


def of_differences(method: DifferentialMethylation) -> Paragraphs:
    """The paragraphs on the data and the tests of sites, by heading."""
    further = paragraph(*_further_tests(method))
    return preparation(method) | _site_tests(method) | ({"Further tests of sites": further} if further else {})


def of_prediction(method: MsSpca) -> Paragraphs:
    """The paragraphs on the data, MS-SPCA's model and its validation, by heading."""
    return preparation(method) | {
        "Prediction model": paragraph(*_model_selection(method), *_final_score(method)),
        "Validation of the prediction model": paragraph(*_validation(method)),
    }


def of_detection(method: SignalDetection) -> Paragraphs:
    """The paragraphs on the data, the tests of sites, the DMPs and the scores, by heading."""
    own = {"Signal detection": paragraph(*_dmps(method)), "Scoring people by their DMPs": paragraph(*_people(method))}
    return preparation(method) | _site_tests(method) | {heading: text for heading, text in own.items() if text}


def preparation(method: Method) -> Paragraphs:
    """The paragraph on the data, which every analysis has."""
    training = method.study.training
    mix = training.cell_mix
    people = counted(len(set(training.people)), "person", "people")
    sites = counted(len(method.examinations[0].measurements), "site" if method.study.has_reads else "CpG")
    text = paragraph(
        f"The data held {sites} in {counted(len(training.people), 'sample')} from {people}. We used Methylsift "
        f"{VERSION} with the random seed {method.settings.seed}.",
        training.loaded.scan
        and "IDAT files were normalised one sample at a time by the steps of sesame (Zhou et al. 2018): the colour of "
        "type I probes was inferred, dye bias was corrected by matching quantiles, and background by noob (Triche et "
        "al. 2013).",
        training.loaded.scan
        and training.loaded.reading.mask_undetected
        and f"Values with a pOOBAH detection p above {DETECTION_P} were masked.",
        method.study.has_reads and _filters(method.settings.filters),
        _annotation(method),
        check_notes.masks_note(method.study),
        len(training.snps.columns)
        and f"Samples whose SNP probes agreed above {ONE_PERSON} counted as one person (Heiss and Just 2018).",
        mix
        and mix.fits
        and f"Cell fractions were estimated for {mix.tissue} by non-negative least squares (Houseman et al. 2012).",
    )
    return {"Data": text}


def _annotation(method: Method) -> str:
    """Only the table of cell types that was used is cited."""
    mix = method.study.training.cell_mix
    unused = {tissue for tissue in TISSUES if not (mix and mix.fits and mix.tissue == tissue)}
    return check_notes.annotation_note(tuple(name for name in method.settings.annotation or () if name not in unused))


def _filters(filters: Filters) -> str:
    context = "" if filters.context == "all" else f", and to lie in the {filters.context} context where that was stated"
    strands = "The two strands of a CpG were pooled." if filters.pool_strands else "Strands were not pooled."
    return (
        f"A site's methylation level was its share of methylated reads. It had to have at least "
        f"{counted(filters.min_depth, 'read')} in a sample{context}, and each sample's deepest "
        f"{100 * filters.top_depth_share:g}% of sites were dropped. {strands}"
    )


def _site_tests(method: SiteTesting) -> Paragraphs:
    if not method.can_be_judged:
        return {}
    text = paragraph(
        f"Any replicates of a person were merged, and each site was tested by {_site_model(method)}.",
        method.study.training.outcome.method_note,
        method.terms.repeated_measures is not None
        and "If the repeated measures lacked sphericity over all sites, the degrees of freedom were corrected "
        "(Greenhouse and Geisser 1959).",
        f"That gave a p-value to {method.site_summary.n_tested:,} of the {len(method.measured):,} sites."
        + (_why_untested(method) if _some_untested(method) else ""),
        method.study.training.is_reference.any()
        and f"Reference samples {'were left out' if method.sets_references_aside else 'counted as controls'}.",
        adjustment(method, "The model"),
        f"The false discovery rate (q) was controlled at {100 * method.thresholds.q:g}% (Benjamini and Hochberg 1995).",
        method.thresholds.min_difference and f"Sites and regions counted as significant with {method.significance}.",
        method.regions.n_tested
        and f"To find regions, sites within {regions.LARGEST_GAP} bases were clustered, and people's means over "
        f"windows of up to {regions.SIZES[-1]} sites were tested with the same covariates. Each cluster's windows were "
        "combined by the Cauchy method (Liu and Xie 2020) before correction over clusters (Lun and Smyth 2014), which "
        "were weighted by their overall level with cross-fitted weights (Ignatiadis and Huber 2021).",
        method.genes.annotation
        and f"Promoters reached from {site_genes.UPSTREAM:,} bases before a gene's start to {site_genes.DOWNSTREAM} "
        "after it.",
        method.site_genes
        and method.genes.sets
        and "Gene sets were tested by Fisher's noncentral hypergeometric test, adjusting for each gene's number of "
        "sites.",
        (permutations := method.site_verdict.adjusted.n_relabellings)
        and f"The evidence over all sites was compared with that in {counted(permutations, 'permutation')} of the "
        "people's labels.",
    )
    return {"Differential methylation": text}


def _site_model(method: SiteTesting) -> str:
    scale = "M-values" if method.measured.are_betas else "the transformed values"
    if hazard_test(method.measured, method.terms):
        return (
            f"a proportional hazards model (Cox 1972) of {scale} with Efron's ties, taking the larger of the Wald and "
            "likelihood ratio p-values"
        )
    if not method.study.has_reads:
        return f"a linear model of {scale} with empirical Bayes moderated variances (Smyth 2004)"
    return (
        "a quasi-binomial logistic model, weighting each person by depth and by their own overdispersion, with "
        f"dispersions moderated after Smyth (2004); p-values under {CHECKED_BELOW} were recomputed by a "
        "beta-binomial likelihood ratio test, averaged over the site's unknown overdispersion"
    )


def _further_tests(method: DifferentialMethylation) -> list[object]:
    kinds = set(method.features["kind"])
    return [
        method.without_hidden
        and "The hidden factors were principal components of the residuals, which stood out from noise (Johnstone "
        "2001), and whose association with the phenotype was estimated by robust regression over the sites (Wang et "
        "al. 2017; McKennan and Nicolae 2019). We give the result without them too.",
        method.contrasts
        and method.study.training.outcome.contrasts
        and "Contrasts of groups came from the same fit; the rest are the unweighted mean of the other groups' means.",
        method.contrasts
        and method.study.training.outcome.sub_outcomes()
        and "Single visits and groups were each fitted alone.",
        method.contrasts and "The false discovery rate was controlled within each contrast.",
        kinds
        and "For each feature, people's means over its sites were tested as the windows of regions are, and the false "
        "discovery rate was controlled within each kind of feature.",
        "tile" in kinds and f"Tiles were of {TILE:,} bases.",
        any(not each.why_not for each in method.replication)
        and "Each replication cohort was analysed alone, with its own covariates. "
        + (
            "Cohorts were pooled by weighting each one's z by its inverse standard error."
            if method.has_direction
            else "The cohorts' p-values were combined by Fisher's method."
        ),
    ]


def _some_untested(method: SiteTesting) -> bool:
    return 0 < method.site_summary.n_tested < len(method.measured)


def _why_untested(method: SiteTesting) -> str:
    if hazard_test(method.measured, method.terms):
        return f" The others lacked values from {EVENTS_PER_TERM} people with the event, or hardly varied."
    return f" The others lacked values from {FEWEST_PER_GROUP} people in each group."


def adjustment(method: Method, subject: str) -> str:
    """A sentence on what a test was adjusted for."""
    terms = method.terms
    allowed = [*method.adjusted_for, *(["the pairing of each person's samples"] if terms.n_blocks else [])]
    return f"{subject} was adjusted for {joined(allowed)}." if allowed else f"{subject} had no covariates."


def _model_selection(method: MsSpca) -> list[object]:
    settings = method.settings
    table = method.models
    n_shortlisted = int(table["shortlisted"].sum())
    frozen = {method.selection_of(number).frozen for number in range(len(method.cohorts))}
    shortlist = f"the best {SHORTLIST_SHARE:.0%}, with all ties"
    if settings.shortlist_accuracy is not None:
        shortlist = f"those reaching {settings.shortlist_accuracy:g}, or else the best"
    folds = "leave-one-person-out" if method.grid.leaves_one_out else f"{method.grid.n_folds}-fold"
    age = ", and correlation with age" if table["w_age"].any() else ""
    return [
        "We built a score by model-selection supervised principal component analysis (MS-SPCA; Wilhelm 2014, BMC "
        "Bioinformatics 15:193).",
        f"CpGs that were constant or missing in over {MOST_MISSING:.0%} of training samples were dropped, and other "
        f"gaps filled with the training mean. That left {len(method.ranking.table):,} CpGs.",
        settings.sva
        and "Surrogate variables (Leek and Storey 2008) were estimated within each training fold, and removed from "
        "other samples without their labels (Parker et al. 2014).",
        "Each CpG was scaled by its median and median absolute deviation (MAD). Unlike in the original method, these "
        f"were the training samples', the MAD was floored at its {MAD_FLOOR_QUANTILE:.0%} quantile, and values were "
        f"kept within ±{Z_LIMIT:g}.",
        f"CpGs were ordered by weighted ranks in tests of the mean (t or Mann–Whitney), tests of the variance "
        f"(Bartlett or Levene){age}. Each model was the first principal component of an order's leading CpGs.",
        f"We compared {len(table):,} models, on a grid reconstructed from the publication, by balanced accuracy in "
        f"{folds} cross-validation, and shortlisted {n_shortlisted:,} ({shortlist}).",
        False in frozen
        and f"Wilhelm's selected score is the mean of the {counted(min(MODELS_COMBINED, n_shortlisted), 'model')} "
        "that best fitted the unlabelled cohort: by the share of variance on that cohort's first component (Eval1), "
        "minus that component's distance from the trained one (EV1dist), both standardised.",
        settings.scale_each_cohort and False in frozen and "For that score, each cohort was scaled by itself.",
        True in frozen
        and (
            "The selected score was the mean of the whole shortlist."
            if settings.frozen
            else "In small cohorts, the selected score was the mean of the whole shortlist."
        ),
    ]


def _final_score(method: MsSpca) -> list[object]:
    settings = method.settings
    blend = method.final.blend
    aim = "a probability of 0.5"
    if settings.calls_by != "probability":
        aim = f"a {settings.calls_by} of {settings.calls_share:.0%} on those scores"
    return [
        f"The final score, which we report, blends the mean of the whole shortlist ({1 - blend.ridge_share:.0%}) with "
        f"a ridge regression on the {counted(blend.ridge_cpgs, 'CpG')} with the largest t ({blend.ridge_share:.0%}; "
        f"penalty {blend.penalty:.3g}). Inner cross-validation set the blend, and chose the heaviest penalty within "
        f"{NEAR_BEST:g} standard errors of the best result.",
        "Scores were calibrated to probabilities by Platt scaling of the held-out training scores. The cutoff was set "
        f"for {aim}, at a score of {method.model.card.cutoff:.3g}."
        if method.verdict.is_signal
        else "No probabilities were given and no calls made, as the score was not shown to work.",
    ]


def _validation(method: MsSpca) -> list[object]:
    permutations = method.settings.permutations
    covariates = joined(list(method.covariates))
    return [
        f"Performance in the training cohort was estimated by nested cross-validation ({OUTER_FOLDS} outer and up to "
        f"{INNER_FOLDS} inner folds), with each person's samples kept together and every step redone in each fold.",
        *_accuracy(method),
        method.verdict.is_signal and "Calibration was assessed by its slope and intercept, and by the Brier score.",
        "As comparators, Wilhelm's selected score, plain supervised principal components, EVORA (a count of outlying "
        "CpGs), nearest shrunken centroids and an elastic net were run on the same folds.",
        covariates and f"So was a ridge logistic regression on {covariates}, with and without the score.",
        "Small assays took the CpGs with the largest moderated t in each fold, weighted by diagonal discriminant "
        "analysis.",
        permutations
        and f"The whole procedure was redone with up to {counted(permutations, 'permutation')} of the people's labels, "
        f"stopping once {ENOUGH_RIVALS} matched the true labels (Besag and Clifford 1991).",
    ]


def _accuracy(method: ScoringMethod) -> list[object]:
    n_tests = len(method.study.tests)
    used = {each.performance.roc.interval_method for each in method.predictions if each.performance}
    intervals = [INTERVAL_NAMES[name] for name in sorted(used)]
    return [
        n_tests and f"The finished model was applied unchanged to {counted(n_tests, 'independent test cohort')}.",
        intervals
        and "We give the area under the receiver operating characteristic curve (AUC), with 95% intervals by "
        f"{' or '.join(intervals)}.",
        any(each.makes_calls for each in method.predictions) and "Sensitivity and specificity have exact intervals.",
        any(map(method.has_no_signal, range(len(method.predictions))))
        and "Where no signal was found, intervals were extended as needed to include chance.",
        (held_out := method.predictions[0].performance)
        and held_out.n_unscored
        and f"Of {held_out.n_labelled:,} people, {held_out.n_unscored:,} had too few sites to be scored, and do not "
        "count in the AUC.",
        "The score's association with the phenotype was tested by its one-sided partial correlation, counting people, "
        f"with the null variance multiplied by {CROSS_VALIDATED_VARIANCE} for cross-validation.",
        adjustment(method, "That test"),
    ]


def _dmps(method: SignalDetection) -> list[object]:
    settings = method.settings
    chosen = settings.divergence
    n_references = int(method.study.training.is_reference.sum())
    has_reads = method.study.has_reads
    pool = counted(n_references, "reference sample") if n_references else "the other people's controls"
    how = "hand"
    if settings.cutoff is None:
        how = CUTOFF_NAMES[settings.cutoff_method if method.cutoffs[settings.cutoff_method] else "youden"]
    by_hand = f", or by hand for {counted(len(settings.families), 'sample')}" if settings.families else ""
    classifies = len(method.classification.indicators) > 0
    departures = {
        "controls served as the reference": not n_references,
        "the minimum depth also applied to the reference": has_reads,
        "all curves were fitted by ordinary least squares": True,
        "log P was left out when classifying sites": classifies and not settings.sites.use_log_p,
    }
    return [
        "Each person's differentially methylated positions (DMPs) were found by signal detection (Sanchez et al. "
        "2019, Int J Mol Sci 20:5343).",
        f"Each sample's {chosen.levels if has_reads else 'unweighted'} levels were compared with the "
        f"{POOL_NAMES.get(chosen.pooling, chosen.pooling)} of {pool} by the {MEASURE_NAMES[chosen.measure]}.",
        has_reads
        and settings.filters.min_methylated
        and f"A site needed {counted(settings.filters.min_methylated, 'methylated read')}.",
        "Parametric curves were fitted to each sample's empirical distribution of divergences, and one was chosen by "
        f"Akaike's information criterion{by_hand}. Where its tail fitted poorly, the empirical distribution was used.",
        f"Potential DMPs lay beyond the {1 - chosen.alpha:g} quantile, with a change in level of over "
        f"{method.potential.tv_cut:.3g}.",
        f"DMPs also reached a cutoff of {method.cutoff:.3g}, set by {how}."
        if method.cutoff < math.inf
        else "No case had any.",
        method.can_be_judged
        and method.rates
        and method.rates.libraries_alike
        and "The groups' rates of large changes were compared, as further evidence.",
        has_reads
        and method.gene_tests
        and "Genes were tested for an excess of DMPs by a one-sided quasi-Poisson model, with the false discovery rate "
        "controlled over all tested genes.",
        f"Unlike in the original method, {joined([text for text, applies in departures.items() if applies])}.",
    ]


def _people(method: SignalDetection) -> list[object]:
    if not method.validation.scores["score"].count():
        return []
    n_folds = len(detection_folds(method.study.training, method.settings.seed))
    return [
        f"A signature was made of the up to {SIGNATURE_SITES} sites whose changes recurred most in cases and least in "
        "controls. A person's score is the projection of their levels there on the line from the controls' mean (0) "
        "to the cases' mean (1).",
        f"The cutoff for a call was fixed at {CASE_LIKE_ABOVE}; scores were not calibrated to probabilities.",
        f"Each person was scored with every step redone without them, in {n_folds} folds.",
        *_accuracy(method),
        method.covariates_auc is not None and "The covariates alone served as comparators.",
        method.assays and f"Small assays took the strongest {method.assay_unit}s of each fold's signature.",
    ]


def paragraph(*sentences: object) -> str:
    """The sentences as one text. One that does not apply is given as whatever false value says so."""
    return " ".join(sentence for sentence in sentences if sentence and isinstance(sentence, str))
