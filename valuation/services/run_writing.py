"""Stores a run, whole or not at all."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from parcels.services.jurisdictions import writing
from parcelsight.database.frames import (
    column_list,
    copy_frame,
    execute,
    refresh_statistics,
)
from parcelsight.parallel import meanwhile
from valuation.core.cells import first_detail_zoom, map_cells, map_facts
from valuation.core.fields import STAKES, measures
from valuation.models import Estimate, MapCell, Run
from valuation.models.run import Study
from valuation.services.columns import keep_columns

# These depend on the other parcels too, so even an unchanged parcel gets them anew.
_RELATIVE = [*STAKES, "adjusted_sale_price"]


def write_run(
    *,
    run: Run,
    rows: pd.DataFrame,
    valued: list[pd.DataFrame],
    earlier: Run | None,
    study: Callable[[], Study],
) -> None:
    """`rows` sums up every parcel, by key. Those not in `valued` are copied from `earlier`."""
    with writing(run.jurisdiction.slug), meanwhile(lambda: (*_map_of(rows), study())) as summed:
        run.detail_zoom, run.map_facts = 0, {}
        run.save()
        if earlier:
            changed = [key for part in valued for key in part.index.tolist()]
            _copy_estimates(earlier, run, rows[_RELATIVE], changed)
        for part in valued:
            whole = part.join(rows[_RELATIVE]).assign(run_id=run.pk, parcel_id=part.index)
            copy_frame(whole, Estimate)
        keep_columns(run=run, estimates=rows.assign(parcel_id=rows.index))
        run.detail_zoom, run.map_facts, cells, run.study = summed.result()
        run.study.save()
        copy_frame(cells.assign(run_id=run.pk), MapCell)
        run.sealed = True
        run.save()
        refresh_statistics(Estimate, MapCell)


def _map_of(rows: pd.DataFrame) -> tuple[int, dict[str, Any], pd.DataFrame]:
    located = rows.assign(**measures(rows))
    zoom = first_detail_zoom(located)
    return zoom, map_facts(located), map_cells(located, zoom)


def _copy_estimates(earlier: Run, run: Run, relative: pd.DataFrame, changed: list[int]) -> None:
    """The rows never leave the database. It is sent the exceptions, which are few."""
    stored = Estimate._meta.db_table
    kept = [
        field.column
        for field in Estimate._meta.concrete_fields
        if field.column and field.column not in ("run_id", *_RELATIVE)
    ]
    given = relative.dropna(how="all")
    columns = column_list(["parcel_id", *_RELATIVE])
    execute(f"CREATE TEMP TABLE given AS SELECT {columns} FROM {stored} LIMIT 0")
    copy_frame(given.assign(parcel_id=given.index), Estimate, "given")
    execute("ANALYZE given")
    execute(
        f"""
        INSERT INTO {stored} (run_id, {column_list(kept)}, {column_list(_RELATIVE)})
        SELECT %s, {column_list(kept)}, {", ".join(f"given.{name}" for name in _RELATIVE)}
        FROM {stored} LEFT JOIN given USING (parcel_id)
        WHERE run_id = %s AND NOT EXISTS (
            SELECT FROM (
                SELECT unnest(%s::bigint[]) UNION ALL
                SELECT id FROM parcels_parcel WHERE jurisdiction_id = %s AND retirement <> ''
            ) others (id) WHERE id = parcel_id)
        """,
        [run.pk, earlier.pk, changed, run.jurisdiction_id],
    )
    execute("DROP TABLE given")
