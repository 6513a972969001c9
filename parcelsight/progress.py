"""Progress bars on standard error. They stay silent unless a command turns them on."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

Item = TypeVar("Item")
_bars: ContextVar["Progress | None"] = ContextVar("bars", default=None)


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
    bars = _bars.get()
    if bars is None:
        yield lambda steps: None
        return
    task = bars.add_task(description, total=total)
    try:
        yield lambda steps: bars.advance(task, steps)
    finally:
        bars.remove_task(task)


def track(items: Iterable[Item], description: str, total: int) -> Iterator[Item]:
    with stage(description, total) as advance:
        for item in items:
            yield item
            advance(1)
