"""What a job is doing, and how far it has got."""

from dataclasses import dataclass
from enum import StrEnum


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    RECORDING = "recording"  # a user's program is still adding generations
    STOPPING = "stopping"  # cancelled, but finishing the generations in hand
    CANCELLED = "cancelled"
    INTERRUPTED = "interrupted"  # unfinished, and no process is on it
    FAILED = "failed"
    FINISHED = "finished"


@dataclass(frozen=True)
class Status:
    """``done`` and ``total`` count what ``unit`` names, such as generations.

    ``bred`` is given while a run breeds all its generations before it learns any. Meanwhile
    ``seconds_left`` is the time that the breeding still takes.
    """

    state: State
    done: int
    total: int
    unit: str
    seconds_left: float | None = None
    error: str | None = None
    bred: int | None = None

    @property
    def active(self) -> bool:
        """Whether it will get further without being resumed."""
        return self.state in (State.QUEUED, State.RUNNING, State.RECORDING, State.STOPPING)

    @property
    def finished(self) -> bool:
        return self.state is State.FINISHED
