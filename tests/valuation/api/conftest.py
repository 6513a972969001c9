import threading

import numpy as np
import pytest
import rasterio
import shapely
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.handlers.wsgi import WSGIHandler
from django.core.servers.basehttp import ThreadedWSGIServer
from django.db import connections, transaction
from django.test.testcases import QuietWSGIRequestHandler

from operations.core.town.facades import draw_facade
from operations.services.demo import load_town
from parcels.models import Jurisdiction
from tests.helpers import run, token_client
from tests.valuation.api.town import AERIAL_GREEN, SCRIPT, STACK


@pytest.fixture(scope="package")
def towns(django_db_setup, django_db_blocker, tmp_path_factory):
    """Made once for these tests, each of which rolls its own changes back."""
    folder, outline = tmp_path_factory.mktemp("town"), f'"{shapely.box(*STACK)}"'
    with django_db_blocker.unblock(), transaction.atomic():
        load_town("town", folder, 200, pictures=False)
        Jurisdiction.objects.update(currency_symbol="$")
        (folder / "units.csv").write_text(
            f"id,address,class,wkt\nU/1,{SCRIPT},{SCRIPT},{outline}\nU/2,=1+1,,{outline}\nX,,,\n"
        )
        run("import_data", folder / "units.csv")
        run("revalue")
        draw_facade("A", 1, 100, np.random.default_rng(0)).save(folder / "000001.jpg")
        run("import_photos", folder)
        run("fetch_tiles", orthophoto_of_stack(folder / "aerial.tif"))
        (folder / "other.csv").write_text("id,rooms\n000001,4\n")
        run("import_data", folder / "other.csv", "--jurisdiction=other")
        yield
        transaction.set_rollback(True)


def orthophoto_of_stack(path):
    place = rasterio.transform.from_bounds(*shapely.box(*STACK).buffer(5e-4).bounds, 256, 256)
    with rasterio.open(path, "w", "GTiff", 256, 256, 3, "EPSG:4326", place, "uint8") as file:
        grain = np.random.default_rng(0).integers(40, size=(3, 256, 256))
        file.write((grain + np.reshape(AERIAL_GREEN, (3, 1, 1)) - 20).astype("uint8"))
    return path


@pytest.fixture(autouse=True)
def in_town(towns, db):
    pass


@pytest.fixture
def api():
    return token_client("town")


@pytest.fixture
def origin(monkeypatch):
    """A live server. Its requests take turns on the test's connection, and so see its data."""
    shared, handler, turn = (
        connections["default"],
        StaticFilesHandler(WSGIHandler()),
        threading.Lock(),
    )

    def application(environ, start_response):
        with turn:
            connections["default"] = shared
            response = handler(environ, start_response)
            del connections["default"]
            return response

    shared.inc_thread_sharing()
    monkeypatch.setattr(shared, "close_if_unusable_or_obsolete", lambda: None)
    with ThreadedWSGIServer(("127.0.0.1", 0), QuietWSGIRequestHandler) as server:
        server.set_app(application)
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
    # Never released, so that no late request touches the next test's transaction.
    turn.acquire()
    shared.dec_thread_sharing()
