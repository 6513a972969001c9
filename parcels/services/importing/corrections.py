"""A file that comes again with other columns replaces what the wrong ones stored."""

import hashlib
from dataclasses import dataclass, replace

import pandas as pd
from django.db.models import Model

from parcels.core.accounts import ids_from_content
from parcels.core.frames import RowFrame
from parcels.core.mapping import Columns, is_alike, used_columns
from parcels.core.membership import is_among
from parcels.core.records import Records, read_records
from parcels.core.roles import ATTRIBUTE, NUMBER_FACTS, ROLES, TEXT_FACTS, attribute_name
from parcels.core.table import Table
from parcels.core.text import match_ids, squash
from parcels.models import Assessment, Import, Jurisdiction, Outline, Parcel, SaleListing
from parcels.services.frames import mapping_of
from parcels.services.importing import history
from parcels.services.importing.undo import remove_parcels
from parcelsight.database.frames import execute, update_rows
from parcelsight.database.keys import key_list
from parcelsight.database.large_reads import read_large_frame
from parcelsight.database.prepared import condition_of
from parcelsight.errors import InputError

HASHED_ROWS = 2000
_FACT_OF_ROLE = {name: name for name in NUMBER_FACTS} | TEXT_FACTS
_FACT_OF_ROLE |= {"depreciation": "percent_good", "lot_unit": "lot_area"}
_PLACE = ["geometry", "longitude", "latitude", "joined_key"]
_RECORDS: list[type[Model]] = [Assessment, SaleListing]
_RETIREMENT = ["retirement", "retired_in"]
_OF_PARCEL = {"address": ["address"], "map_id": ["map_keys"]}
_OF_PARCEL |= dict.fromkeys(("x", "y", "geometry"), _PLACE)
# What a later import has changed is no longer the wrong column's.
_UNTOUCHED = """NOT EXISTS (
    SELECT FROM parcels_import later JOIN parcels_formerrow newer ON newer.changed_by_id = later.id
    WHERE later.id > {earlier} AND newer.table_name = '{table}' AND newer.key = {row}.id
      AND newer.before ?| ARRAY[{columns}])"""


@dataclass
class Correction:
    earlier: Import
    roles: list[str]
    # The file as the earlier import's columns read it.
    former: Records
    # The attributes whose columns now play a role.
    promoted: list[str]
    # Whether this very table was stored, by an import whose history tells what it did.
    is_traceable: bool

    @property
    def columns(self) -> list[str]:
        """What frames call the data that is corrected."""
        of_parcel = [name for role in self.roles for name in _OF_PARCEL.get(role, [])]
        return [*(_FACT_OF_ROLE.get(role, role) for role in self.roles), *of_parcel]

    @property
    def price_columns(self) -> list[str]:
        return [squash(name) for name in self.former.mapping.columns.get("price", [])]


def table_hash(table: Table) -> str:
    """Of the header, the length and evenly spread rows. All of a county's would take seconds."""
    sample = table.cells.iloc[:: len(table.cells) // HASHED_ROWS + 1].astype("str")
    digest = hashlib.sha256(repr((len(table.cells), list(table.cells))).encode())
    if len(sample.columns):
        digest.update(pd.util.hash_pandas_object(sample).to_numpy().tobytes())
    return digest.hexdigest()


def find_correction(
    current: Import, table: Table, records: Records, named: Columns
) -> Correction | None:
    """Only a role that the user has `named` can lose its column."""
    imports = current.jurisdiction.imports.standing().of_data().exclude(pk=current.pk)
    alike = [each for each in imports.defer("summary") if is_alike(table, mapping_of(each))]
    same = [each for each in alike if each.table_hash == current.table_hash]
    if not (earlier := next(iter(same or alike), None)):
        return None
    before, now = mapping_of(earlier), records.mapping.columns
    header, roles, stated = {squash(name) for name in before.header}, [], {}
    for role in ROLES:
        old, new = before.columns.get(role, []), now.get(role, [])
        try:
            was, has = (used_columns(table, {role: each}) for each in (old, new))
        except InputError:
            # Its column is gone, so the file is laid out anew and corrects nothing.
            stated[role] = new
            continue
        is_meant = role in named if was else header & set(map(squash, has))
        if is_meant and list(map(squash, old)) != list(map(squash, new)):
            roles.append(role)
        stated[role] = old if role in roles else new
    if not roles:
        return None
    try:
        former = read_records(
            table, replace(before if same else records.mapping, columns=stated), [before]
        )
    except InputError:
        return None
    if "id" not in former.rows:
        former.rows["id"] = ids_from_content(former.rows, former.sales)
    promoted = [attribute_name(name) for name in used_columns(table, now)]
    return Correction(
        earlier,
        roles,
        former,
        [name.removeprefix(ATTRIBUTE) for name in promoted if name in former.rows],
        bool(same) and earlier.has_history,
    )


def corrected_ids(correction: Correction, rows: RowFrame, keys: pd.Series) -> pd.Series:
    """By new id, the stored id that the wrong column gave the same rows and no others."""
    former = correction.former.rows
    former["id"] = match_ids(former["id"], keys.index.to_series())
    pairs = pd.DataFrame({"new": rows["id"], "old": former["id"]}).dropna().drop_duplicates()
    pairs = pairs[~pairs["new"].duplicated(keep=False) & ~pairs["old"].duplicated(keep=False)]
    pairs = pairs[~is_among(pairs["new"], keys.index) & ~is_among(pairs["old"], rows["id"])]
    if correction.is_traceable:
        pairs = pairs[pairs["old"].map(keys).isin(_added_keys(correction.earlier, Parcel))]
    return pairs.set_index("new")["old"]


def clear_wrong_columns(correction: Correction, rows: RowFrame, keys: pd.Series) -> None:
    """Takes back what the wrong columns stored, before the rows are stored again."""
    earlier, roles = correction.earlier, correction.roles
    facts = [_FACT_OF_ROLE[role] for role in roles if role in _FACT_OF_ROLE]
    if "condition" in roles:
        worked_out = Jurisdiction.objects.filter(pk=earlier.jurisdiction_id)
        worked_out.exclude(condition_scale_origin=Jurisdiction.ScaleOrigin.STATED).update(
            condition_scale="", condition_scale_origin=""
        )
    if not correction.is_traceable:
        for name in (name for name in facts if name not in rows):
            rows[name] = pd.Series(dtype="float64" if name in NUMBER_FACTS else "str")
        return
    for name in facts:
        _take_back(earlier, Assessment, [name])
        _take_back(earlier, SaleListing, [name])
    for columns in {tuple(_OF_PARCEL[role]) for role in roles if role in _OF_PARCEL}:
        _take_back(earlier, Parcel, list(columns))
    if "building" in roles:
        _take_back(earlier, Assessment, ["buildings"])
        correction.promoted += ["buildings"] * ("building" not in rows)
    if "map_id" in roles:
        clear_outlines(correction)
    if {"id", "roll_year", "parent_id"} & set(roles):
        history.delete_rows(
            history.added_by(earlier, Parcel.successors.through).exclude(
                from_parcel__in=Parcel.objects.filter(retirement=Parcel.Retirement.RENUMBERED)
            )
        )
        _restore(earlier, Parcel, _RETIREMENT, "stored.retirement <> 'renumbered'")
    if {"id", "roll_year"} & set(roles):
        # It wrote over other parcels or years than it was meant to.
        for model in (Assessment, Parcel):
            own = [f.column for f in model._meta.concrete_fields if not f.is_relation]
            _restore(earlier, model, [name for name in own if name and name not in _RETIREMENT])
        _move_assessments(earlier, rows, keys, may_redate="roll_year" in roles)


def clear_outlines(correction: Correction) -> None:
    """Takes back the outlines that were stored under the wrong column's keys."""
    outlines = history.added_by(correction.earlier, Outline)
    joined = correction.earlier.jurisdiction.parcels.filter(
        joined_key__in=outlines.values("map_key")
    )
    joined.update(geometry=None, longitude=None, latitude=None, joined_key="")
    history.delete_rows(outlines)


def clear_leftovers(correction: Correction, rows: RowFrame, listings: pd.Series) -> None:
    """After the rows are stored: removes the attributes with a role, and the wrong ids' parcels."""
    rolls = Assessment.objects.filter(parcel__in=key_list(rows["parcel"].unique()))
    if "roll_year" in rows and rows["roll_year"].notna().all():
        rolls = rolls.filter(roll_year__gte=rows["roll_year"].min())
    sold = SaleListing.objects.filter(pk__in=key_list(listings.dropna()))
    for described in (rolls, sold) if correction.promoted else ():
        execute(
            f"UPDATE {described.model._meta.db_table} "
            "SET attributes = attributes - %(names)s::text[] "
            f"WHERE {condition_of(described)} AND attributes ?| %(names)s::text[]",
            {"names": correction.promoted},
        )
    former = correction.former.rows["id"]
    if correction.is_traceable and len(wrong := former[~is_among(former, rows["id"])].dropna()):
        strays = history.added_by(correction.earlier, Parcel).filter(account__in=set(wrong))
        for model in _RECORDS:
            history.delete_rows(
                history.added_by(correction.earlier, model).filter(parcel__in=strays)
            )
        history.delete_rows(Parcel.successors.through.objects.filter(from_parcel__in=strays))
        unused = strays.filter(assessments=None, listings=None).values_list("pk", flat=True)
        remove_parcels(Parcel.objects.filter(pk__in=key_list(unused)), correction.earlier.created)


def _move_assessments(earlier: Import, rows: RowFrame, keys: pd.Series, may_redate: bool) -> None:
    """Of those that the import added, one under a wrong year takes the right one, or else goes."""
    years = rows.get("roll_year", pd.Series(float("nan"), rows.index))
    meant = pd.DataFrame({"parcel": rows["id"].map(keys).astype("Int64"), "meant": years})
    of_town = Assessment.objects.filter(parcel__jurisdiction=earlier.jurisdiction_id)
    stored = read_large_frame(of_town, "id", "parcel", "roll_year")
    stored["is_alone"] = ~stored["parcel"].duplicated(keep=False)
    added = stored[stored["id"].isin(_added_keys(earlier, Assessment))]
    both = added.merge(meant.drop_duplicates(), on="parcel", how="left", indicator=True)
    is_listed = both["_merge"] == "both"
    is_right = is_listed & ((both["roll_year"] == both["meant"]) | (not may_redate))
    both = both[~both["id"].isin(both.loc[is_right, "id"])].drop_duplicates("id")
    redated = both[is_listed[both.index] & both["is_alone"]]
    update_rows(redated[["id"]].assign(roll_year=redated["meant"]), Assessment)
    history.delete_rows(Assessment.objects.filter(pk__in=key_list(both["id"].drop(redated.index))))


def _take_back(earlier: Import, model: type[Model], columns: list[str]) -> None:
    """Restores these columns where the import changed them, and blanks them where it added rows."""
    _restore(earlier, model, columns)
    table = model._meta.db_table
    execute(
        f"UPDATE {table} SET {', '.join(f'{name} = DEFAULT' for name in columns)} "
        f"WHERE {condition_of(history.added_by(earlier, model))} "
        f"AND {_untouched(earlier, model, columns, table)}"
    )


def _restore(earlier: Import, model: type[Model], columns: list[str], where: str = "true") -> None:
    untouched = _untouched(earlier, model, columns, "stored")
    history.restore_updated(earlier, model, columns, f"{where} AND {untouched}")


def _untouched(earlier: Import, model: type[Model], columns: list[str], row: str) -> str:
    names = ", ".join(f"'{name}'" for name in columns)
    return _UNTOUCHED.format(earlier=earlier.pk, table=model._meta.db_table, row=row, columns=names)


def _added_keys(earlier: Import, model: type[Model]) -> pd.Series:
    return read_large_frame(history.added_by(earlier, model), "id")["id"]
