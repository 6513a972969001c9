"""Old GeoJSON may link to its coordinate system, and GDAL would fetch whatever address it names."""

import json
import re
from pathlib import Path

from parcels.core import limits
from parcelsight.errors import InputError

LONGEST_CRS_BYTES = 2**16
# The name in any spelling that GDAL takes, unless a plain value follows it, or it is one.
_CRS_MEMBER = re.compile(
    rb"""(?i)["'](?:c|\\u00[46]3)(?:r|\\u00[57]2)(?:s|\\u00[57]3)"""
    rb"""(?:\\u0000|["'](?!\s*(?:[,}\]\w"]|:\s*[\w"-])))\s*:?\s*"""
)


def refuse_linked_crs(path: Path) -> None:
    with path.open("rb") as file:
        text = file.read(LONGEST_CRS_BYTES)
        while text:
            text += file.read(limits.MB)
            # The end is searched with the next block, unless there is none.
            settled = len(text) - LONGEST_CRS_BYTES * bool(file.peek(1))
            for member in _CRS_MEMBER.finditer(text):
                if member.start() < settled and not _is_named(text, member.end()):
                    raise InputError(
                        f'{path.name} has a "crs" that links elsewhere or is damaged. Remove it, '
                        "and add --crs, as in --crs EPSG:2263."
                    )
            text = text[settled:]


def _is_named(text: bytes, start: int) -> bool:
    try:
        crs, _ = json.JSONDecoder().raw_decode(
            text[start : start + LONGEST_CRS_BYTES].decode(errors="replace")
        )
    except (ValueError, RecursionError):
        return False
    return not re.search(r'(?i)"(href|url)', json.dumps(crs))
