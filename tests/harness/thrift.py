"""Thrift's binary protocol. Each value keeps its type, so what is read can be sent on."""

import struct
from dataclasses import dataclass
from typing import IO, Any

BOOL, BYTE, DOUBLE, I16, I32, I64 = 2, 3, 4, 6, 8, 10
TEXT, STRUCT, MAP, SET, LIST = 11, 12, 13, 14, 15
NUMBERS = {BOOL: "?", BYTE: "b", DOUBLE: "d", I16: "h", I32: "i", I64: "q"}
CALL, REPLY, EXCEPTION = 1, 2, 3


class Struct(dict[int, Any]):
    """By field id. `types` has those that the Python value does not tell."""

    def __init__(self, fields: dict[int, Any], types: dict[int, int] | None = None) -> None:
        super().__init__(fields)
        self.types = types or {}


class Map(dict[Any, Any]):
    types = (TEXT, TEXT)


class List(list[Any]):
    element_type = TEXT


def list_of(element_type: int, *elements: Any) -> List:
    result = List(elements)
    result.element_type = element_type
    return result


@dataclass
class Message:
    method: str
    body: Struct
    kind: int = CALL
    sequence: int = 0

    def reply(self, body: dict[int, Any], kind: int = REPLY) -> "Message":
        return Message(self.method, Struct(body), kind, self.sequence)

    def __bytes__(self) -> bytes:
        header = struct.pack(">HH", 0x8001, self.kind) + _encode(TEXT, self.method)
        return header + _encode(I32, self.sequence) + _encode(STRUCT, self.body)


def read_message(stream: IO[bytes]) -> Message:
    """Raises EOFError if the stream ends."""
    kind, method, sequence = _read(I32, stream) & 0xFF, _read(TEXT, stream), _read(I32, stream)
    return Message(method, _read(STRUCT, stream), kind, sequence)


def _take(stream: IO[bytes], count: int) -> bytes:
    if len(taken := stream.read(count)) < count:
        raise EOFError
    return taken


def _read(kind: int, stream: IO[bytes]) -> Any:
    if form := NUMBERS.get(kind):
        return struct.unpack(f">{form}", _take(stream, struct.calcsize(form)))[0]
    if kind == TEXT:
        return _take(stream, _read(I32, stream)).decode()
    if kind == STRUCT:
        fields = Struct({})
        while field_type := _read(BYTE, stream):
            field = _read(I16, stream)
            fields[field], fields.types[field] = _read(field_type, stream), field_type
        return fields
    if kind == MAP:
        entries = Map()
        key_type, value_type = entries.types = _read(BYTE, stream), _read(BYTE, stream)
        for _ in range(_read(I32, stream)):
            key = _read(key_type, stream)
            entries[key] = _read(value_type, stream)
        return entries
    element_type = _read(BYTE, stream)
    return list_of(element_type, *(_read(element_type, stream) for _ in range(_read(I32, stream))))


def _encode(kind: int, value: Any) -> bytes:
    if form := NUMBERS.get(kind):
        return struct.pack(f">{form}", value)
    if kind == TEXT:
        return _encode(I32, len(value.encode())) + bytes(value.encode())
    if kind == STRUCT:
        usual = {bool: BOOL, int: I32, str: TEXT, Struct: STRUCT, Map: MAP, List: LIST}
        parts = []
        for field, child in value.items():
            child_type = value.types.get(field) or usual[type(child)]
            parts += [struct.pack(">bh", child_type, field), _encode(child_type, child)]
        return b"".join([*parts, b"\0"])
    if kind == MAP:
        key_type, value_type = value.types
        parts = [_encode(key_type, key) + _encode(value_type, item) for key, item in value.items()]
        return struct.pack(">bbi", key_type, value_type, len(value)) + b"".join(parts)
    parts = [_encode(value.element_type, element) for element in value]
    return struct.pack(">bi", value.element_type, len(value)) + b"".join(parts)
