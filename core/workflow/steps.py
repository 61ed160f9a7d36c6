"""Steps, their dependencies, and their results for one plan.

A result is stored under a digest of everything it depends on. A changed setting changes the digest, so
a stale result cannot be found, let alone shown.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias, TypeVar

from core import memory
from core.parallel import keep_blas_to_one_thread
from core.progress import Progress, checkpoint, unreported
from core.project.project import Plan, Project
from core.project.store import digest

Result = TypeVar("Result")
Announce: TypeAlias = Callable[[str], Progress]
"""Told the title of each stage as it starts; answers with that stage's progress callback."""


def unannounced(title: str) -> Progress:
    return unreported


@dataclass(frozen=True, eq=False)
class Step(Generic[Plan, Result]):
    name: str
    title: str
    result_type: type[Result]
    compute: Callable[["Analysis[Plan]", Progress], Result]
    inputs: Callable[["Analysis[Plan]"], object]
    """The data digests and settings that the step reads, beyond those of the steps it needs."""
    needs: tuple["Step[Plan, Any]", ...] = ()
    version: int = 1
    """Raise it when the result changes shape or value, so that saved projects compute it anew."""
    results_kept: int = 4
    """So that going back to an earlier setting costs nothing."""
    turn_off: Callable[["Analysis[Plan]"], Plan] | None = None
    """For a step that runs only when a setting asks for it: the plan as it was before that."""


@dataclass(frozen=True)
class Analysis(Generic[Plan]):
    """A project with its plan as it was at one moment, whatever another tab does next."""

    project: Project[Plan]
    plan: Plan

    @classmethod
    def of(cls, project: Project[Plan]) -> "Analysis[Plan]":
        return cls(project, project.read_plan())

    def key(self, step: Step[Plan, Any]) -> str:
        return f"{step.name}-{digest(step.version, step.inputs(self), *map(self.key, step.needs))}"

    def is_done(self, step: Step[Plan, Any]) -> bool:
        return self.project.results.has(self.key(step))

    def is_out_of_date(self, step: Step[Plan, Any]) -> bool:
        return not step.turn_off and not self.is_done(step) and bool(self.project.results.keys(step.name))

    def result(self, step: Step[Plan, Result]) -> Result:
        self.run([step])
        return self.project.results.load(self.key(step), step.result_type)

    def run(self, steps: Sequence[Step[Plan, Any]], announce: Announce = unannounced) -> None:
        checkpoint()
        keep_blas_to_one_thread()
        pending = self._pending(steps)
        for number, step in enumerate(pending, 1):
            progress = announce(f"{step.title} ({number} of {len(pending)})" if pending[1:] else step.title)
            memory.release_unused()
            results = self.project.results
            results.save(self.key(step), step.compute(self, progress))
            results.load(self.key(step), step.result_type)  # now, so that no page has to wait for it
            results.discard(results.keys(step.name)[: -step.results_kept])

    def load_finished(self, steps: Sequence[Step[Plan, Any]], progress: Progress) -> None:
        for done, step in enumerate(steps, 1):
            if self.is_done(step):
                self.result(step)
            self.load_finished(step.needs, unreported)
            progress(done / len(steps))

    def finished(self, steps: Sequence[Step[Plan, Any]]) -> dict[str, Step[Plan, Any]]:
        """By key, those of the steps, and of all that they need, whose results hold for this plan."""
        found = {self.key(step): step for step in steps if self.is_done(step)}
        for step in steps:
            found |= self.finished(step.needs)
        return found

    def _pending(self, steps: Sequence[Step[Plan, Any]]) -> list[Step[Plan, Any]]:
        """Unfinished steps, each after those that it needs."""
        ordered = [each for step in steps if not self.is_done(step) for each in (*self._pending(step.needs), step)]
        return list(dict.fromkeys(ordered))
