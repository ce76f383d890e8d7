"""numba's compiler, spared the work that plain loops do not need. That halves the wait for a first run.

This extends numba's internals. Check it against their source, and run `tests/test_kernel_compiler.py`, before allowing
a new version. numba's cache misses edits made here: clear `__pycache__` after one.
"""

import gc
import inspect
import operator
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils, codegen, compiler, ir, lowering, typed_passes, untyped_passes
from numba.core.compiler_machinery import register_pass
from numba.core.errors import TypingError
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack
from numba.core.typing.npydecl import parse_dtype, parse_shape
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.cpython.builtins import cast_int, do_minmax
from numba.extending import intrinsic, lower_builtin

OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


def offer_as_part(called: Callable[..., Any], function: Callable[..., Any]) -> None:
    """Let kernels call `called`. Unlike numba's `overload`, this makes no machine code for the function alone."""

    @cache
    def part(kinds: tuple[Any, ...]) -> Any:
        flags: Any = compiler.Flags()
        cpu_target.options.parse_as_flags(flags, OPTIONS | {"nopython": True, "no_cpython_wrapper": True})
        flags.no_compile = True
        contexts = cpu_target.typing_context, cpu_target.target_context
        return compiler.compile_extra(*contexts, function, kinds, None, flags, {}, pipeline_class=LoopCompiler)

    class Typing(AbstractTemplate):
        key = called

        def generic(self, kinds: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
            return None if keywords else part(tuple(map(types.unliteral, kinds))).signature

    infer_global(called, types.Function(Typing))

    @lower_builtin(called, types.VarArg(types.Any))
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        found = part(signature.args)
        context.add_linking_libs([found.library])
        return context.call_internal(builder, found.fndesc, signature, args)


class LoopCompiler(compiler.CompilerBase):
    """numba's pipeline, without the work that plain loops do not need."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        with _quick_calls(), _uncollected():
            return super().compile_extra(function)

    def define_pipelines(self) -> list[Any]:
        state: Any = self.state
        library = _Part if state.flags.no_compile else _Whole
        state.library = library(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        # The first fuses array expressions, and the second serves inner functions.
        skipped: list[type] = [typed_passes.NopythonRewrites]
        if not any(map(inspect.iscode, state.func_id.code.co_consts)):
            skipped.append(untyped_passes.InlineClosureLikes)
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(state)
        pipeline.passes = [
            (_LoweringPass if step is typed_passes.NativeLowering else step, description)
            for step, description in pipeline.passes
            if step not in skipped
        ]
        pipeline.finalize()
        return [pipeline]


@contextmanager
def _uncollected() -> Iterator[None]:
    """Nearly all that the compiler makes lives until it ends, so looking for garbage sooner is in vain."""
    with ExitStack() as afterwards:
        if gc.isenabled():
            afterwards.callback(gc.enable)
            gc.disable()
        yield


class _Whole(codegen.JITCodeLibrary):
    """A kernel with its parts, which LLVM optimises once. numba would do so three times, and each part beforehand."""

    def _optimize_functions(self, _module: Any) -> None:
        pass

    def _optimize_final_module(self) -> None:
        passes, builder = self.codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _Part(_Whole):
    """A kernel that waits, as LLVM's text, to be linked into its callers."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _arrays() -> Any:
    """numba's code for arrays is slow to import, and a process that runs no kernel can do without it."""
    return import_module("numba.np.arrayobj")


class _Lowering(lowering.Lower):
    """Writes less for LLVM to clear away: no needless counting of references, and no copy of an array to index it."""

    context: Any

    def init(self) -> None:
        super().init()
        self._uncounted = self.context.subtarget(enable_nrt=False)
        models = self.context.data_model_manager
        self._counted = {name for name, kind in self.fndesc.typemap.items() if models[kind].contains_nrt_meminfo()}
        self._owners = self._find_owners()

    def _find_owners(self) -> set[str]:
        """The variables that may hold memory made in this call. The rest refer to arguments, which the caller keeps."""
        found = [each for block in self.blocks.values() for each in block.find_insts(ir.Assign)]
        assignments = [each for each in found if each.target.name in self._counted]
        owners = {each.target.name for each in assignments if not self._only_refers(each.value)}
        sources = [(each.target.name, {source.name for source in each.list_vars()}) for each in assignments]
        while more := {target for target, names in sources if names & owners} - owners:
            owners |= more
        return owners

    def _only_refers(self, value: Any) -> bool:
        if not isinstance(value, ir.Expr):
            return isinstance(value, ir.Arg | ir.Var)
        if value.op not in ("getattr", "exhaust_iter", "getitem", "static_getitem", "getiter"):
            return value.op == "build_tuple"
        whole = self.typeof(value.value.name)
        if isinstance(whole, types.Array) and value.op not in ("getattr", "exhaust_iter"):
            # An array as an index makes a copy.
            return all(each is value.value or each.name not in self._counted for each in value.list_vars())
        return isinstance(whole, types.BaseTuple)

    def lower_inst(self, statement: Any) -> None:
        if isinstance(statement, ir.Del) and statement.value not in self._owners:
            return
        context, name = self.context, statement.target.name if isinstance(statement, ir.Assign) else None
        if name in self._counted and name not in self._owners:
            self.context = self._uncounted
        super().lower_inst(statement)
        self.context = context

    def lower_getitem(self, kind: Any, expression: Any, array: Any, index: Any, signature: Any) -> Any:
        if (address := self._address(array, index)) is None:
            return super().lower_getitem(kind, expression, array, index, signature)
        item = _arrays().load_item(self.context, self.builder, self.typeof(array.name), address)
        return self.context.cast(self.builder, item, signature.return_type, kind)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        if (address := self._address(array, index)) is None:
            return super().lower_setitem(array, index, value, signature)
        kind = self.typeof(array.name)
        return _arrays().store_item(self.context, self.builder, kind, self._cast_var(value, kind.dtype), address)

    def _address(self, array: Any, index: Any) -> Any:
        """Of one element of a contiguous array, or None if the index picks anything else."""
        context, builder, kind, index_kind = self.context, self.builder, *map(self.typeof, (array.name, index.name))
        several = isinstance(index_kind, types.BaseTuple)
        kinds = list(index_kind) if several else [index_kind]
        if not isinstance(kind, types.Array) or kind.layout == "A" or len(kinds) != kind.ndim:
            return None
        if not all(isinstance(each, types.Integer) for each in kinds):
            return None
        model, fields, given = context.data_model_manager[kind], self.loadvar(array.name), self.loadvar(index.name)
        shape = cgutils.unpack_tuple(builder, model.get(builder, fields, "shape"))
        axes = zip(kinds, cgutils.unpack_tuple(builder, given) if several else [given], shape, strict=True)
        places = [_arrays().fix_integer_index(context, builder, *axis) for axis in axes]
        data, checked = model.get(builder, fields, "data"), context.enable_boundscheck
        return cgutils.get_item_pointer2(context, builder, data, shape, None, kind.layout, places, boundscheck=checked)


@register_pass(mutates_CFG=True, analysis_only=False)
class _LoweringPass(typed_passes.NativeLowering):
    _name = "rulefront_lowering"
    lowering_class = _Lowering


@contextmanager
def _quick_calls() -> Iterator[None]:
    """numba has no hook for this. It compiles under one lock, so no other thread's functions see the change."""
    with ExitStack() as afterwards:
        if "get_call_type" not in vars(types.Function):
            types.Function.get_call_type = _call_type  # type: ignore[method-assign, assignment]
            afterwards.callback(delattr, types.Function, "get_call_type")
        yield


def _call_type(function: Any, typing: Any, kinds: Any, keywords: Any) -> Any:
    # What a function calls inherits its arithmetic, and some of numba's own functions have another than ours.
    flags = ConfigStack().top()
    arithmetic = flags.error_model, bool(flags.fastmath)
    signature, implementation = _resolve(function, typing, tuple(kinds), tuple(dict(keywords).items()), arithmetic)
    function._impl_keys[signature.args] = implementation
    return signature


@cache
def _resolve(function: Any, typing: Any, kinds: tuple[Any, ...], keywords: tuple[Any, ...], _arithmetic: Any) -> Any:
    """numba would try dozens of templates for each `+` and `[]`, in each round of inference and again in lowering."""

    def as_call_of(chosen: Any) -> tuple[Any, Any]:
        signature = types.BaseFunction.get_call_type(chosen, typing, kinds, dict(keywords))
        return signature, chosen.get_impl_key(signature)

    if function.typing_key in _IN_PLACE:
        with suppress(TypingError, TypeError):
            return as_call_of(typing.resolve_value_type(_IN_PLACE[function.typing_key]))
    return as_call_of(function)


def _extreme(beats: Callable[[Any, Any], Any]) -> Any:
    def define(typing: Any, first: Any, second: Any) -> Any:
        if not all(isinstance(kind, types.Integer | types.Float) for kind in (first, second)):
            return None
        signature = typing.unify_types(first, second)(first, second)
        return signature, lambda context, builder, _, args: do_minmax(context, builder, signature.args, args, beats)

    return intrinsic(define)


@intrinsic
def _int(typing: Any, number: Any) -> Any:
    return cast_int._defn(typing, number) if isinstance(number, types.Integer | types.Float | types.Boolean) else None


def _new_array(shape: Any, item: Any, others: tuple[Any, ...], fill: Callable[..., None] | None) -> Any:
    """The signature and the code of a function whose arguments are a shape and `others`, which are None if left out."""
    if parse_shape(shape) is None or not isinstance(item, types.Number | types.Boolean):
        return None
    kind = types.Array(item, parse_shape(shape), "C")

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lengths = _arrays()._parse_shape(context, builder, shape, args[0])
        array = _arrays()._empty_nd_impl(context, builder, kind, lengths)
        if fill is not None:
            fill(context, builder, signature, args, array)
        return array._getvalue()

    return kind(shape, *(types.Omitted(None) if other is None else other for other in others)), generate


@intrinsic
def _empty(_typing: Any, shape: Any, dtype: Any = None) -> Any:
    return _new_array(shape, types.float64 if dtype is None else parse_dtype(dtype), (dtype,), None)


@intrinsic
def _zeros(_typing: Any, shape: Any, dtype: Any = None) -> Any:
    def fill(_context: Any, builder: Any, _signature: Any, _args: Any, array: Any) -> None:
        cgutils.memset(builder, array.data, builder.mul(array.itemsize, array.nitems), 0)

    return _new_array(shape, types.float64 if dtype is None else parse_dtype(dtype), (dtype,), fill)


@intrinsic
def _full(_typing: Any, shape: Any, fill_value: Any) -> Any:
    def fill(context: Any, builder: Any, signature: Any, args: Any, array: Any) -> None:
        with cgutils.for_range(builder, array.nitems) as loop:
            address = builder.gep(array.data, [loop.index])
            _arrays().store_item(context, builder, signature.return_type, args[1], address)

    return _new_array(shape, fill_value, (fill_value,), fill)


# numba compiles a function for each of these and each mix of types. It still gets the calls that ours refuse.
_IN_PLACE = {
    min: _extreme(operator.lt),
    max: _extreme(operator.gt),
    int: _int,
    np.empty: _empty,
    np.zeros: _zeros,
    np.full: _full,
}
