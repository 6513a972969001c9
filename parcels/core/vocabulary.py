"""What offices call their columns. Names are compared without case, accents or punctuation."""

import re

from parcels.core.text import squash

# For each role, patterns from the surest to the weakest.
_NAMES = {
    "id": [
        r"(parcel|prcl|parc|tax|taxparcel|property|prop|account|acct)(id|no|nbr|num|number|key)"
        r"|parcel|account|acct|parid|pid|pin(10|14)?|apn|ain|upi|bbl|sbl|folio(no|number)?|strap"
        r"|tms|ssl|schedule(no|num|number)?|uprn|egrid|assessorid|rollnumber|parcel(identification|identifier)(number)?"
        r"|refcat|referenciacatastral|id(parcelle|u)|flurstucks?(kennzeichen|nummer)"
        r"|grundstucksnummer|perceel(id|nummer)",
        r"id|identifier|key|(house|home|listing|unit|object)(key|nr)|(house|home|listing)id",
    ],
    "map_id": [r"mapid|maplot|mapblocklot|mbl|mblu|mapkey|mapparcel", r"gis(id|pin|link|key)|gpin"],
    "x": [
        r"(center|centre|centroid|point|parcel)?(lon|lng|long|longitude|longitud|langengrad)",
        r"(center|centre|centroid|point|coord)?x(coord|coordinate)?|easting|rechtswert",
    ],
    "y": [
        r"(center|centre|centroid|point|parcel)?(lat|latitude|latitud|breitengrad)",
        r"(center|centre|centroid|point|coord)?y(coord|coordinate)?|northing|hochwert",
    ],
    "address": [
        r"(site|situs|property|prop|physical|street|full|location)(address|addr)|propertylocation",
        r"address|addr|situs|location|prcllocn|adresse|direccion|adres|indirizzo",
    ],
    "neighborhood": [
        r"(neighbou?rhood|nbhd|nghbrhd|neigh|nbrhd)(code|cd|id|name|no)?|marketarea",
        r"stadtteil|ortsteil|quartier|barrio|wijk|buurt|suburb|district|bezirk",
        r"zip(code|5)?|post(al)?code|plz|codepostal",
        r"city|town|township|municipality|commune|gemeinde|ort",
    ],
    "class": [
        r"(property|prop|parcel|assessment)class(code)?|class(code)?",
        r"(land|property|prop)?use(code|cd)|luc|doruc|landuse",
        r"(property|prop|general|home)(use)?type|usetype|nutzung(sart)?|typelocal",
    ],
    "roll_year": [r"(roll|tax|assessment|assess|asmt|asmnt|assmt|fiscal)(year|yr)|steuerjahr"],
    "building": [r"(building|bldg|bld|card)(no|num|nbr|number|seq)|card"],
    "parent_id": [r"(parent|predecessor)(parcel|pin|pid|apn|account)?(id|no|number)?|splitfrom"],
    "year_built": [
        r"(actual|act|orig|original)?(year|yr)(built|blt|constructed|ofconstruction)|ayb"
        r"|(built|build|construction)(year|yr)|built|baujahr|bouwjaar|annee(de)?construction"
        r"|ano(de)?construccion|annocostruzione",
    ],
    "living_area": [
        r"(total|tot|gross|gr)?(living|liv|lvg)(area|space)?(sqft|sf|sqm|m2)?|arealiving|tla|gla|sfla"
        r"|(sqft|sf|sqm)(living|liv|main|finished)|(finished|heated|fin)(area|sqft|sf)"
        r"|totallivablearea|wohnflache(m2|qm)?|surfacehabitable|surfacereellebati|woonoppervlakte",
        r"(building|bldg|floor|house|home)(area|sqft|sf|size)(sqft|sqm|m2)?|sqft|squarefeet"
        r"|squarefootage|grosssquarefeet|superficie(construida)?",
    ],
    "lot_area": [
        r"(lot|land|parcel|site|plot)(area|size|sqft|sf|squarefeet)(sqft|sf|sqm|m2|acres)?|sqftlot"
        r"|grundstucksflache(m2|qm)?|surfaceterrain|perceeloppervlakte",
        r"(lot|land|total|calc|deed|gis)?(acres|acreage|hectares)|ttllndareaacres",
    ],
    "condition": [
        r"(overall|physical|building|bldg|house|dwelling)?(condition|cond)(code|desc|rating|grade)?"
        r"|cdu|zustand|etat|estado(deconservacion)?|onderhoud",
    ],
    "percent_good": [r"(percent|pct|perc)good|good(percent|pct)"],
    "replacement_cost": [r"(replacement|repl|reproduction)cost(new)?|rcn"],
    "land_value": [
        r"(assessed|appraised|market|av|mkt)?(land|lnd)(value|val|assessment|av)|(assessed|av)land"
        r"|ttlassesslnd|bodenwert",
    ],
    "building_value": [
        r"(assessed|appraised|market|av|mkt)?(building|bldg|imp|impr|improvements?)"
        r"(value|val|assessment|av)|(assessed|av)(building|bldg|improvements?)|ttlassessbldg"
        r"|valueafterdepreciation|depreciatedvalue|rcnld|gebaudewert",
    ],
    "total_value": [
        r"(total|tot)(assessed|appraised|market)?(value|val|assessment|av)|ttlassess"
        r"|(assessed|av)total",
        r"(assessed|appraised|market|just|a)(value|val)|assessment|jv",
    ],
    "price": [
        r"(last|latest|recent)?(sales?|sold|sell|selling|purchase|transaction|transfer|close)"
        r"(price|amount|amt|prc)(usd|eur|gbp)?|price(paid|usd|eur|gbp)?|consideration|sprice"
        r"|kaufpreis|preis|prix(devente)?|valeurfonciere|precio(deventa)?|koopsom|prezzo",
    ],
    "date": [
        r"(last|latest|recent)?(sales?|sold|transaction|transfer|close|closing|purchase)(date|dt)"
        r"|date(of)?(sale|sold|transfer)|sdate|soldon|(ver)?kaufdatum|date(de)?(vente|mutation)"
        r"|fecha(de)?venta",
        r"(deed|document|doc|instrument|recording|recorded)date",
        r"date|datum|fecha",
    ],
    "deed": [
        r"deed(no|num|number|id|ref|reference)?|book(page|pg)|idmutation"
        r"|(sale)?(document|doc|instrument)(no|num|number|id)|excisetaxnbr",
    ],
    "valid": [
        r"(is)?(sale)?(valid|validity|qualified|qualification|armslength)(sale)?(code|flag)?"
        r"|salecondition",
    ],
    # Pieces that are joined into a role.
    "sale_year": [r"(year|yr)(of)?(sold|sale)|(sales?|sold|s)(year|yr)"],
    "sale_month": [r"(month|mo|mon)(of)?(sold|sale)|(sales?|sold|s)(month|mo|mon)"],
    "sale_day": [r"day(of)?(sold|sale)|(sales?|sold|s)day"],
    "book": [r"(deed|sale)?book"],
    "page": [r"(deed|sale)?page"],
}
# Of several sales on a row, the first is the latest.
_NUMBERED = ("price", "date", "deed", "valid", "sale_year", "sale_month", "sale_day")
_PATTERNS = {role: [re.compile(p) for p in patterns] for role, patterns in _NAMES.items()}
# What appraisal systems put before a name to say which of their tables it came from.
_TABLE_PREFIX = re.compile(r"roll|rem|vns|cns|prc|lnd|char|meta|loc|res|current|cur")

# A shapefile cuts names to ten characters. These are the longer ones that are worth restoring.
_CUT_LENGTH = 10
_LONG_NAMES = """
    parcelnumber accountnumber propertyid siteaddress situsaddress propertyaddress neighborhood
    propertyclass landusecode assessmentyear yearconstructed livingarea buildingvalue
    improvementvalue totalvalue assessedvalue appraisedvalue marketvalue percentgood
    replacementcost overallcondition saleamount consideration
"""


def name_rank(column: str, role: str) -> float | None:
    """How surely a name means a role: 0 is surest, and None is not at all."""
    name = squash(column)
    if len(column) == _CUT_LENGTH:
        name = (
            next((long for long in _LONG_NAMES.split() if long.startswith(name)), name)
            if len(name) >= 8
            else name
        )
    if role in _NUMBERED:
        name = name.removesuffix("1")
    prefix = _TABLE_PREFIX.match(name)
    for tier, pattern in enumerate(_PATTERNS[role]):
        if pattern.fullmatch(name):
            return tier
        if prefix and pattern.fullmatch(name[prefix.end() :]):
            return tier + 0.5
    return None
