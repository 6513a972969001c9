import os
import shutil
from pathlib import Path

import hypothesis
import pytest
from django.conf import settings
from django.db import connection, transaction

from parcelsight.database.cluster import Cluster

pytest_plugins = ["tests.bucket", "tests.system_postgres"]

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None
)
hypothesis.settings.load_profile("seeded")


def pytest_unconfigure():
    Cluster(settings.HOME).stop()
    shutil.rmtree(settings.HOME)


@pytest.fixture(scope="session", autouse=True)
def flush_past_the_guards():
    """Tests that commit are cleaned up by TRUNCATE, which the product's triggers refuse."""
    operations = type(connection.ops)
    flush = operations.execute_sql_flush
    unguarded = ["SET LOCAL session_replication_role = replica"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(operations, "execute_sql_flush", lambda ops, sql: flush(ops, unguarded + sql))
        yield


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("PARCELSIGHT_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("The public data sets are absent. Set PARCELSIGHT_DATA to their folder.")
    return folder


@pytest.fixture(scope="module")
def module_db(django_db_setup, django_db_blocker):
    """For data that a module's tests share. Each test still rolls its own changes back."""
    with django_db_blocker.unblock(), transaction.atomic():
        yield
        transaction.set_rollback(True)


@pytest.fixture
def write(tmp_path):
    def write(content, name="roll.csv", encoding="utf-8"):
        text = content if isinstance(content, str | bytes) else content.to_csv(index=False)
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
        return tmp_path / name

    return write
