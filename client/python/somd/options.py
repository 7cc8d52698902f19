"""Keywords to the API's messages, by their descriptors, so that no option is declared twice."""

import difflib
from collections.abc import Iterable, Mapping, MutableSequence
from typing import Any, TypeVar

import numpy as np
from google.protobuf.message import Message

AnyMessage = TypeVar("AnyMessage", bound=Message)
# Each of protobuf's implementations has descriptor classes of its own.
Descriptor = Any

# Messages whose fields are keywords of the request that holds them.
_GROUPS = ("spec", "options", "roles", "edit", "project", "umatrix")


def word_for(enum: Descriptor, number: int) -> str:
    """An enum value as users spell it: ALGORITHM_NEURAL_GAS is "neural-gas"."""
    if number not in enum.values_by_number:
        return str(number)
    prefix = enum.values[0].name.removesuffix("UNSPECIFIED")
    name: str = enum.values_by_number[number].name
    return name.removeprefix(prefix).lower().replace("_", "-")


def choices(enum: Descriptor) -> dict[str, int]:
    return {word_for(enum, value.number): value.number for value in enum.values[1:]}


def fill(message: AnyMessage, options: Mapping[str, Any], *others: Message) -> AnyMessage:
    """Sets the fields that `options` name, in `message` or else in `others`. None sets nothing."""
    places = _places([message, *others])
    for name, value in options.items():
        if name not in places:
            close = difflib.get_close_matches(name, places, n=1)
            advice = f"did you mean {close[0]}?" if close else f"there are {', '.join(places)}"
            raise TypeError(f"there is no option {name}; {advice}")
        if value is None:
            continue
        try:
            _set(places[name], name, value)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{name}={value!r}: {error}") from None
    return message


def _places(messages: Iterable[Any]) -> dict[str, Any]:
    """For each keyword, the first and outermost message that has such a field."""
    places: dict[str, Any] = {}
    for message in messages:
        names = message.DESCRIPTOR.fields_by_name
        groups = (getattr(message, name) for name in names if name in _GROUPS)
        places = _places(groups) | dict.fromkeys(names, message) | places
    return places


def _set(message: Any, name: str, value: Any) -> None:
    field = message.DESCRIPTOR.fields_by_name[name]
    rival = field.containing_oneof and message.WhichOneof(field.containing_oneof.name)
    if rival and rival != name:
        raise ValueError(f"it cannot go with {rival}")
    if not isinstance(getattr(message, name), MutableSequence):
        if not field.message_type:
            setattr(message, name, _scalar(field, value))
        elif value is not False:
            _merge(getattr(message, name), value)
        return
    for item in value if _is_list(value) else [value]:
        if field.message_type:
            _merge(getattr(message, name).add(), item)
        else:
            getattr(message, name).append(_scalar(field, item))


def _is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _merge(message: Any, value: Any) -> None:
    """`value` is such a message, its fields by name or in order, its first field, or True."""
    message.SetInParent()
    if value is True:
        return
    fields = message.DESCRIPTOR.fields
    names = [field.name for field in fields]
    if isinstance(value, Message):
        message.MergeFrom(value)
    elif isinstance(value, Mapping):
        fill(message, value)
    elif len(fields) > 1 and len(getattr(fields[0].containing_oneof, "fields", ())) == len(fields):
        _set(message, _choice_for(fields, value), value)
    elif len(names) == 1 or (not _is_list(value) and _may_stand_alone(fields)):
        _set(message, names[0], value)
    elif not _is_list(value):
        raise ValueError(f"expected ({', '.join(names)})")
    elif len(values := list(value)) > len(names):
        raise ValueError(f"expected at most ({', '.join(names)})")
    else:
        fill(message, dict(zip(names, values, strict=False)))


def _may_stand_alone(fields: Descriptor) -> bool:
    """`size=8` would mean 8 rows and 0 columns, and `epochs=8` no fine phase."""
    return all(field.has_presence or field.type != fields[0].type for field in fields[1:])


def _choice_for(fields: Descriptor, value: Any) -> str:
    """Among the fields of a oneof, a tuple is a message, a word an enum, and a number neither."""
    shape = (_is_list(value), isinstance(value, str))
    fitting = (each for each in fields if (bool(each.message_type), bool(each.enum_type)) == shape)
    return str(next(fitting, fields[0]).name)


def _scalar(field: Descriptor, value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if field.enum_type:
        known = choices(field.enum_type)
        word = str(value).lower().replace("_", "-")
        if word not in known:
            raise ValueError(f"expected one of {', '.join(known)}")
        return known[word]
    is_column_number = field.type == field.TYPE_STRING and isinstance(value, int)
    return str(value) if is_column_number else value
