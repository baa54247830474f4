"""The protocol's message classes, such as ``messages.StatsRequest``.

They are made from the schema when this module is imported. Generated code would work only with
runtimes of Protocol Buffers that are at least as new as its compiler.
"""

from importlib import resources
from typing import Any

from google.protobuf import descriptor_pb2, message_factory

PACKAGE = "teravox.wire."

_schema = resources.files("teravox").joinpath("protocol.pb").read_bytes()
_classes = message_factory.GetMessages(descriptor_pb2.FileDescriptorSet.FromString(_schema).file)


def __getattr__(name: str) -> Any:
    if PACKAGE + name not in _classes:
        raise AttributeError(f"the protocol has no message {name}")
    return _classes[PACKAGE + name]


def class_named(full_name: str) -> Any:
    """Return the class of a type such as ``teravox.wire.StatsRequest``."""
    return _classes[full_name]


def reply_class(request: Any) -> Any:
    """Return the class of the reply to a request."""
    return class_named(request.DESCRIPTOR.full_name.removesuffix("Request") + "Reply")


def text_of(field: str | bytes) -> str:
    """Return a field as text. One that may hold a file's name is bytes, and need not be UTF-8."""
    return field if isinstance(field, str) else field.decode(errors="replace")
