"""The thread on which the dashboard computes, so that its controls never wait."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from strategiclasso.runtime import parallel, progress


@dataclass(frozen=True)
class Job:
    """One piece of work, and what to do with the message if it fails."""

    label: str
    do: Callable[[], None]
    failed: Callable[[str], None]


@dataclass(eq=False)
class _Count:
    total: int
    done: int = 0


class Worker(progress.Display):
    """Does the jobs that `next_job` gives, one at a time, and waits while it gives none."""

    def __init__(self, next_job: Callable[[], Job | None], jobs: int | None) -> None:
        self.changes = 0
        """Rises whenever there is something new to show."""
        self.job: Job | None = None
        self._next_job, self._jobs = next_job, jobs
        self._counts: list[_Count] = []
        self._turn, self._cancelled, self._closed = threading.Condition(), threading.Event(), False
        self._thread = threading.Thread(target=self._work, name="dashboard", daemon=True)
        self._thread.start()

    @contextmanager
    def changing(self) -> Iterator[None]:
        """No job starts within the block. After it, the worker looks for work."""
        with self._turn:
            try:
                yield
            finally:
                self.changes += 1
                self._turn.notify_all()

    def cancel(self) -> None:
        """Stop the job under way."""
        self._cancelled.set()

    def wait(self) -> None:
        """Return once there is no work left."""
        with self._turn:
            self._turn.wait_for(lambda: self.job is None and self._next_job() is None)

    def close(self) -> None:
        """End the thread."""
        with self.changing():
            self._closed = True
            self.cancel()
        self._thread.join()

    @property
    def share_done(self) -> float | None:
        """Of the job under way; None where it does not count its steps."""
        return next((count.done / count.total for count in self._counts[:1] if count.total), None)

    @contextmanager
    def task(self, label: str, total: int) -> Iterator[progress.Advance]:
        def advance(steps: int) -> None:
            count.done += steps
            self.changes += 1

        self._counts.append(count := _Count(total))
        try:
            yield advance
        finally:
            self._counts.remove(count)

    def _take(self) -> Job | None:
        with self._turn:
            self.job, self.changes = None, self.changes + 1
            self._turn.notify_all()
            self._turn.wait_for(lambda: self._closed or self._next_job())
            self.job = None if self._closed else self._next_job()
            self._cancelled, self.changes = threading.Event(), self.changes + 1
            return self.job

    def _work(self) -> None:
        with progress.shown_on(self):
            while job := self._take():
                try:
                    with parallel.cancelled_by(self._cancelled), parallel.workers(self._jobs):
                        job.do()
                except Exception as error:  # the page says so, and the other plays go on
                    job.failed(str(error) or type(error).__name__)
