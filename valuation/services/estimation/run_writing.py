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
from parcelsight.database.prepared import condition_of
from parcelsight.parallel import meanwhile
from valuation.core.fields import RISKS, measures
from valuation.core.frames import EstimateFrame, RunFrame
from valuation.core.map.cells import first_detail_zoom, map_cells, map_facts
from valuation.core.runs.totals import roll_totals
from valuation.models import Estimate, MapCell, RollTotals, Run
from valuation.models.run import Study
from valuation.services.runs.columns import keep_columns

# These depend on the other parcels too, so even an unchanged parcel gets them anew.
_RELATIVE = [*RISKS, "far_off", "adjusted_sale_price"]


def write_run(
    *,
    run: Run,
    rows: RunFrame,
    valued: list[EstimateFrame],
    earlier: Run | None,
    study: Callable[[], Study],
) -> None:
    """Stores the `valued` estimates, and copies the rest of `rows` from the `earlier` run."""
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
        RollTotals.objects.create(run=run, rows=roll_totals(rows, run.valuation_date.year))
        copy_frame(cells.assign(run_id=run.pk), MapCell)
        run.sealed = True
        run.save()
        refresh_statistics(Estimate, MapCell)


def _map_of(rows: RunFrame) -> tuple[int, dict[str, Any], pd.DataFrame]:
    located = rows.assign(**measures(rows))
    zoom = first_detail_zoom(located)
    return zoom, map_facts(located), map_cells(located, zoom)


def _copy_estimates(earlier: Run, run: Run, relative: pd.DataFrame, changed: list[int]) -> None:
    """Copies the unchanged estimates within the database, with their new `relative` fields."""
    stored = Estimate._meta.db_table
    kept = [
        field.column
        for field in Estimate._meta.concrete_fields
        if field.column and field.column not in ("run_id", *_RELATIVE)
    ]
    retired = condition_of(run.jurisdiction.parcels.retired())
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
                SELECT id FROM parcels_parcel WHERE {retired}
            ) others (id) WHERE id = parcel_id)
        """,
        [run.pk, earlier.pk, changed],
    )
    execute("DROP TABLE given")
