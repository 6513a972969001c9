"""Django's PostGIS backend, with the embedded cluster started whenever it is needed."""

from typing import Any

import psycopg
from django.conf import settings
from django.contrib.gis.db.backends.postgis import base

from parcelsight.database.cluster import Cluster

# A server's own settings could round numbers, or write dates that another would misread.
_EXACT_TEXT = "SET DateStyle = ISO; SET extra_float_digits = 3; SET bytea_output = hex"


class DatabaseWrapper(base.DatabaseWrapper):
    def init_connection_state(self) -> None:
        super().init_connection_state()
        with self.wrap_database_errors:
            self.connection.execute(_EXACT_TEXT)

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        if settings.DATABASE_URL:
            return super().get_new_connection(conn_params)
        cluster = Cluster(settings.HOME)
        cluster.check_socket_folder()
        try:
            return super().get_new_connection(conn_params)
        except psycopg.OperationalError:
            cluster.start()
            return super().get_new_connection(conn_params)
