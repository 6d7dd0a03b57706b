"""Computing a job at the command line, in a way that the dashboard can see and cancel."""

import sys
from typing import TYPE_CHECKING

import click

from gpgm_core.errors import GpgmError

if TYPE_CHECKING:
    from gpgm_core.jobs.queue import Job
    from gpgm_core.workspace.store import Workspace


def finish(
    workspace: "Workspace", job: "Job", workers: int | None, scheduler: str | None = None
) -> None:
    from tqdm import tqdm

    from gpgm_core.jobs.queue import Queue
    from gpgm_core.workspace.sampling import Sampling
    from gpgm_core.workspace.study import Study

    (done, total), title = job.progress(), f"{type(job).__name__} {job.name!r}"
    stopped = f"Finished {job.progress_unit} are kept: repeat the command to resume."
    quiet = not sys.stderr.isatty()  # a log gets a line now and then, not a bar that redraws
    try:
        with tqdm(
            desc=job.name,
            total=total,
            initial=done,
            unit=f" {job.progress_unit}",
            leave=quiet,
            smoothing=0,
            mininterval=10 if quiet else 0.1,
        ) as bar:
            Queue(workspace).execute(job, workers, lambda done: bar.update(done - bar.n), scheduler)
    except KeyboardInterrupt:
        click.echo(f"Stopped. {stopped}", err=True)
        raise click.exceptions.Exit(130) from None
    except FileNotFoundError:
        if job.folder.exists():
            raise
        raise GpgmError(f"{title} was deleted while it was being computed.") from None
    if not (job := job.now()).is_finished():
        raise GpgmError(
            f"{title} was cancelled in the dashboard, or waits for a recording. {stopped}"
        )
    if isinstance(job, Sampling):
        found = job.summary()
        roots = (
            f", root agreement {found.root_agreement:.0%}"
            if found.root_agreement is not None
            else ""
        )
        click.echo(
            f"{title} is finished. Its best log-likelihood is {found.best_log_likelihood:.3f}."
        )
        click.echo(f"R-hat {found.r_hat:.3f}, effective size {found.effective_size:,.0f}{roots}.")
        if found.equation:
            click.echo(f"The best expression gives {found.equation}.")
        for warning in found.warnings:
            click.echo(f"Warning: {warning}", err=True)
        return
    if isinstance(job, Study):
        click.echo(
            f"{title} is finished: {len(job.slots())} runs. See it with gpgm serve, or export its report."
        )
        return
    last = job.result()
    title += " is finished"
    click.echo(
        f"{title}: {job.outline.unit} {last.generation} has {len(last.edges)} edges, {last.beyond_shape} beyond shape."
    )
    if last.best_fitness is not None:
        better = "higher" if job.outline.higher_is_better else "lower"
        click.echo(f"Its best fitness is {last.best_fitness:.6g}, taking {better} as better.")
    if last.left_out:
        click.echo(
            f"{last.left_out:.1%} of its nodes lie outside the modelled positions (see --positions)."
        )
