import psycopg
from django.db import close_old_connections, connection

from parcelsight.database.prepared import Prepared


def test_a_request_recovers_from_a_connection_that_was_lost_before_it(
    django_db_setup, django_db_blocker
):
    query = Prepared("SELECT pg_backend_pid(), $1::text")
    with django_db_blocker.unblock():
        lost, _ = query.first("")
        given = connection.get_connection_params()
        with psycopg.connect(**given) as other:
            other.execute("SELECT pg_terminate_backend(%s, 5000)", [lost])
        close_old_connections()
        backend, text = query.first("100% 'quoted' $2")
    assert (backend != lost, text) == (True, "100% 'quoted' $2")
