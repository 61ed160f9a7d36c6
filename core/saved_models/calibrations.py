"""From a model's weighted sums to what it reports: probabilities of groups, a number, or a risk."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from scipy import special

from core.arrays import Floats, Strings
from core.phrases import rounded

CANNOT_TELL = "cannot tell"
LEAST_PROBABILITY = 2 / 3
"""A call needs a group that is twice as likely as all the others together."""
UNSURE = f"no group reaches a probability of {LEAST_PROBABILITY:.0%}"
CONFOUNDED_GROUP = "in training, its likeliest group could not be told from a covariate"


@dataclass(frozen=True)
class GroupCalibration:
    """A multinomial logistic model of the sums, with the groups weighted equally."""

    groups: tuple[str, ...]
    slopes: tuple[tuple[float, ...], ...]
    """Sums × groups."""
    intercepts: tuple[float, ...]
    confounded: tuple[str, ...] = ()
    """These groups are never called."""
    kind: Literal["groups"] = "groups"

    @property
    def formula(self) -> str:
        """How to work out its outputs by hand."""
        return "The probabilities are the softmax of sums × slopes + intercepts, which model.json has."

    @property
    def meaning(self) -> str:
        """How to read its outputs."""
        return (
            f"A sample is called as its likeliest group, if that reaches {LEAST_PROBABILITY:.0%}. The probabilities "
            "take the groups as equally common, and a sample of any other kind must still be shared among them."
        )

    def outputs(self, sums: Floats) -> Floats:
        """Samples × each group's probability."""
        return np.asarray(special.softmax(sums @ np.array(self.slopes) + self.intercepts, axis=1))

    def table(self, outputs: Floats) -> pd.DataFrame:
        """The likeliest group, whose probability is the score, with the call and every probability."""
        best = outputs.max(axis=1)
        likeliest = np.where(np.isnan(best), "", np.array(self.groups)[np.nan_to_num(outputs).argmax(axis=1)])
        reason = np.select(
            [~(best >= LEAST_PROBABILITY), np.isin(likeliest, self.confounded)], [UNSURE, CONFOUNDED_GROUP], ""
        )
        table = pd.DataFrame(
            {"score": best, "call": np.where(reason == "", likeliest, CANNOT_TELL), "likeliest": likeliest}
        )
        return table.join(pd.DataFrame(outputs, columns=[f"probability_{each}" for each in self.groups])).assign(
            reason=reason
        )


@dataclass(frozen=True)
class NumberCalibration:
    """A straight line from the sum to the number, with the reach of its 95% prediction interval."""

    slope: float
    intercept: float
    margin: float
    kind: Literal["number"] = "number"

    @property
    def formula(self) -> str:
        """How to work out its outputs by hand."""
        return f"The prediction is {self.intercept:.6g} + {self.slope:.6g} × the sum."

    @property
    def meaning(self) -> str:
        """How to read its outputs."""
        return (
            f"For 95% of people like those in training, the true value lies within {rounded(self.margin)} of the "
            "prediction."
        )

    def outputs(self, sums: Floats) -> Floats:
        """Samples × the prediction and its limits."""
        return np.asarray(self.intercept + self.slope * sums + np.array([0, -self.margin, self.margin]))

    def table(self, outputs: Floats) -> pd.DataFrame:
        """The prediction with its interval. The score is the same number, and is never withheld."""
        table = pd.DataFrame({"score": outputs[:, 0], "call": ""})
        return table.join(pd.DataFrame(outputs, columns=["predicted", "low", "high"])).assign(reason="")


@dataclass(frozen=True)
class RiskCalibration:
    """Cox's model of the sum. The score is the sum in SDs from the training median, and high risk lies above 0."""

    median: float
    sd: float
    log_hazard_ratio: float
    """For a unit of the score."""
    times: tuple[float, ...]
    hazards: tuple[float, ...]
    """The cumulative hazard by those times, at a score of 0."""
    horizon: float
    """The time for which survival is given."""
    kind: Literal["risk"] = "risk"

    @property
    def formula(self) -> str:
        """How to work out its outputs by hand."""
        hazard = np.interp(self.horizon, self.times, self.hazards)
        return (
            f"The score is (the sum − {self.median:.6g}) / {self.sd:.6g}, and survival is exp(−{hazard:.6g} × "
            f"exp({self.log_hazard_ratio:.6g} × the score))."
        )

    @property
    def meaning(self) -> str:
        """How to read its outputs."""
        return (
            "High risk is a score above 0, the training median. Survival is the probability of no event by the time "
            f"{self.horizon:g}."
        )

    def outputs(self, sums: Floats) -> Floats:
        """Samples × the score, and then the cumulative hazard by each of `times`."""
        scores = (sums - self.median) / self.sd
        return np.hstack([scores, np.exp(self.log_hazard_ratio * scores) * self.hazards])

    def table(self, outputs: Floats) -> pd.DataFrame:
        """The score, its risk group, and the probability of no event by the horizon."""
        scores = outputs[:, 0]
        weights = [np.interp(self.horizon, self.times, each) for each in np.eye(len(self.times))]
        groups = np.select([scores > 0, scores <= 0], ["high", "low"], "")
        survival = {"survival": np.exp(-outputs[:, 1:] @ weights), "survival_time": self.horizon}
        return pd.DataFrame(
            {"score": scores, "call": np.strings.add(groups, " risk"), "risk_group": groups, **survival, "reason": ""}
        )


OutcomeCalibration: TypeAlias = GroupCalibration | NumberCalibration | RiskCalibration


def withheld(table: pd.DataFrame, reasons: Strings | str) -> pd.DataFrame:
    """A calibration's table in which each row that has a reason keeps only its score, and gets “cannot tell”."""
    reasons = np.broadcast_to(reasons, len(table))
    is_withheld = reasons != ""
    claims = table.filter(regex=r"^(likeliest|probability_|predicted$|low$|high$|risk_group$|survival$)")
    return table.assign(**{name: claims[name].mask(is_withheld) for name in claims.columns}).assign(
        call=table["call"].mask(is_withheld, CANNOT_TELL),
        reason=np.where(is_withheld, reasons, table["reason"]),
    )
