"""How kernels are compiled by numba and cached on disk."""

import contextlib
import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
from numba.core import event, types
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys

from neuralsim.engine.passes import EntryCompiler, InnerCompiler

F = TypeVar("F", bound=Callable[..., Any])

# What any kernel may call into, besides the folder that it is written in.
SHARED_FOLDERS = [Path(__file__).parents[1] / name for name in ("neurons", "engine", "networks")]
# No reference counts, and division follows IEEE. Nothing is fast-math, so NaN stays visible.
OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


class Kernel(CPUDispatcher):  # type: ignore[misc]
    """A compiled function that other kernels can call, and Python too, with structs and numbers."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        inner = {**OPTIONS, "no_cpython_wrapper": True, **options}
        super().__init__(function, targetoptions=inner, pipeline_class=InnerCompiler)
        self._entries: dict[tuple[Any, ...], Callable[..., Any]] = {}

    def get_call_template(self, args: tuple[Any, ...], kws: dict[str, Any]) -> Any:
        # numba would otherwise compile again for every constant argument.
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)

    def __call__(self, *args: Any) -> Any:
        return self.entry(*args)(*args)

    def entry(self, *args: Any) -> Callable[..., Any]:
        """The machine code for arguments of these types. Calling it skips all dispatch."""
        key = tuple([getattr(arg, "type_key", type(arg)) for arg in args])
        if key not in self._entries:
            signature = tuple(numba.typeof(arg) for arg in args)
            with global_compiler_lock, event.install_listener("numba:compile", _Notice()):
                function = named_for_cache(self.py_func, str(signature))
                dispatcher = numba.jit(
                    function, nogil=True, pipeline_class=EntryCompiler, **OPTIONS
                )
                cache_on_disk(dispatcher, function)
                self._entries[key] = dispatcher.compile(signature)
        return self._entries[key]


def kernel(function: F) -> F:
    return cast(F, Kernel(function))


def inline(function: F) -> F:
    """A kernel that is small enough to be copied into its callers."""
    return cast(F, Kernel(function, forceinline=True))


def rebound(function: Any, **replacements: Any) -> FunctionType:
    """A copy of a function that sees other values for some of its globals."""
    scope = {**function.__globals__, **replacements}
    return FunctionType(function.__code__, scope, None, function.__defaults__, function.__closure__)


def named_for_cache(function: Any, description: str) -> FunctionType:
    """A copy whose name, and so whose cache file, depends on all that it is compiled from.

    numba itself notices changes only to the file that a function is written in.
    """
    copy = rebound(function)
    folders = (*SHARED_FOLDERS, Path(function.__code__.co_filename).parent)
    facts = (*map(_folder_digest, folders), numba.config.BOUNDSCHECK, description)
    copy.__qualname__ = f"{function.__name__}_{digest(repr(facts).encode())}"
    return copy


class _DiskCache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import all that it can compile, which takes longer than most scripts.
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def cache_on_disk(compiled: Any, function: FunctionType) -> None:
    with contextlib.suppress(RuntimeError):  # No folder is writable, so every run compiles.
        compiled._cache = _DiskCache(function)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


@cache
def _folder_digest(folder: Path) -> str:
    return digest(b"".join(path.read_bytes() for path in sorted(folder.rglob("*.py"))))


class _Notice(event.Listener):  # type: ignore[misc]
    """Explains the wait, once, when a kernel is not in the disk cache."""

    given = False

    def on_start(self, _: object) -> None:
        if not _Notice.given:
            _Notice.given = True
            print("neuralsim: compiling kernels; later runs reuse them", file=sys.stderr)

    def on_end(self, _: object) -> None:
        pass
