"""What a column can mean, and how those meanings are named in data frames."""

NUMBER_FACTS = (
    "year_built",
    "living_area",
    "lot_area",
    "percent_good",
    "replacement_cost",
    "land_value",
    "building_value",
    "total_value",
    "percent_complete",
    "share",
)
# Frames call the office's own grade `grade`; `condition` there is always A, B or C.
TEXT_FACTS = {
    "neighborhood": "neighborhood",
    "class": "property_class",
    "condition": "grade",
    "share_group": "share_group",
}
FACTS = (*TEXT_FACTS.values(), *NUMBER_FACTS)
SALE_ROLES = ("price", "date", "deed", "valid")
# What a file says of a row's latest sale. Any number of columns may be a `sale_mark`.
SALE_MARKS = ("parcel_count", "vacant_at_sale", "sale_mark")
ROLES = (
    "id",
    "map_id",
    "x",
    "y",
    "geometry",
    "address",
    "roll_year",
    "building",
    "parent_id",
    *TEXT_FACTS,
    *NUMBER_FACTS,
    "depreciation",
    "lot_unit",
    *SALE_ROLES,
    *SALE_MARKS,
)

# Keeps an office's other columns apart from the facts, whatever they are called.
ATTRIBUTE = "attribute:"
CONDITIONS = ("A", "B", "C")


def attribute_name(column: str) -> str:
    """What frames call one of an office's other columns."""
    # Every command loads the roles, and not all of them need pandas.
    from parcels.core.text import squash

    return ATTRIBUTE + squash(column)
