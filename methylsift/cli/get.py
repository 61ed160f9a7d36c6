"""`methylsift get`: downloading annotation."""

from collections.abc import Sequence

import click

from core.io.arrays import packages
from methylsift.cli.run import progress_bars


def run_get(typed: Sequence[str]) -> None:
    """Download each named annotation, and print where it is and what to cite."""
    for name in list(map(packages.package_name, typed)):
        for score, each in packages.SCORES.items() if name == "scores" else ():
            click.echo(f"{score}: {each['title']} ({each['paper']}), for {each['tissue']}. Terms: {each['terms']}.")
        with progress_bars() as announce:
            packages.get(name, announce)
        package = packages.PACKAGES[name]
        folder = next(iter(packages.files_of(name).values())).path.parent
        click.echo(f"{name}, the annotation of {package.title}, is in {folder}. Please cite {package.credit}.")
