"""The choices of a predictor of several groups, a number or survival."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from core.study.design import StudySettings


@dataclass(frozen=True)
class RidgeSettings(StudySettings):
    """The settings of the ridge."""

    horizon: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    """The time for which survival is predicted. None takes the median time of the events."""
