"""The bytes of a text file, plain or gzipped, which is measured before it is held."""

import gzip
import zlib
from pathlib import Path

from bs4 import UnicodeDammit

from parcels.core import limits
from parcelsight.errors import InputError

BLOCK_BYTES = limits.MB


def likely_encoding(data: bytes) -> str:
    found = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).original_encoding
    return found or "utf-8"


def read_text_bytes(path: Path, packed_bytes: int) -> bytes:
    is_packed = path.suffix.lower() == ".gz"
    size = feeds = returns = line_bytes = 0
    try:
        with path.open("rb") as stored, gzip.open(stored) if is_packed else stored as file:
            while block := file.read(BLOCK_BYTES):
                size += len(block)
                feeds, returns = feeds + block.count(b"\n"), returns + block.count(b"\r")
                last_end = max(block.rfind(b"\n"), block.rfind(b"\r"))
                line_bytes = line_bytes + len(block) if last_end < 0 else len(block) - last_end
                limits.check_unpacked_table(size, min(packed_bytes, stored.tell()), path.name)
                limits.LINE_BYTES.check(line_bytes, f"A line of {path.name}")
                limits.ROWS.check(max(feeds, returns) - 1, path.name)
            file.seek(0)
            return file.read(size)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{path.name} is cut off or damaged: {error}.") from error
