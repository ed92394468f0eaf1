"""numba's hooks for extending it, with the type annotations that numba lacks."""

from collections.abc import Callable
from typing import Any

from numba import extending

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

intrinsic: Decorator = extending.intrinsic
lower_builtin: Callable[..., Decorator] = extending.lower_builtin
lower_getattr: Callable[..., Decorator] = extending.lower_getattr_generic
typeof: Callable[..., Decorator] = extending.typeof_impl.register
unbox: Callable[..., Decorator] = extending.unbox
