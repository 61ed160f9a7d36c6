"""The settings of the site classifiers, which two pages use."""

from dataclasses import replace

from core.figures.detection import CLASSIFIER_NAMES
from core.workflow.detect.steps import DetectAnalysis
from pages.widgets.settings import Form, expert_settings, save_settings


def classifier_settings(analysis: DetectAnalysis) -> None:
    with expert_settings():
        form, rest = Form(analysis.plan.settings.sites), Form(analysis.plan.settings)
        form.choice("classifier", "Classifier of sites", "On divergence, |TV| and position.", CLASSIFIER_NAMES)
        form.number(
            "components",
            "Most principal components",
            "With all of them kept, PCA changes no classifier.",
            min_value=1,
            max_value=4,
        )
        rest.number("seed", "Random seed", "For splits, folds and relabellings.", min_value=0)
        form.tick(
            "use_log_p",
            "Add log P, which reveals whose site it is",
            "Sanchez et al. use it. Together with the divergence it identifies the sample, and so gives high accuracy "
            "even when the groups do not differ.",
        )
    save_settings(analysis, replace(rest.value, sites=form.value))
