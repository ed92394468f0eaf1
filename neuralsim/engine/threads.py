"""The threads that large jobs are shared with. NUMBA_NUM_THREADS limits them."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from queue import SimpleQueue
from typing import Any

import numba

Task = Callable[[], object]


def thread_count() -> int:
    return int(numba.config.NUMBA_NUM_THREADS)


@cache
def _offers() -> SimpleQueue[tuple[Task, Any]]:
    """Not an executor: Ctrl-C inside one can leave a lock held, and the process then hangs."""
    offers: SimpleQueue[tuple[Task, Any]] = SimpleQueue()
    for _ in range(thread_count() - 1):
        threading.Thread(target=_serve, args=(offers,), name="neuralsim", daemon=True).start()
    return offers


def _serve(offers: SimpleQueue[tuple[Task, Any]]) -> None:
    while True:
        _take(*offers.get())


def _take(task: Task, claim: Any) -> None:
    if claim.acquire(blocking=False):
        try:
            task()
        finally:
            claim.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_offers.cache_clear)  # A child has none of the threads.


@contextlib.contextmanager
def assisted(tasks: Sequence[Task], dismiss: Task) -> Iterator[None]:
    """Run `tasks` beside the block, until `dismiss` ends them.

    They may start late or never, so the block must be able to do all the work itself.
    """
    claims = [threading.Lock() for _ in tasks]
    try:
        with contextlib.suppress(RuntimeError):  # The interpreter is shutting down.
            for offer in zip(tasks, claims, strict=True):
                _offers().put(offer)
        yield
    finally:
        dismiss()
        for claim in claims:
            claim.acquire()  # It waits for a task that has begun, and keeps any other from it.


def share_out(task: Callable[[int], None], count: int, threads: int) -> None:
    """Call `task` for each number below `count`. Of those that raise, the lowest is heard."""
    if min(threads, count) == 1:
        for number in range(count):
            task(number)
        return
    waiting = list(range(count - 1, -1, -1))
    errors: dict[int, Exception] = {}

    def work() -> None:
        while not errors:
            try:
                number = waiting.pop()
            except IndexError:
                return
            try:
                task(number)
            except Exception as error:
                errors[number] = error

    with assisted([work] * (min(threads, count) - 1), waiting.clear):
        work()
    if errors:
        raise errors[min(errors)]
