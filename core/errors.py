"""The failures that we expect, worded for the user."""


class MethylsiftError(Exception):
    """Says where the trouble is, what caused it and what to do about it."""

    def __init__(self, cause: str, remedy: str, *, file: str = "", line: int | None = None) -> None:
        place = f"{file}, line {line}" if line else file
        super().__init__(f"{place}: {cause} {remedy}" if place else f"{cause} {remedy}")

    def __reduce__(self) -> tuple[object, ...]:
        """So that it can come back from a cluster's worker, already worded."""
        return type(self).__new__, (type(self), *self.args)


class InputError(MethylsiftError):
    """A file or a setting cannot be used as it is."""


class ProjectError(MethylsiftError):
    """A project folder cannot be read or written."""


class ClusterError(MethylsiftError):
    """The user's Dask cluster cannot do the work."""
