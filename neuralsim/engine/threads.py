"""The threads that large jobs are shared with. NUMBA_NUM_THREADS limits them."""

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numba


def thread_count() -> int:
    return int(numba.config.NUMBA_NUM_THREADS)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(thread_count(), "neuralsim")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # A child has none of the threads.


@contextlib.contextmanager
def assisted(
    tasks: Sequence[Callable[[], object]], dismiss: Callable[[], object]
) -> Iterator[None]:
    """Run `tasks` beside the block, until `dismiss` ends them.

    They may start late or never, so the block must be able to do all the work itself.
    """
    futures = []
    try:
        with contextlib.suppress(RuntimeError):  # The interpreter is shutting down.
            futures += [_pool().submit(task) for task in tasks]
        yield
    finally:
        dismiss()
        for future in futures:
            if not future.cancel():
                future.result()


def share_out(task: Callable[[int], None], count: int, threads: int) -> None:
    """Call `task` for each number below `count`. Of those that raise, the lowest is heard."""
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
