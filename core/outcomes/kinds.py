"""The kinds of outcome, by the names that settings give them."""

from core.outcomes.change import Change
from core.outcomes.outcome import Outcome, OutcomeName
from core.outcomes.several_groups import SeveralGroups
from core.outcomes.survival import Survival
from core.outcomes.trait import Trait
from core.outcomes.two_groups import TwoGroups
from core.outcomes.unlabelled import Unlabelled

KINDS: dict[OutcomeName, type[Outcome]] = {
    kind.name: kind for kind in (TwoGroups, SeveralGroups, Trait, Survival, Change, Unlabelled)
}
