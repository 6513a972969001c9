"""Rewords the commands' messages for a page, which has fields and shows no path on the server."""

import re
from collections.abc import Mapping
from tempfile import gettempdir
from typing import Any

from django.conf import settings

from parcels.management.options import DATE_ORDERS, DECIMAL_MARKS

_QUOTES = "\"'"
# An option, and after it perhaps a value: quoted, with a digit or an equals sign, or a choice.
_OPTION = re.compile(
    r"""--([a-z][a-z-]*)(?: ("[^"]*"|'[^']*'|[\w:-]*[\d=][\w=:-]*|"""
    + "|".join([*DATE_ORDERS, *DECIMAL_MARKS])
    + "))?"
)
_SENTENCE_END = re.compile(r"(?<=[.?])\s+(?=[A-Z“])")
_REMARKS_FILE = re.compile(r"\s*(See|All are listed in) /.*remarks-\w+\.csv\.?")


def in_page_words(said: Any, labels: Mapping[str, str]) -> Any:
    """A message or a summary, with the `labels` of fields in place of options.

    Advice to use an option for which the page has no field is left out.
    """
    if isinstance(said, dict):
        return {key: in_page_words(value, labels) for key, value in said.items()}
    if isinstance(said, list):
        return [in_page_words(each, labels) for each in said]
    if not isinstance(said, str):
        return said

    def name_field(option: re.Match[str]) -> str:
        if (name := option[1].replace("-", "_")) not in labels:
            return option[0]
        label = f"“{labels[name]}”"
        return f"{option[2].strip(_QUOTES)} in {label}" if option[2] else label

    said = _REMARKS_FILE.sub("", said)
    for folder in (str(settings.HOME), gettempdir()):
        said = re.sub(rf"{re.escape(folder)}/(\S*/)?", "", said)
    first, *others = _SENTENCE_END.split(_OPTION.sub(name_field, said))
    return " ".join([first, *(each for each in others if not _OPTION.search(each))])
