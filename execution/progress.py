"""A progress bar for slow steps, shown only on a terminal."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_DELAY = 0.3  # in seconds. Quicker steps show nothing, and do not wait for Rich to load


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """Yields a function that counts one step as done. With no `total` it is drawn once, for a debugger's sake."""
    if not (sys.stderr and sys.stderr.isatty() and threading.current_thread() is threading.main_thread()):
        yield lambda: None
        return
    done: list[None] = []
    has_ended = threading.Event()

    def show() -> None:
        if has_ended.wait(_DELAY):
            return
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

        columns = [BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()] if total else []
        console = Console(stderr=True)
        bar = Progress(
            description, *columns, console=console, transient=True, redirect_stdout=False, auto_refresh=False
        )
        with bar:
            task = bar.add_task(description, total=total)
            while not has_ended.wait(0.1 if total else None):
                bar.update(task, completed=len(done), refresh=True)

    (drawer := threading.Thread(target=show)).start()
    try:
        yield lambda: done.append(None)
    finally:
        has_ended.set()
        drawer.join()
