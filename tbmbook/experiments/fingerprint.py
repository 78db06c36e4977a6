"""A hash of code and values, so that a changed model never meets its old results.

It reads the code that is loaded, not files, so it works as well for a class in a notebook's cell
as for one in the library, and a new comment costs no training. It follows what that code refers
to, and stops at installed packages, which count by name and version.
"""

import contextlib
import dataclasses
import dis
import functools
import hashlib
import importlib
import platform
import site
import sys
import sysconfig
import types
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import joblib


def fingerprint(*things: Any) -> str:
    """SHA-256 of values, functions and classes, the same in every process."""
    return hashlib.sha256("\0".join(_describe(things, {})).encode()).hexdigest()


def _describe(thing: Any, seen: dict[int, Any]) -> Iterator[str]:
    if thing is None or isinstance(thing, bool | int | float | str | bytes):
        yield repr(thing)
    elif isinstance(thing, types.ModuleType):
        yield f"{thing.__name__} {_version(thing.__name__)}"
    elif isinstance(thing, type | types.FunctionType | types.BuiltinFunctionType):
        yield thing.__qualname__
        if _installed(thing.__module__):
            yield f"{thing.__module__} {_version(thing.__module__)}"
        elif id(thing) not in seen:
            seen[id(thing)] = thing
            yield from _describe(_definition(thing), seen)
    elif (parts := _parts(thing)) is not None:
        yield f"{type(thing).__name__} of {len(parts)}"
        for part in parts:
            yield from _describe(part, seen)
    else:
        yield from _describe(type(thing), seen)
        with contextlib.suppress(TypeError):  # a lock or an open file has no value but its type
            yield joblib.hash(thing)


def _parts(thing: Any) -> list[Any] | None:
    """What a container or a wrapper holds, where that may be code; None for plain data."""
    if isinstance(thing, tuple | list):
        return list(thing)
    if isinstance(thing, set | frozenset):
        return sorted(thing, key=repr)
    if isinstance(thing, Mapping):
        return list(thing.items())
    if isinstance(thing, types.CodeType):
        return [thing.co_code, thing.co_consts, thing.co_names, thing.co_varnames]
    if isinstance(thing, functools.partial):
        return [thing.func, thing.args, thing.keywords]
    if isinstance(thing, types.MethodType):
        return [thing.__func__, thing.__self__]
    if isinstance(thing, property):
        return [thing.fget]
    if isinstance(thing, functools.cached_property):
        return [thing.func]
    if hasattr(thing, "__wrapped__"):  # static and class methods, cached functions
        return [thing.__wrapped__]
    if dataclasses.is_dataclass(thing):
        return [type(thing), *(getattr(thing, f.name) for f in dataclasses.fields(thing))]
    if hasattr(thing, "get_params"):  # a scikit-learn estimator, which may hold functions
        return [type(thing), thing.get_params(deep=False)]
    return None


def _definition(thing: Any) -> list[Any]:
    """A class's bases and members, or a function's code and all that the code refers to."""
    if isinstance(thing, type):
        members = {
            name: value
            for name, value in vars(thing).items()
            if isinstance(value, types.FunctionType) or not name.startswith(("__", "_abc_"))
            if name != "__annotate_func__"  # it holds on to the class's line number
        }
        return [thing.__bases__, members]
    loads = list(_loads(thing.__code__))
    names = [load.argval for load in loads if not load.argval.startswith("__")]
    scope = thing.__globals__
    # Unlike a look in a namespace's dict, `eval` and `getattr` carry out a lazy import.
    in_scope = (i.argval for i in loads if "GLOBAL" in i.opname and i.argval in scope)
    used = _values(in_scope, lambda name: eval(name, scope))
    for name in (load.argval for load in loads if load.opname == "IMPORT_NAME"):
        with contextlib.suppress(ImportError, ValueError):  # an optional or a relative import
            used[name] = importlib.import_module(name)
    modules = [v for v in used.values() if isinstance(v, types.ModuleType)]
    for module in modules:  # grows while we loop, to reach `package.module.function`
        if not _installed(module.__name__):
            found = _values(names, functools.partial(getattr, module))
            used |= {f"{module.__name__}.{name}": value for name, value in found.items()}
            modules += [
                v for v in found.values() if isinstance(v, types.ModuleType) and v not in modules
            ]
    closure = [cell.cell_contents for cell in thing.__closure__ or ()]
    wrapped = getattr(thing, "__wrapped__", None)
    return [thing.__code__, thing.__defaults__, thing.__kwdefaults__, closure, wrapped, used]


def _values(names: Iterable[str], look_up: Callable[[str], Any]) -> dict[str, Any]:
    """What each name stands for, if anything."""
    found = {}
    for name in names:
        with contextlib.suppress(AttributeError, ImportError):
            found[name] = look_up(name)
    return found


def _loads(code: types.CodeType) -> Iterator[dis.Instruction]:
    """The instructions that name a global, an attribute or an import, in inner functions too."""
    yield from (i for i in dis.get_instructions(code) if i.opcode in dis.hasname)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _loads(constant)


def _installed(module: str | None) -> bool:
    package = (module or "builtins").partition(".")[0]
    if package in ("tbmbook", "__main__"):
        return False
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    return package in sys.stdlib_module_names or file.startswith(_package_folders())


@functools.cache
def _package_folders() -> tuple[str, ...]:
    # Not a constant: this code is hashed with a fit's, and these paths would then be too.
    return (*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib"))


def _version(module: str | None) -> str:
    package = (module or "").partition(".")[0]
    if package in sys.stdlib_module_names:
        return platform.python_version()
    return str(getattr(sys.modules.get(package), "__version__", ""))
