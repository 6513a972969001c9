import pytest

from parcels.core.sources import web
from tests.helpers import run
from tests.imagery.ground import beside, write_sheet
from tests.imagery.services import serving


@pytest.fixture
def sheet(tmp_path):
    """180 m of ground."""
    return write_sheet(tmp_path / "ortho.tif")


@pytest.fixture
def server(sheet, monkeypatch):
    monkeypatch.setattr(web, "FIRST_WAIT_SECONDS", 0)
    with serving(sheet) as imagery:
        yield imagery


@pytest.fixture
def street(db, write):
    """Six parcels on the sheet, one off it and one without a place."""
    places = {f"p{n}": beside(20 * n - 50, 0) for n in range(6)} | {"outside": beside(900, 0)}
    rows = "".join(f"{name},{x},{y}\n" for name, (x, y) in places.items())
    run("import_data", write(f"id,lon,lat\n{rows}nowhere,,\n"))
