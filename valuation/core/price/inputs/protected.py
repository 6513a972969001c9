"""Finds the columns that describe people. They may group a ratio study, but never set a price."""

import re

import pandas as pd

from valuation.core.price.inputs.leaky_names import spaced_name

PROTECTED = "It tells of people's race, ethnicity, religion, sex or age, which may not set a value."
_SHARE = r"pct|perc|percent\w*|share|prop|proportion|frac|fraction|pop|population|residents?"
_PEOPLE = r"owners?|buyers?|sellers?|heads?|householders?|hh|residents?|occupants?|tenants?|pop\w*"
_GROUPS = (
    r"white|black|blk|asian|native|indian|aian|pacific|islander|males?|men|women|seniors?|elderly"
    r"|child\w*|kids|youth|minors|adults?|retire\w*|immigrants?|foreign"
)
_NAME = re.compile(
    r"\b(races?|racial|sex|gender|females?|faith|creed|caste|ancestry|nationality|dob|latin[oax]s?)\b"
    r"(?! ?(track|course|st\b|street|road))"
    r"|ethni|religio|hisp|minorit|non ?white|african|caucas|bipoc|foreign ?born|national origin"
    r"|catholic|protestant|jewish|muslim|christian|hindu|birth|geschlecht|konfession|\braza\b|\bsexo?e?\b"
    rf"|\b({_SHARE}) ?(of |nh ?)?({_GROUPS}|race|females?)\b|\b({_GROUPS}) ?(alone ?)?({_SHARE})\b"
    rf"|^(nh ?)?(white|black|asian|males?|seniors|elderly|children)( alone| nh)?$"
    rf"|\b({_PEOPLE}) ?(s )?(median |mean |avg )?(age|race|sex)\b|\bage (of )?(the )?({_PEOPLE})\b"
    r"|\b(median|med|mean|avg|average) ?age$"
    rf"|\b({_SHARE}) ?(of )?(aged?|over|under|plus)( (over|under|plus|and|to|up|older|years))*$"
    rf"|^(aged?|over|under)( (over|under|plus|and|to|up|older))* ({_SHARE})$"
    r"|^aged? (over|under|plus|up|to|and over)$"
)
_OF_BUILDINGS = re.compile(r"\b(building|bldg|house|housing|home|structure|roof|stock)s?\b.* age$")
# Not "white" and "black", which are colours of walls and roofs too.
_TELLING_LEVEL = re.compile(
    r"hispanic|latin[oax]|asian|african|caucasian|catholic|protestant|jewish|muslim|hindu|christian"
    r"|buddhist|^(fe)?male$|^(wo)?man$|american indian|native american"
)
MAX_LEVELS = 20


def is_protected(label: str, column: pd.Series | None = None) -> bool:
    words = spaced_name(label)
    if _NAME.search(words) and not _OF_BUILDINGS.search(words):
        return True
    if column is None or pd.api.types.is_numeric_dtype(column):
        return False
    levels = {str(level).lower() for level in column.dropna().unique()[: MAX_LEVELS + 1]}
    telling = [level for level in levels if _TELLING_LEVEL.search(level)]
    counted = len(telling) + len(levels & {"white", "black"})
    return bool(telling) and len(levels) <= MAX_LEVELS and counted >= max(2, len(levels) / 3)
