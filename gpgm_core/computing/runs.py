"""Computing a lone run.

This process breeds. It hands each generation to a helper process or, when they all have enough to
do, learns it itself. What is learned depends on the run's recipe and programs alone, so it does
not matter which.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Executor, Future
from contextlib import suppress

from gpgm_core.computing.processes import process_pool
from gpgm_core.computing.steps import Breed, Findings, Learn, learning_left, must_settle, steps_of
from gpgm_core.networks.learn import learn_network
from gpgm_core.networks.limits import room_for
from gpgm_core.workspace.run import Run

_BACKLOG = 4  # generations handed to each helper, so that it has work while this process is busy


def compute_run(
    run: Run, workers: int, report_bred: Callable[[int], object] = lambda _: None
) -> Generator[tuple[int, int], None, None]:
    """Store what is missing. After each step, yield the generations finished and their total.

    Args:
        report_bred: Takes the count of generations bred, if all are bred before any is learned.
    """
    run = run.now()
    bred = run.bred()
    total = len(run.generations)
    if must_settle(run):
        done = 0
        left = total
    else:
        done = len(run.finished())
        left = len(learning_left(run))
    room = room_for(run.analyser.learning, len(run.prototype))
    helpers = min(workers, room, left) - 1

    breeding = _Breeding()
    learning = _Learning(helpers, left)
    try:
        with process_pool(helpers) as pool:
            for _ in range(helpers):
                pool.submit(_load_kernels)
            for step in steps_of(run):
                if isinstance(step, Breed):
                    breeding.perform(step)
                    if bred is not None:
                        bred += 1
                        report_bred(bred)
                else:
                    learning.start(step, pool)
                done += learning.store_finished()
                yield done, total
            while learning.in_hand:
                done += learning.store_next()
                yield done, total
    finally:
        with suppress(Exception):  # keep what is in hand, up to the first that failed or never ran
            learning.store_finished()

    if run.now().is_finished():
        run.drop_provisional()


def _load_kernels() -> None:
    learn_network({0: [0], 1: [0]}, threads=1)


class _Breeding:
    """Keeps GP going from one generation to the next, which is quicker than starting it again."""

    def __init__(self) -> None:
        self._upcoming: int | None = None
        self._generations: Iterator[bytes] = iter(())

    def perform(self, step: Breed) -> None:
        if step.generation != self._upcoming:
            self._generations = step.breeder().generations()
        step.store([next(self._generations)])
        self._upcoming = step.generation + 1


class _Learning:
    """The generations that are being learned, here or by helpers. They are stored in order."""

    def __init__(self, helpers: int, count: int) -> None:
        self.in_hand: deque[tuple[Learn, Future[Findings]]] = deque()
        self._helpers = helpers
        self._count = count
        self._started = 0

    def start(self, step: Learn, pool: Executor) -> None:
        task = step.task()
        if self._helpers_want_more():
            future = pool.submit(task)
        else:
            future = Future()
            future.set_result(task())
        self.in_hand.append((step, future))
        self._started += 1

    def _helpers_want_more(self) -> bool:
        if not self._started:  # they are still starting up, and the first picture should not wait
            return False
        backlog = min(_BACKLOG, self._count - self._started)  # shorter near the end
        with_helpers = sum(not future.done() for _, future in self.in_hand)
        return with_helpers < self._helpers * backlog

    def store_finished(self) -> int:
        """Store the oldest steps, as far as they are done. Return the number of new networks."""
        networks = 0
        while self.in_hand and self._oldest_is_done():
            networks += self.store_next()
        return networks

    def _oldest_is_done(self) -> bool:
        _, future = self.in_hand[0]
        return future.done()

    def store_next(self) -> int:
        """Wait for the oldest step and store it. Return the number of new networks, 0 or 1."""
        step, future = self.in_hand[0]
        step.store(future.result())
        self.in_hand.popleft()
        return 0 if step.has_network else 1
