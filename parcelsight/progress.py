"""Progress, as bars on standard error and as reports to a job. Both are off until turned on."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

Item = TypeVar("Item")
_bars: ContextVar["Progress | None"] = ContextVar("bars", default=None)
_reporter: ContextVar["_Reporter | None"] = ContextVar("reporter", default=None)
REPORT_SECONDS = 0.5


@dataclass(eq=False)
class Stage:
    description: str
    total: int | None
    done: int = 0


@dataclass
class _Reporter:
    report: Callable[[list[Stage]], None]
    stages: list[Stage] = field(default_factory=list)
    reported: float = 0

    @contextmanager
    def stage(self, stage: Stage) -> Iterator[Callable[[int], None]]:
        def advance(steps: int) -> None:
            stage.done += steps
            if time.monotonic() > self.reported + REPORT_SECONDS:
                self.reported = time.monotonic()
                self.report(self.stages)

        self.stages.append(stage)
        self.report(self.stages)
        try:
            yield advance
        finally:
            self.stages.remove(stage)
        if self.stages:
            self.report(self.stages)


@contextmanager
def reporting_to(report: Callable[[list[Stage]], None]) -> Iterator[None]:
    """Gives `report` the open stages, the widest first, as they begin, advance and end."""
    token = _reporter.set(_Reporter(report))
    try:
        yield
    finally:
        _reporter.reset(token)


@contextmanager
def showing_progress() -> Iterator[None]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    bars = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
    token = _bars.set(bars)
    if console.is_terminal:
        bars.start()
    try:
        yield
    finally:
        if console.is_terminal:
            bars.stop()
        _bars.reset(token)


@contextmanager
def stage(description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Shows a bar while the block runs, and yields the function that advances it."""
    followers: list[Callable[[int], None]] = []

    def advance(steps: int) -> None:
        for follow in followers:
            follow(steps)

    with ExitStack() as opened:
        if (bars := _bars.get()) is not None:
            task = bars.add_task(description, total=total)
            opened.callback(bars.remove_task, task)
            followers.append(partial(bars.advance, task))
        if reporter := _reporter.get():
            followers.append(opened.enter_context(reporter.stage(Stage(description, total))))
        yield advance


def track(items: Iterable[Item], description: str, total: int) -> Iterator[Item]:
    with stage(description, total) as advance:
        for item in items:
            yield item
            advance(1)
