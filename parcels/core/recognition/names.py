"""How surely a column's name means a role, from 0 to 1.

A name must hold one of the role's phrases. Any other known word that the role does not allow
rules it out, as `garage` does in `Garage Year Built`, and an unknown word weakens it.
"""

from dataclasses import dataclass, replace
from functools import cache

from parcels.core.words import Words, words_of

# A role is given from this score on, and is worth suggesting from the lower one.
LIKELY, POSSIBLE = 0.5, 0.25
SURE = 0.85
UNKNOWN_WORD_COST, UNKNOWN_TAG_COST = 0.3, 0.08
# A parcel's "reference" is a little less surely its id than its "number" is.
REFERENCE_COST = 0.07
# Appraisal systems tag a name with their table's initials, as in `vns ayb`.
MAX_TAG_LENGTH = 3


@dataclass(frozen=True)
class Naming:
    """Each phrase with its score, and the other words allowed, with any cost after a colon."""

    phrases: str
    allowed: str = ""


_VALUE = (
    "value amount current total roll currency market appraised assessed:.05 property parcel actual "
    "full fiscal year:.2 tax:.15 proposed:.1 region:.1 town:.1 taxable:.55 cost:.2 "
    "net:.2 new:.05 count:.05"
)
_AREA = "area sqft sqm square total current calculated:.05 actual property number:.1"
_CODE = "code id number description:.03 name:.03 current property parcel main"
_SALE = "sale current property parcel:.1 main"
_KEY = "id number code parcel property tax assessed account pin current full main gis:.25 region:.1"
_PART = "number id code tax parcel assessed property"
_DEGREES = "point parcel property site location gis shape map address:.05"
_NAMINGS = {
    "id": Naming(
        "pin 1, parcel id 1, parcel number 1, tax id 1, parcel .95, parcel code .9, account .95, "
        "property id .9, property number .9, property code .6, assessed id .9, roll number .9, "
        "assessed number .85, tax number .7, tax lot id .8, id .6, house id .6, unit id .5, "
        "row parcel .7",
        f"{_KEY} roll",
    ),
    "map_id": Naming(
        "map id .95, map lot 1, map block lot .95, map parcel .95, gis id .9, gis pin .9, "
        "location id 1, block lot .7, tax map .6, gis parcel .8, shape id .5, gis number .7, "
        "tax lot .5, gis code .6",
        f"{_PART} map gis pin",
    ),
    "x": Naming("longitude 1, x .8", f"{_DEGREES} x"),
    "y": Naming("latitude 1, y .8", f"{_DEGREES} y"),
    "address": Naming(
        "site address 1, property address 1, street address 1, full address 1, parcel address 1, "
        "location address 1, property location 1, address .85, site .7, location .75",
        "site property parcel street full location row description main",
    ),
    "street": Naming(
        "street name 1, street .8, location name .5, site name .5, address .6",
        "site property parcel location address full",
    ),
    "house_number": Naming(
        "street number 1, house number 1, address number .9, location number .9, site number .8",
        "site property parcel location address street house",
    ),
    "neighborhood": Naming(
        "neighborhood 1, market area .95, district .72, zip .66, town .58, area code .3, ward .3",
        f"{_CODE} assessed appraised land:.02 site location residential market area",
    ),
    "class": Naming(
        "property class 1, class .95, use code .9, land use .9, property use .9, use .8, "
        "property type .82, use type .82, house type .7, parcel type .55, type .5, "
        "building class .72, category .55, property category .75, building type .4, model .3, "
        "style .2, account type .5, building use .65",
        f"{_CODE} class use type group category assessed overall region:.02 tax:.25 land:.02 "
        "proposed residential:.1",
    ),
    "roll_year": Naming(
        "roll year 1, tax year 1, assessed year 1, fiscal .95, appraised year .8, value year .8, "
        "list year .7",
        "year current roll tax assessed property",
    ),
    "building": Naming(
        "building number .9, card 1, building sequence .9, improvement number .6",
        "number sequence building residential",
    ),
    "parent_id": Naming("parent 1, split .3, split parcel .6, split pin .6", _KEY),
    "year_built": Naming(
        "year built 1, built .8, building year .6, house year .55, improvement year .5",
        "actual building house main residential improvement property date:.2",
    ),
    "living_area": Naming(
        "living area 1, finished area .92, main area .8, residential area .8, building area .7, "
        "house area .72, floor area .68, improvement area .6, sqft .62, sqm .55, gross area .56, "
        "above area .6, living .55, built area .6, total area .4, area .3, unit area .55",
        f"{_AREA} living finished main residential building house gross:.03 net above:.05 grade "
        "floor:.02",
    ),
    "lot_area": Naming(
        "lot area 1, land area 1, parcel area .95, site area .9, acre .85, hectare .85, "
        "property area .4, lot .2",
        f"{_AREA} acre hectare lot land parcel gross deed legal gis:.06 map:.06 assessed tax",
    ),
    "lot_unit": Naming(
        "lot unit .9, land unit .9, area unit .7, lot measure .9, land measure .9, measure .6, "
        "area measure .8, unit .5, land type .5, lot type .5, area type .5",
        "area code type unit measure lot land parcel description",
    ),
    "condition": Naming(
        "condition 1",
        "overall site building house improvement property residential current code id rate "
        "description:.03 type:.1 depreciation utility:.15 exterior:.35 living:.4",
    ),
    "percent_good": Naming("percent good 1", "overall building total current site:.1"),
    "depreciation": Naming("depreciation .8", "percent total overall building site:.1 rate"),
    "percent_complete": Naming("percent full 1", "building built improvement house"),
    "replacement_cost": Naming(
        "replacement cost 1, cost new .9, replacement value .8", "new building total value current"
    ),
    "land_value": Naming(
        "land value 1, land assessed .95, land market 1, land appraised 1, site value .7, "
        "lot value .7, land .35",
        _VALUE,
    ),
    "building_value": Naming(
        "building value 1, building assessed .95, building market 1, building appraised 1, "
        "improvement value 1, improvement assessed .95, improvement market 1, improved value .8, "
        "improvement appraised 1, depreciated value .9, value after depreciation .9, "
        "house value .4, building .35, improvement .35",
        f"{_VALUE} building improvement",
    ),
    "total_value": Naming(
        "total value 1, total assessed .97, total market 1, total appraised 1, market value .92, "
        "appraised value .92, assessed value .88, assessed .75, appraised .7, current value .7, "
        "parcel value .7, property value .7, full value .8, actual value .7, value .4, total .35, "
        "market .6",
        _VALUE,
    ),
    "share": Naming(
        "share .6, tieback share 1, building share .9", "rate percent tieback parcel pin card:.1"
    ),
    "share_group": Naming("tieback 1, share group 1, share id .7", "id pin parcel number group"),
    "price": Naming(
        "sale price 1, sale amount 1, price .95, sale value .6, deed amount .6, amount .3",
        f"{_SALE} amount currency total:.1 deed:.05 recording:.05 actual house full valid:.1",
    ),
    "date": Naming(
        "sale date 1, deed date .75, recording date .7, date .55, sale .5",
        f"{_SALE} deed:.03 recording:.05 total:.1",
    ),
    "sale_year": Naming("sale year 1, deed year .6", _SALE),
    "sale_month": Naming("sale month 1, deed month .6", _SALE),
    "sale_day": Naming("sale day 1, deed day .6", _SALE),
    "deed": Naming(
        "deed number 1, deed id .9, deed .8, book page .95, legal id .8, excise number .9, "
        "recording number .8, sale id .5, sale number .45",
        f"{_SALE} id number deed tax recording",
    ),
    "book": Naming("book 1", f"{_SALE} deed number recording legal"),
    "page": Naming("page 1", f"{_SALE} deed number recording legal"),
    "valid": Naming(
        "valid 1, valid invalid 1, sale condition .9, invalid code .9, invalid reason .9, "
        "not valid code .9, not use code .8, invalid .7, "
        "sale quality .8, quality code .4, sale value .45, sale code .45, "
        "sale description .45, sale type .4, sale reason .45, sale flag .4, sale category .4, "
        "sale class .4, market sale .45, quality .3, deed type .3, deed code .25, "
        "verified .4",
        f"{_SALE} code id flag description type length reason market quality deed:.1",
    ),
    "parcel_count": Naming(
        "parcel count 1, parcel number .95, multi parcel .9, multi sale .9, multi property .9, "
        "lot count .5, property count .3, multi .5, total parcel .6",
        f"{_SALE} parcel flag deed number total code",
    ),
    "vacant_at_sale": Naming(
        "vacant sale 1, vacant improved .9, improved sale .9, land sale .7, sale type .5, "
        "sale category .5, sale class .5",
        f"{_SALE} flag code land lot vacant improved description",
    ),
    # A yes in such a column says that the sale shows no market price.
    "sale_flag": Naming(
        "not market price 1, foreclosure 1, family sale 1, family flag .55, invalid .9, "
        "not valid 1, not market .9, "
        "multi parcel 1, multi sale 1, multi property 1, sale filter .8",
        f"{_SALE} parcel flag length deed code type full",
    ),
    # Such a column describes the sale in words.
    "sale_terms": Naming(
        "sale type 1, deed type 1, sale description 1, sale reason 1, sale condition 1, deed .6, "
        "sale code 1, valid 1, invalid 1, sale category 1, reason .5",
        f"{_SALE} deed code id description type name length reason",
    ),
    # The parts of an id.
    "borough": Naming("borough 1", _PART),
    "map": Naming("map 1, major 1, section .8", _PART),
    "block": Naming("block 1", _PART),
    "lot": Naming("lot 1, minor 1, parcel .8", _PART),
    "lot_suffix": Naming("suffix 1, unit 1, quality .6", f"{_PART} map block lot"),
    "district": Naming("district 1, ward 1, town 1, region .8", _PART),
}
_OF_A_SALE = {"price", "date", "deed", "book", "page", "valid", "parcel_count", "vacant_at_sale"}
_OF_A_SALE |= {"sale_year", "sale_month", "sale_day", "sale_flag", "sale_terms"}
# `Condition 1` and `Address 2` are not the condition and the address.
_FIRST_COST = {"condition": 0.55}


def name_score(name: str, role: str) -> float:
    return score_words(words_of(name), role)


def score_words(words: Words, role: str) -> float:
    phrases, allowed = _parsed(role)
    best = max(
        (
            score - sum(allowed.get(word, 1) for word in words.meanings - phrase)
            for phrase, score in phrases
            if phrase <= words.meanings
        ),
        default=0,
    )
    unknown = sum(
        UNKNOWN_TAG_COST if len(word) <= MAX_TAG_LENGTH else UNKNOWN_WORD_COST
        for word in words.unknown
    )
    return max(best - unknown - sum(_number_cost(n, role) for n in words.numbers), 0)


def earlier_sale(words: Words) -> tuple[Words, tuple[bool, tuple[int, ...]]]:
    """A name without what says which of a row's sales it is about, and that mark."""
    is_prior = "prior" in words.meanings
    meanings = words.meanings - {"prior"}
    if is_prior and words.numbers:
        meanings -= {"id"}
    return replace(words, meanings=meanings | {"sale"}, numbers=()), (is_prior, words.numbers)


def _number_cost(number: int, role: str) -> float:
    if role.endswith("_value") and 1990 <= number <= 2100:
        # Of several years' values, the latest wins.
        return (2100 - number) / 1000
    if role in ("id", "neighborhood", "x", "y") and number > 2:
        # A length or a datum, as in PIN14, ZIP5 and WGS84.
        return 0.02
    if number == 1:
        return _FIRST_COST.get(role, 0.01 if role in _OF_A_SALE else 0.1)
    return 1 if role in _OF_A_SALE else 0.55


@cache
def _parsed(role: str) -> tuple[list[tuple[frozenset[str], float]], dict[str, float]]:
    naming = _NAMINGS[role]
    phrases = [phrase.split() for phrase in naming.phrases.split(",")]
    costs = (word.partition(":") for word in naming.allowed.split())
    return (
        [(frozenset(words), float(score)) for *words, score in phrases],
        {"reference": REFERENCE_COST} | {word: float(cost or 0) for word, _, cost in costs},
    )
