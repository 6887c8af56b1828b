"""The command."""

from pathlib import Path
from typing import Annotated

import typer

from benchmarks.harness import cache_folder
from benchmarks.papers.metamodels.claims import markdown
from benchmarks.papers.metamodels.design import DIMENSIONS, FUNCTIONS, LOCAL_DIMENSIONS
from benchmarks.papers.metamodels.figures import draw
from benchmarks.papers.metamodels.study import cases, conduct


def main(
    repeats: Annotated[int, typer.Option(min=2, help="Runs of each function and size; the paper has 31.")] = 3,
    levels: Annotated[int, typer.Option(min=1, help="Values of each SVR setting; RBF gets 3 times as many.")] = 3,
    quick: Annotated[bool, typer.Option("--quick", help="One function at two sizes: a check of the code.")] = False,
    figures: Annotated[Path | None, typer.Option(help="The folder to draw in; by default beside the runs.")] = None,
    workers: Annotated[int | None, typer.Option(min=1, help="Processes; by default one a core.")] = None,
) -> None:
    """Make the missing measurements, print each of the paper's claims beside ours, and draw its figures."""
    if quick:
        study = conduct(cases(["ackley"], (2, 20), 2), cases(["ackley"], LOCAL_DIMENSIONS, 1), 1, workers)
    else:
        names = list(FUNCTIONS)
        study = conduct(cases(names, DIMENSIONS, repeats), cases(names, LOCAL_DIMENSIONS, repeats), levels, workers)
    typer.echo(markdown(study))
    draw(study, folder := figures or cache_folder())
    typer.echo(f"The figures are in {folder}", err=True)


if __name__ == "__main__":
    typer.run(main)
