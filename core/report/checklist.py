"""What TRIPOD+AI (Collins et al. 2024) and STARD (Bossuyt et al. 2015) ask for, in our words, and who must give it."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from core.scoring import Predictor

ITEMS = Path(__file__).with_name("checklist.csv")
OF_OTHER_OUTCOMES = {
    "The flow of samples": "Samples and quality",
    "the flow of samples": "scores.csv",
    "Sensitivity and specificity are given apart": "Any groups weigh equally",
    "Calls against truth": "The confusion matrix",
}
WHO = {"report": "in the report", "both": "partly in the report", "author": "you must write it"}


def checklist_table(method: Predictor, indicators: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The checklist's items, each with who gives it and where.

    An item that this run cannot give falls to the author.
    """
    items = pd.read_csv(ITEMS, dtype=str, keep_default_na=False).set_index("topic")
    given = {name for table in indicators for name in table["indicator"]}
    lacking = {
        "Calibration": not any(name.startswith(("Brier", "Calibration", "Observed")) for name in given)
        and "This score gives no probability",
        "Calls against the truth": not given & {"Sensitivity", "Accuracy"} and "No calls were made",
        "Accuracy with its intervals": not given and "Too few people could be scored",
        "The whole model, so that others can use it": not method.model and "No model could be made",
    }
    for topic, reason in lacking.items():
        if reason:
            items.loc[topic, ["who", "where"]] = ["author", reason]
    if not method.groups.case:
        for old, new in OF_OTHER_OUTCOMES.items():
            items["where"] = items["where"].str.replace(old, new)
    return items.assign(who=items["who"].map(WHO)).reset_index()
