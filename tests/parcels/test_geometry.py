import pytest

from parcels.models import Parcel
from parcelsight.errors import InputError
from tests.helpers import run

pytestmark = pytest.mark.django_db
SQUARE = '"POLYGON((-93 42,-92.999 42,-92.999 42.001,-93 42.001,-93 42))"'
NEXT_SQUARE = SQUARE.replace("42", "42.1").replace("42.1.001", "42.101")


def test_a_bow_tie_keeps_both_lobes(write):
    summary = run("import_data", write('id,wkt\n1,"POLYGON((0 0,2 2,2 0,0 2,0 0))"\n'))
    shape = Parcel.objects.get().geometry
    assert (shape.valid, len(shape), shape.area) == (True, 2, 2)
    assert "repaired" in summary["warnings"][0]["reason"]


@pytest.mark.parametrize(
    ("row", "options", "message"),
    [
        ("47.5,-122.3", [], "may be swapped.*--column x="),
        ("43.6,-72.2", [], "may be swapped"),
        ("484668,195270", [], "metres or feet, not degrees. Add --crs"),
        ("-83.6,41.6", ["--crs=EPSG:2834"], "are degrees"),
        ("484668,195270", ["--crs=nonsense"], "not a coordinate system"),
        ("195270,484668", ["--crs=EPSG:2834"], "outside the area"),
        ("9484668,9195270", ["--crs=EPSG:2834"], "outside the area"),
    ],
)
def test_parcels_are_never_placed_in_the_wrong_spot(write, row, options, message):
    with pytest.raises(InputError, match=message):
        run("import_data", write(f"id,long,lat\n1,{row}\n"), *options)


def test_a_swap_that_stays_on_land_is_caught_by_the_stored_parcels(write):
    assert run("import_data", write("id,lon,lat\n1,16.37,48.21\n"))["centre"] == "48.21°N 16.37°E"
    with pytest.raises(InputError, match="lie around 16.37°N 48.21°E"):
        run("import_data", write("id,lon,lat\n2,48.21,16.37\n"))
    assert (
        run(
            "import_data", write("id,lon,lat\n1,16.37,48.21\n"), "--column=x=lat", "--column=y=lon"
        )["updated"]
        == 1
    )


def test_single_strays_lose_their_location_only(write):
    summary = run(
        "import_data", write("id,lon,lat\n1,-93,42\n2,-93.1,42\n3,-93,42.1\n4,42,-93\n5,0,0\n")
    )
    assert (summary["added"], summary["stored"]["located"], summary["warnings"][0]["rows"]) == (
        5,
        3,
        "5",
    )


def test_the_coordinate_system_is_remembered(write):
    run("import_data", write("id,x,y\n1,484668,195270\n"), "--crs=EPSG:2834")
    assert (
        run("import_data", write("id,x,y,rooms\n2,484700,195300,4\n"))["centre"]
        == "41.42°N 83.88°W"
    )


@pytest.mark.parametrize("order", [1, -1])
def test_outlines_join_accounts_in_either_order(write, order):
    outlines = [write(f"MAP_LOT,wkt\n1-2-3,{SQUARE}\n1-5,{NEXT_SQUARE}\n", "map.csv")]
    accounts = [
        write("id,M,B,L,rooms\nhouse,1,2,3,4\nunit 1,01,5,1,2\nunit 2,1,5,2,2\nlost,9,9,,1\n"),
        "--column=map_id=M+B+L|M+B",
    ]
    for arguments in [outlines, accounts][::order]:
        run("import_data", *arguments)
    joined = dict(Parcel.objects.values_list("account", "joined_key"))
    assert joined == {"house": "1-2-3", "unit 1": "1-5", "unit 2": "1-5", "lost": ""}
    assert Parcel.objects.get(account="unit 2").latitude == pytest.approx(42.1005)
    assert run("import_data", *outlines)["unchanged"] == 2


def test_pieces_join_and_a_point_never_replaces_an_outline(write):
    run("import_data", write(f"id,wkt,Shape_Area\n1,{SQUARE},5\n1,{NEXT_SQUARE},6\n"))
    assert run("import_data", write("id,lon,lat\n1,-93,42\n"))["unchanged"] == 1
    assert len(Parcel.objects.get().geometry) == 2
