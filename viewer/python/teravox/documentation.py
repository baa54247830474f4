"""Adds a command's options to its method's docstring."""

import inspect
import textwrap
from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


def with_options(options: type) -> Callable[[Function], Function]:
    """List the keywords of a class in `teravox.keywords`, with the command line's help for each."""

    def document(function: Function) -> Function:
        entries = [
            f"{name}\n{textwrap.indent(textwrap.fill(hint.__metadata__[0], 90), '    ')}\n"
            for name, hint in options.__annotations__.items()
        ]
        section = "Other Parameters\n----------------\n" + "".join(entries)
        text, heading, examples = inspect.cleandoc(function.__doc__ or "").partition("Examples\n")
        function.__doc__ = f"{text.rstrip()}\n\n{section}\n{heading}{examples}".rstrip()
        return function

    return document
