"""A deep run breeds all its generations before it learns any, and says so meanwhile."""

from dash import html

from callbacks.components import progress
from gpgm_core.jobs.queue import Queue

from .support import flags, new_run

DEEP = {"population": 20, "generations": 2, "max_depth": 8, "positions": 7}


def words_of(status):
    parts = progress(status).children
    return [part.children for part in parts if isinstance(part, html.Span) and part.children]


def test_the_row_counts_the_generations_that_are_bred(workspace):
    run = new_run(workspace, "deep", **DEEP)
    queue = Queue(workspace)
    rows = {}

    def note(bred):
        rows[bred] = words_of(queue.status(run))

    queue.execute(run, 1, lambda _: None, report_bred=note)
    state, count = rows[2]
    assert state == "running"
    assert count.startswith("2 of 3 generations bred")
    assert words_of(queue.status(run)) == ["finished", "3 of 3 generations"]


def test_the_bar_says_breeding_only_until_the_learning_starts(cli):
    printed = cli("run", "--name=deep", "--workers=1", *flags(DEEP))
    bars = [line for line in printed.splitlines() if "/3" in line]
    assert bars[0].startswith("deep (breeding)")
    assert bars[-1].startswith("deep: 100%")
    shallow = cli("run", "--name=shallow", "--workers=1", *flags(DEEP | {"max_depth": 2}))
    assert "(breeding)" not in shallow
