"""Column names that mark a price, a value, a sale, an id or an income."""

import re

from parcels.core.personal import is_personal

OF_MEANS = "It tells of people's means, not of the property."
_OF = "land|lnd|bldg|building|imp|impr|tot|total|mkt|market|just|misc|prior|prev"
_PER = "sq|sf|m2|acre|unit|room|foot"
_NUMBERED = (
    "account|acct|parcel|property|prop|record|rec|row|card|serial|seq|sequence|permit|file|case|ref"
    "|reference|house|hse|street|st|str|address|addr|situs|location|start|end|alternate|alt|unit|apt"
    "|apartment|suite|lot|span|roll|bill|entry|line"
)
# What a property earns is a fact about it.
_EARNED = "rent|rental|operating|gross|net|potential|producing|restricted"
# Long stems count anywhere. Short ones count as words, or run together with a telling partner.
_PATTERNS = {
    "It is a value or a price.": (
        rf"price|prix|preis|precio|assess|apprais|asmt|assd|ppsf|mortgage|exempt|estimate|wert\b"
        rf"|(?<!\br )(?<!\bu )(?<!\br)value|\bper ?({_PER})|({_OF})(val|av|tax|cost)\b|\bav({_OF})"
        r"|\b(val|avm?|psf|rcn|cost|loan|stamps?|amount|amt)\b|(?<!area )(?<!area)ratio\b"
        r"|\btax(es|able|amt|bill|paid|due)?\b(?! ?(dist|area|code|rate area|zone))"
    ),
    "It describes a sale, which unsold parcels do not have.": (
        r"\b(sales?|sold|deed|book|transfer|listing|dom|qualified)\b(?! ?(floor|area|acre))"
        r"|\b(sales?|deed)(type|cond|date|yr|year|mo|code|terms|book|page|qual)|(yr|mo|year)sold"
        r"|instrument|financ|days ?on ?market|recording|conveyance|foreclos|concession|validity"
        r"|arm ?s ?length|\b(terms|page|pg|bk|liber|folio)\b|legal ?ref|bookpa?ge?|\bdoc(ument)?\b"
    ),
    "It identifies a record.": (
        r"^((object|row|record|global|unique|gis)? ?id|(ogc)? ?fid|order|row ?names?|index)$"
        rf"|(^| )({_NUMBERED}) ?(no|nr|num|nbr|number|id|key)$|\b(pin|apn|pid|guid|uuid|recno)\b"
        r"|^(account|acct|seq|sequence|serial|span|hausnummer)$|\bmblu\b"
        r"|^(tax ?)?(map|block|plat|map ?(block ?)?lot)( ?(no|nr|num|nbr|number))?$"
    ),
    OF_MEANS: (
        rf"^(?!.*\b({_EARNED})\b).*(income|\b(hh|med) ?inc\b|\bmhi\b)|poverty|unemploy|earnings"
        r"|\bwages?\b|bachelor|einkommen|\brevenu\b"
    ),
}


def reason_by_name(label: str) -> str | None:
    if is_personal(label):
        return "It concerns a person, not the property."
    words = spaced_name(label)
    return next((why for why, pattern in _PATTERNS.items() if re.search(pattern, words)), None)


def spaced_name(label: str) -> str:
    """The words of a column's name in lower case, with a space between them and no digits."""
    return " ".join(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label).lower()))
