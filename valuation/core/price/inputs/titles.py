"""Readable names for an office's columns: "Number of baths" for `vns num baths`."""

import re

from parcels.core.vocabulary import TABLE_TAGS

SHORT_UNITS = {"sqft": "sq ft", "sqm": "m²", "acre": "acres", "hectare": "ha"}
_PAIRS = """
    abv above|abvgr above ground|bdrms bedrooms|bedrm bedrooms|bedrms bedrooms|bathrm bathroom
    |bldg building|blt built|bsmt basement|cd code|cnt count|cond condition|dist district
    |eff effective|ext exterior|exter exterior|extwall exterior wall|fbath full baths|fin finished
    |flr floor|gar garage|gr ground|grd ground|hbath half baths|hbaths half baths|int interior
    |liv living|lnd land|locn location|matl material|nbhd neighborhood|nbr number|nr number
    |num number|numof number of|pct per cent|prcl parcel|qc quality|qu quality|qual quality
    |remod remodelled|rms rooms|struct structure|tot total|ttl total|unf unfinished|yr year
    |sf area|sqft area|ac AC
"""
_SPELLED_OUT = dict(pair.strip().split(" ", 1) for pair in _PAIRS.split("|"))
_WORD = re.compile(r"\d+(?:st|nd|rd|th)\b|[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")


def readable_title(column: str) -> str:
    words = [word.lower() for word in _WORD.findall(column)]
    words = words[len(words) > 1 and words[0] in TABLE_TAGS :]
    words = words[: -1 if len(words) > 1 and words[-1] in ("desc", "descr") else None]
    title = " ".join(_SPELLED_OUT.get(word, word) for word in words)
    # A name with nothing to spell out keeps the office's own spelling.
    if title.replace(" ", "") == re.sub(r"[\W_]", "", column.lower()):
        return column.replace("_", " ")
    return re.sub(r"^number (?!of\b)", "number of ", title)
