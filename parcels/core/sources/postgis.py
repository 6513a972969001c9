"""A table or view in another PostgreSQL database, read in a read-only transaction."""

import warnings
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import shapely

from parcels.core import limits
from parcels.core.table import ReadOptions, Table, choose_layer, make_table
from parcelsight.errors import InputError

if TYPE_CHECKING:
    from sqlalchemy import Connection

BATCH_ROWS = 20_000
_POSTGIS_OWN = {"spatial_ref_sys", "geometry_columns", "geography_columns"}
_SYSTEM_SCHEMAS = {"information_schema", "topology", "tiger"}


def read_postgis(address: str, options: ReadOptions) -> Table:
    import sqlalchemy as sql
    from geoalchemy2 import Geography, Geometry

    try:
        url = sql.make_url(address).set(drivername="postgresql+psycopg")
        engine = sql.create_engine(
            url, poolclass=sql.NullPool, connect_args={"connect_timeout": 20}
        )
        with engine.connect().execution_options(postgresql_readonly=True) as connection:
            inspector = sql.inspect(connection)
            tables = {
                name if schema == "public" else f"{schema}.{name}": (schema, name)
                for schema in sorted(set(inspector.get_schema_names()) - _SYSTEM_SCHEMAS)
                for name in inspector.get_table_names(schema)
                + inspector.get_view_names(schema)
                + inspector.get_materialized_view_names(schema)
                if name not in _POSTGIS_OWN
            }
            wanted = options.layer and options.layer.removeprefix("public.")
            schema, name = tables[choose_layer(list(tables), wanted, "The database")]
            with warnings.catch_warnings(action="ignore", category=sql.exc.SAWarning):
                source = sql.Table(name, sql.MetaData(), schema=schema, autoload_with=connection)
            spatial = [c for c in source.columns if isinstance(c.type, Geometry | Geography)]
            plain = [c for c in source.columns if not isinstance(c.type, Geometry | Geography)]
            selected: list[sql.ColumnElement] = [sql.cast(column, sql.Text) for column in plain]
            # Of several geometry columns, outlines say more than points.
            dimensions = {
                column: connection.scalar(
                    sql.select(sql.func.ST_Dimension(sql.func.geometry(column)))
                    .where(column.is_not(None))
                    .limit(1)
                )
                for column in spatial
            }
            for column in sorted(spatial, key=lambda column: -(dimensions[column] or 0))[:1]:
                flat = sql.func.ST_CurveToLine(sql.func.geometry(column))
                selected.append(sql.func.ST_AsEWKB(flat, type_=sql.LargeBinary))
            limited = sql.select(1).select_from(source).limit(limits.ROWS.most + 1).subquery()
            count = connection.scalar(sql.select(sql.func.count()).select_from(limited))
            limits.check_table(count or 0, len(plain), f"Table {name}")
            query = sql.select(*selected).order_by(*source.primary_key)
            result = connection.execution_options(yield_per=BATCH_ROWS).execute(query)
            cells, shapes, srids = _gather(
                result.partitions(), [column.name for column in plain], name
            )
            systems = [_system(connection, srid) for srid in srids]
    except (sql.exc.SQLAlchemyError, ValueError) as error:
        cause = " ".join(str(getattr(error, "orig", "the address is malformed")).split())
        raise InputError(f"The database cannot be read: {cause}") from error

    if not spatial:
        return make_table(cells)
    if len(srids) > 1:
        raise InputError(f"Table {name} mixes coordinate systems. Import a view that has one.")
    return make_table(cells, shapes, next(iter(systems), None))


def _system(connection: "Connection", srid: int) -> str:
    """An SRID is the database's own number: an EPSG code, an ESRI one or a local definition."""
    import sqlalchemy as sql

    query = sql.text("SELECT auth_name, auth_srid, srtext FROM spatial_ref_sys WHERE srid = :srid")
    authority, code, text = connection.execute(query, {"srid": srid}).first() or ("EPSG", srid, "")
    is_known = (authority or "").upper() in ("EPSG", "ESRI")
    return f"{authority.upper()}:{code}" if is_known else text or f"EPSG:{srid}"


def _gather(
    batches: Iterable[Sequence[Sequence]], names: list[str], table: str
) -> tuple[pd.DataFrame, np.ndarray, set[int]]:
    """Cells, and the shapes and their systems if each row ends in a shape."""
    frames, shapes = [pd.DataFrame(columns=names, dtype="str")], [np.empty(0, object)]
    size, vertices, srids = 0, 0, set()
    for rows in batches:
        frames.append(pd.DataFrame([row[: len(names)] for row in rows], columns=names, dtype="str"))
        wkb = [cell for row in rows for cell in row[len(names) :]]
        size += frames[-1].memory_usage().sum()
        vertices += sum(map(len, filter(None, wkb))) // limits.VERTEX_BYTES
        limits.SOURCE_BYTES.check(size, f"Table {table}")
        limits.VERTICES.check(vertices, f"Table {table}")
        parsed = shapely.from_wkb(np.array(wkb, dtype=object), on_invalid="fix")
        srids.update(shapely.get_srid(parsed).tolist())
        shapes.append(shapely.to_wkb(parsed))
    return pd.concat(frames, ignore_index=True), np.concatenate(shapes), srids - {-1, 0}
