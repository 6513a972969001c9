import shutil

import psycopg
import pytest

from parcelsight.database.cluster import NAME, PORT, Cluster
from parcelsight.errors import SetupError


@pytest.fixture
def cluster(tmp_path):
    (tmp_path / "home").mkdir()
    yield Cluster(tmp_path / "home")
    Cluster(tmp_path / "home").stop()


def test_it_starts_after_its_socket_or_its_whole_home_was_deleted(cluster):
    def ask(statement):
        cluster.start()
        with psycopg.connect(host=str(cluster.sockets), port=PORT, user=NAME) as database:
            return database.execute(statement).rowcount

    ask("CREATE TABLE kept ()")
    shutil.rmtree(cluster.sockets)
    assert ask("SELECT FROM pg_tables WHERE tablename = 'kept'") == 1
    shutil.rmtree(cluster.home)
    cluster.home.mkdir()
    assert ask("SELECT FROM pg_tables WHERE tablename = 'kept'") == 0


def test_a_cluster_of_another_major_version_is_left_alone(cluster):
    cluster.data.mkdir()
    (cluster.data / "PG_VERSION").write_text("15\n")
    with pytest.raises(SetupError, match="PostgreSQL 15.*runs 18.*backup.*restore"):
        cluster.start()
    assert [path.name for path in cluster.data.iterdir()] == ["PG_VERSION"]
