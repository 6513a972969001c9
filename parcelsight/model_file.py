"""Trained models as bytes: plain data in MessagePack, so that loading one cannot run code."""

import io
from typing import Any, TypeVar

import msgspec
import numpy as np

Loaded = TypeVar("Loaded")


def dump_model(model: Any) -> bytes:
    """Encodes dataclasses of numbers, text and arrays."""
    return msgspec.msgpack.encode(model, enc_hook=_encode)


def load_model(data: bytes, kind: type[Loaded]) -> Loaded:
    return msgspec.msgpack.decode(data, type=kind, dec_hook=_decode)


def _encode(value: np.ndarray | np.generic) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    buffer = io.BytesIO()
    np.save(buffer, value, allow_pickle=False)
    return buffer.getvalue()


def _decode(kind: type, data: bytes) -> np.ndarray:
    return np.load(io.BytesIO(data), allow_pickle=False)
