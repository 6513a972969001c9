"""Finds how a table names the parcels and outlines that are already stored."""

from dataclasses import dataclass, field

import pandas as pd

from parcels.core.accounts import stored_ids
from parcels.core.bundle import Part, recognised
from parcels.core.joins import MIN_RATE, find_join, join_layer
from parcels.core.keys import KeyIndex
from parcels.core.mapping import Columns, Mapping, evaluate_each, is_alike, used_columns
from parcels.core.membership import is_among
from parcels.core.recognition.columns import ROLL_ROLES
from parcels.core.recognition.contents import spread
from parcels.core.records import KEY_SEPARATOR, Records, map_keys
from parcels.core.roles import ATTRIBUTE, attribute_name
from parcels.core.table import Table
from parcels.core.text import as_code, loose_key, squash
from parcels.models import Assessment, Jurisdiction, Outline, Parcel, SaleListing
from parcels.services.frames import attribute_labels, load_parcels, parcel_keys, sample_keys
from parcelsight.database.frames import execute, read_frame, update_rows
from parcelsight.database.keys import key_list
from parcelsight.database.large_reads import read_large_frame, read_large_sql

SAMPLE_PARCELS = 2000
# Where this share of a file's ids is stored, they are the right ones, and the rest are new.
MIN_KNOWN_IDS = 0.2
_ID, _MAP_ID = "parcel id", "map id"


@dataclass
class Joined:
    columns: Columns = field(default_factory=dict)
    # The expression, in the stored accounts' attributes, that names this layer's outlines.
    by_attributes: str | None = None


def join_to_stored(
    jurisdiction: Jurisdiction | None, part: Part, remembered: list[Mapping]
) -> Joined:
    """The columns by which a table joins, where they are not those that it would be read by."""
    if jurisdiction is None or not remembered:
        return Joined()
    alike = next((each for each in remembered if is_alike(part.table, each)), None)
    outlines = Outline.objects.filter(jurisdiction=jurisdiction)
    is_settled = alike is not None and ("map_id" in alike.columns or not outlines.exists())
    if is_settled:
        return Joined()
    read = recognised(part.name, part.table, part.stated, remembered)
    if read.has_outlines:
        is_layer = not (read.played & ROLL_ROLES or alike or part.stated.keys() & {"id", "map_id"})
        return _join_layer(jurisdiction, read) if is_layer else Joined()
    columns: Columns = {}
    if alike is None and "id" not in part.stated and (found := _id_column(jurisdiction, read)):
        columns["id"] = read.roles["id"] = [found]
    if outlines.exists() and "map_id" not in part.stated and (key := _map_key(jurisdiction, read)):
        columns |= {"map_id": [key]} | ({"id": read.roles["id"]} if "id" in read.played else {})
    return Joined(columns)


def give_map_keys(jurisdiction: Jurisdiction, expression: str) -> None:
    """Makes stored attributes the accounts' map keys, as if their import had named them."""
    names = sorted({name for option in expression.split("|") for name in option.split("+")})
    cells = _stored_attributes(jurisdiction, names)
    keys = map_keys(Table(cells), expression).dropna()
    update_rows(keys.rename("map_keys").rename_axis("id").reset_index(), Parcel)
    for model in (Assessment, SaleListing):
        execute(
            f"UPDATE {model._meta.db_table} SET attributes = attributes - %(names)s::text[] "
            "FROM parcels_parcel parcel WHERE parcel.id = parcel_id "
            "AND jurisdiction_id = %(jurisdiction)s AND attributes ?| %(names)s::text[]",
            {"names": list(map(squash, names)), "jurisdiction": jurisdiction.pk},
        )


def as_stored_ids(jurisdiction: Jurisdiction, records: Records, keys: pd.Series) -> str | None:
    """Gives rows the stored ids where most name them in another way, and returns a note on that.

    They may run an id's parts together, or use the office's other key, which is an attribute.
    """
    ids, stored = records.rows["id"], keys.index.to_series()
    column = "".join(records.mapping.columns.get("id", []))
    sample = spread(ids.dropna())
    if keys.empty or sample.empty or not column or is_among(sample, stored).mean() >= MIN_RATE:
        return None
    if len(stored_ids(sample.drop_duplicates(), stored)) >= MIN_RATE * sample.nunique():
        return None
    ways = [stored]
    if attribute_name(column) in attribute_labels(jurisdiction):
        others = _stored_attributes(jurisdiction, [column])[column].reindex(keys.to_numpy())
        ways.append(others.set_axis(keys.index).dropna().drop_duplicates(keep=False))
    for spellings in ways:
        index = KeyIndex(spellings)
        if len(spellings) and index.match(sample).notna().mean() >= MIN_RATE:
            meant = index.match(ids).map(spellings.index.to_series(index=spellings.to_numpy()))
            records.rows["id"] = meant.astype("str").fillna(ids)
            return f"“{column}” names {meant.notna().mean():.1%} of the rows' stored parcels."
    return None


def _sample(part: Part, expression: str) -> pd.Series:
    return as_code(evaluate_each(Table(spread(part.table.cells)), expression)[0]).dropna()


def _described_columns(part: Part) -> set[str]:
    keys = ("id", "map_id", "neighborhood")
    return used_columns(part.table, {r: n for r, n in part.roles.items() if r not in keys})


def _id_column(jurisdiction: Jurisdiction, part: Part) -> str | None:
    parcels = jurisdiction.parcels.standing()
    for expression in part.roles.get("id", []):
        ids = _sample(part, expression).unique().tolist()
        if parcels.filter(account__in=ids).count() >= MIN_KNOWN_IDS * len(ids):
            return None
    keys = KeyIndex(parcel_keys(jurisdiction).index.to_series())
    join = find_join(part.table, keys, _described_columns(part))
    return join.expression.split("|")[0] if join else None


def _map_key(jurisdiction: Jurisdiction, part: Part) -> str | None:
    outlines = Outline.objects.filter(jurisdiction=jurisdiction)
    own = part.roles.get("map_id") or part.roles.get("id") or []
    for expression in own:
        keys = loose_key(_sample(part, expression)).unique().tolist()
        if outlines.filter(map_key__in=keys).count() >= MIN_RATE * len(keys):
            return None
    stored = KeyIndex(read_large_frame(outlines, "map_key")["map_key"])
    join = find_join(part.table, stored, _described_columns(part))
    return join.expression if join and [join.expression] != own else None


def _join_layer(jurisdiction: Jurisdiction, layer: Part) -> Joined:
    parcels = jurisdiction.parcels.active()
    if not (keys := sample_keys(parcels, SAMPLE_PARCELS)):
        return Joined()
    found = join_layer(layer.table, _accounts(jurisdiction, keys), rows=parcels.count())
    if found is None:
        return Joined()
    column, join = found
    is_by_id = join.expression == _ID and layer.roles.get("id") == [column]
    if is_by_id and not layer.has_only_keys:
        return Joined()
    by_attributes = None if join.expression in (_ID, _MAP_ID) else join.expression
    return Joined({"map_id": [column]}, by_attributes)


def _accounts(jurisdiction: Jurisdiction, keys: list[int]) -> Table:
    """Some stored accounts as a table, under the office's own names for their attributes."""
    stored = load_parcels(jurisdiction, keys).set_index("parcel")
    own = read_frame(Parcel.objects.filter(pk__in=key_list(keys)), "id", "map_keys").set_index("id")
    labels = {k: v for k, v in attribute_labels(jurisdiction).items() if k in stored}
    cells = stored[[name for name in labels if name.startswith(ATTRIBUTE)]].rename(columns=labels)
    shortest = own["map_keys"].str.replace(f".*{KEY_SEPARATOR}", "", regex=True)
    return Table(cells.assign(**{_MAP_ID: shortest, _ID: stored["id"]}))


def _stored_attributes(jurisdiction: Jurisdiction, names: list[str]) -> pd.DataFrame:
    """By parcel, as its latest roll gives them."""
    values = ", ".join(f"attributes ->> %s AS part{n}" for n in range(len(names)))
    frame = read_large_sql(
        f"SELECT DISTINCT ON (parcel_id) parcel_id AS parcel, {values} FROM parcels_assessment "
        "JOIN parcels_parcel parcel ON parcel.id = parcel_id WHERE jurisdiction_id = %s "
        "ORDER BY parcel_id, roll_year DESC NULLS LAST",
        [*map(squash, names), jurisdiction.pk],
    ).set_index("parcel")
    texts = frame.astype("str").apply(lambda column: column.str.removesuffix(".0"))
    return texts.set_axis(names, axis="columns")
