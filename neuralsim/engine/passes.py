"""Which of LLVM's passes run on kernels. This is about speed alone."""

from typing import Any, ClassVar

from llvmlite import binding
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _InnerLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Code that is neither optimised nor assembled until it is part of an entry point.

    numba would do both again at every level of calls, which doubles the first run's wait.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # Callers get this copy.
        for function in self.get_defined_functions():
            function.linkage = "available_externally"
        super()._finalize_final_module()


class _EntryLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Kernels choose their own lanes, and their loops are short. Unrolling only slows them."""

    def _optimize_final_module(self) -> None:
        options = binding.create_pipeline_tuning_options(speed_level=3)
        options.loop_unrolling = options.loop_interleaving = False
        options.loop_vectorization = False
        builder = binding.create_pass_builder(self._codegen._tm, options)
        builder.getModulePassManager().run(self._final_module, builder)


class InnerCompiler(Compiler):  # type: ignore[misc]
    library_class: ClassVar[type] = _InnerLibrary

    def __init__(self, typing: Any, target: Any, _: None, *rest: Any) -> None:
        library = self.library_class(target.codegen(), "kernel")
        library.enable_object_caching()
        super().__init__(typing, target, library, *rest)


class EntryCompiler(InnerCompiler):
    library_class = _EntryLibrary
