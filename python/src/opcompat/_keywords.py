"""Lets a TypedDict stand for a function's keywords, at run time as for type checkers."""
import functools
import inspect
import typing
from typing import TYPE_CHECKING, Any, Callable, TypeVar

if TYPE_CHECKING:
    from typing_extensions import TypedDict, Unpack
else:  # Python 3.7 has neither, and the package depends on no other.
    class TypedDict:
        def __init_subclass__(cls, total=True):
            pass

    class Unpack:
        def __class_getitem__(cls, keywords):
            return keywords

__all__ = ["TypedDict", "Unpack", "keywords"]

F = TypeVar("F", bound=Callable[..., Any])


def keywords(function: F) -> F:
    """Spells out a function's **options: help() lists them, and any other keyword is a TypeError."""
    signature = inspect.signature(function)
    *own, options = signature.parameters.values()
    signature = signature.replace(parameters=own + [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=False if hint is bool else None, annotation=hint)
        for name, hint in sorted(typing.get_type_hints(options.annotation).items())
    ])

    @functools.wraps(function)
    def checked(*args: Any, **kwargs: Any) -> Any:
        for name in kwargs:
            if name not in signature.parameters:
                raise TypeError(f"{function.__name__}() got an unexpected keyword argument {name!r}")
        return function(*args, **kwargs)

    checked.__signature__ = signature  # type: ignore[attr-defined]
    return typing.cast(F, checked)
