"""Facts and attributes in the shape that assessments and sale listings store them."""

import pandas as pd

from parcels.core.frames import RowFrame
from parcels.core.json_rows import encode_rows
from parcels.core.roles import ATTRIBUTE, FACTS, NUMBER_FACTS, TEXT_FACTS

# Columns that a file lacks keep their stored values.
REPLACE = {"attributes": "stored.attributes || given.attributes"}
FILL_BLANKS = {
    "attributes": "jsonb_strip_nulls(given.attributes) || stored.attributes",
    "buildings": "coalesce(stored.buildings, given.buildings)",
    **{name: f"coalesce(stored.{name}, given.{name})" for name in NUMBER_FACTS},
    **{name: f"coalesce(nullif(stored.{name}, ''), given.{name})" for name in TEXT_FACTS.values()},
}


def stored_description(rows: RowFrame) -> pd.DataFrame:
    attributes = rows[[name for name in rows if name.startswith(ATTRIBUTE)]]
    named = attributes.rename(columns=lambda name: name.removeprefix(ATTRIBUTE))
    return rows[[name for name in FACTS if name in rows]].assign(attributes=encode_rows(named))
