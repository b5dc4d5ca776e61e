"""Progress on standard error, and users' text made safe to show."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from graphlabel.core.results.result import Progress as Listener


def printable(text: object) -> str:
    """With control characters spelled out, so that a terminal shows them and does not obey."""
    return "".join(
        char if char.isprintable() else char.encode("unicode_escape").decode() for char in str(text)
    )


def label_words(label: str) -> str:
    """The empty label is a list of no tags."""
    return label or "(no tags)"


def plain_console(*, stderr: bool = False) -> Console:
    """One that reads no markup in what it prints."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


@contextmanager
def showing_progress(progress: bool | Listener) -> Iterator[Listener]:
    """True is a bar for a person, or a line a stage for a log."""
    if not isinstance(progress, bool):
        yield progress
        return
    console = plain_console(stderr=True)
    is_watched = console.is_interactive or console.is_jupyter
    bar = Progress(
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
        console=console,
        transient=True,
        redirect_stdout=False,
    )
    task, stages = bar.add_task(""), set()

    def show(stage: str, fraction: float) -> None:
        bar.update(task, description=printable(stage), completed=100 * fraction)
        if progress and not is_watched and stage not in stages:
            stages.add(stage)
            console.out(f"{fraction:4.0%} {printable(stage)}")

    if progress and is_watched:
        with bar:
            yield show
    else:
        yield show
