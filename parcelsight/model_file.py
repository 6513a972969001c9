"""Trained models as bytes: plain data in MessagePack, so that loading one cannot run code."""

import io
from typing import Any, TypeVar

import msgspec
import numpy as np

from parcelsight.versions import check_format

Loaded = TypeVar("Loaded")
# Raised when a model gains anything that an earlier release would overlook or misread.
MODEL_FORMAT = 3


class _Envelope(msgspec.Struct):
    """A file of format 1 has none, and is the model itself."""

    parcelsight_format: int = 1
    content: msgspec.Raw = msgspec.Raw()


def dump_model_file(model: Any) -> bytes:
    return dump_model(_Envelope(MODEL_FORMAT, msgspec.Raw(dump_model(model))))


def load_model_file(data: bytes, kind: type[Loaded], name: str) -> Loaded:
    envelope = msgspec.msgpack.decode(data, type=_Envelope)
    check_format(f"The model {name}", envelope.parcelsight_format, MODEL_FORMAT)
    return load_model(data if envelope.parcelsight_format == 1 else envelope.content, kind)


def dump_model(model: Any) -> bytes:
    """Encodes dataclasses of numbers, text and arrays."""
    return msgspec.msgpack.encode(model, enc_hook=_encode)


def load_model(data: bytes | msgspec.Raw, kind: type[Loaded]) -> Loaded:
    return msgspec.msgpack.decode(data, type=kind, dec_hook=_decode)


def _encode(value: np.ndarray | np.generic) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    buffer = io.BytesIO()
    np.save(buffer, value, allow_pickle=False)
    return buffer.getvalue()


def _decode(kind: type, data: bytes) -> np.ndarray:
    return np.load(io.BytesIO(data), allow_pickle=False)
