"""What the stored data lacks that will hurt the values, each with the likeliest remedy."""

import shlex

from django.db.models import Q

from parcels.core.mapping import Mapping
from parcels.core.records import KEY_SEPARATOR
from parcels.core.text import listing, squash
from parcels.models import Assessment, Jurisdiction, Outline
from parcels.services.importing.report import without_outline
from parcelsight.summary import Summary

MIN_LOCATED, MIN_JOINED = 0.5, 0.8
SHOWN_UNMATCHED = 5
_FACTS = {
    "living_area": ("living area", Q(living_area__gt=0)),
    "class": ("property class", ~Q(property_class="")),
}


def describe_join(jurisdiction: Jurisdiction, stored: Summary) -> Summary | None:
    """`stored` is the summary's part of that name."""
    active = stored["parcels"] - stored["retired"]
    if not (stored["outlines"] and active):
        return None
    unmatched = without_outline(jurisdiction).order_by("account")[:SHOWN_UNMATCHED]
    joined = jurisdiction.parcels.filter(joined_key__gt="").values("joined_key")
    unused = Outline.objects.filter(jurisdiction=jurisdiction).exclude(map_key__in=joined)
    is_failed = stored["without_outline"] > (1 - MIN_JOINED) * active
    return {
        "percent_of_accounts": round(100 * (1 - stored["without_outline"] / active), 1),
        "unmatched_accounts": listing(
            f"{each.account} ({each.map_keys.split(KEY_SEPARATOR)[0]})"
            if each.map_keys
            else each.account
            for each in unmatched.only("account", "map_keys")
        )
        or None,
        "unmatched_outlines": listing(
            unused.order_by("map_key").values_list("map_key", flat=True)[:SHOWN_UNMATCHED]
        )
        if is_failed
        else None,
    }


def find_gaps(
    jurisdiction: Jurisdiction, mappings: list[Mapping], stored: Summary, join: Summary | None
) -> list[str]:
    """`mappings` are those of all standing imports, the latest first.

    A gap stands until data fills it, or an import says that no column plays the role.
    """
    active = stored["parcels"] - stored["retired"]
    if not active:
        return []
    waived = {role for each in mappings for role, names in each.columns.items() if not names}
    likeliest = {role: name for each in reversed(mappings) for role, name in each.suggested.items()}
    gaps = []
    if join and join["percent_of_accounts"] < 100 * MIN_JOINED and "map_id" not in waived:
        gaps.append(
            f"Only {join['percent_of_accounts']:g}% of the accounts find an outline on the map. "
            "Import the roll again with --column map_id=NAME, joining columns as in A+B. If the "
            "map has no more, add --column map_id=."
        )
    elif stored["located"] < MIN_LOCATED * active and not waived & {"x", "y", "geometry", "map_id"}:
        who = f"Only {stored['located']:,} parcels have" if stored["located"] else "No parcel has"
        axes = [_option(axis, likeliest.get(axis)) for axis in "xy"]
        gaps.append(
            f"{who} a location. Import a parcel map or coordinates, or name their columns with "
            f"{' and '.join(axes)}. If the office has none, import with --column x=."
        )
    assessed = Assessment.objects.filter(parcel__jurisdiction=jurisdiction)
    for role, (label, is_given) in _FACTS.items():
        if role not in waived and not assessed.filter(is_given).exists():
            name = likeliest.get(role)
            remedy = f"The likeliest column is “{name}”. To use it" if name else "If there is one"
            gaps.append(
                f"No parcel has a {label}. {remedy}, import with {_option(role, name)}. If the "
                f"office has none, import with --column {role}=."
            )
    return gaps + [
        f"The column “{name}” looks like the sales' validity, and is not used. Add "
        f"{_option('valid', name)}, or --column valid= if it is not."
        for name in _unused_validity(mappings)
    ]


def _option(role: str, name: str | None) -> str:
    return "--column " + shlex.quote(f"{role}={name or 'NAME'}")


def _unused_validity(mappings: list[Mapping]) -> list[str]:
    """Unless a later import of such a file has settled which column gives it."""
    settled: set[str] = set()
    found = []
    for each in mappings:
        if "valid" in each.columns:
            settled |= set(map(squash, each.header))
        elif (name := each.suggested.get("valid")) and squash(name) not in settled:
            found.append(name)
            settled.add(squash(name))
    return found
