"""What the commands print: warnings, and the outcome of a finished job."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from gpgm_core.workspace.run import Run
    from gpgm_core.workspace.sampling import Sampling
    from gpgm_core.workspace.store import Stored
    from gpgm_core.workspace.study import Study


def show_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        click.echo(f"Warning: {warning}", err=True)


def show_outcome(finished: "Stored") -> None:
    """Print the main results of a run, a study or a sampling."""
    show = _SHOW_BY_KIND[finished.kind]
    show(finished)


def _show_run(run: "Run") -> None:
    from gpgm_core.viewing.findings import about_generation

    last = run.result()
    click.echo(
        f"{run.title} is finished: {run.outline.unit} {last.generation} "
        f"has {len(last.edges)} edges, {last.beyond_shape} beyond shape."
    )
    if last.best_fitness is not None:
        click.echo(
            f"Its best fitness is {last.best_fitness:.6g}, taking {run.outline.better} as better."
        )
    click.echo(" ".join(about_generation(run, last)))
    if last.left_out:
        click.echo(
            f"{last.left_out:.1%} of its nodes lie outside the modelled positions "
            "(see --positions)."
        )


def _show_study(study: "Study") -> None:
    click.echo(
        f"{study.title} is finished: {len(study.slots())} runs. "
        "See it with gpgm serve, or export its report."
    )


def _show_sampling(sampling: "Sampling") -> None:
    summary = sampling.summary()
    click.echo(
        f"{sampling.title} is finished. "
        f"Its best log-likelihood is {summary.best_log_likelihood:.3f}."
    )
    diagnostics = f"R-hat {summary.r_hat:.3f}, effective size {summary.effective_size:,.0f}"
    if summary.root_agreement is not None:
        diagnostics += f", root agreement {summary.root_agreement:.0%}"
    click.echo(f"{diagnostics}.")
    if summary.equation:
        click.echo(f"The best expression gives {summary.equation}.")
    show_warnings(summary.warnings)


_SHOW_BY_KIND: dict[str, Callable[[Any], None]] = {
    "run": _show_run,
    "study": _show_study,
    "sampling": _show_sampling,
}
