"""A table or view in another PostgreSQL database, read in a read-only transaction."""

import warnings

import pandas as pd
import shapely

from parcels.core.table import MAX_ROWS, ReadOptions, Table, choose_layer, make_table
from parcelsight.errors import InputError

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
            for column in spatial[:1]:
                flat = sql.func.ST_CurveToLine(sql.func.geometry(column))
                selected.append(sql.func.ST_AsEWKB(flat, type_=sql.LargeBinary))
            query = sql.select(*selected).order_by(*source.primary_key).limit(MAX_ROWS + 1)
            rows = pd.DataFrame(connection.execute(query).all(), columns=range(len(selected)))
    except (sql.exc.SQLAlchemyError, ValueError) as error:
        cause = " ".join(str(getattr(error, "orig", "the address is malformed")).split())
        raise InputError(f"The database cannot be read: {cause}") from error

    cells = rows.iloc[:, : len(plain)].set_axis([column.name for column in plain], axis="columns")
    if not spatial:
        return make_table(cells)
    shapes = shapely.from_wkb(rows.iloc[:, -1].to_numpy(), on_invalid="fix")
    srids = set(shapely.get_srid(shapes).tolist()) - {-1, 0}
    if len(srids) > 1:
        raise InputError(f"Table {name} mixes coordinate systems. Import a view that has one.")
    return make_table(cells, shapely.to_wkb(shapes), f"EPSG:{srids.pop()}" if srids else None)
