import json

import pytest

from parcels.models import Assessment, Import, Jurisdiction, Parcel, Sale, SaleListing
from parcels.services.frames import load_parcels, load_valid_sales
from parcelsight.errors import InputError
from tests.helpers import read_csv, run

pytestmark = pytest.mark.django_db
ROLL = (
    "id,address,year_built,rooms,price,date\n001,1 Elm,1950,5,200000,2020-01-15\n002,2 "
    "Elm,1960,6,,\n"
)


def counts(summary):
    found = tuple(summary[name] for name in ("added", "updated", "unchanged", "rejected"))
    assert summary["read"] == sum(found)
    return found


def test_importing_again_changes_nothing(write):
    assert counts(run("import_data", write(ROLL))) == (2, 0, 0, 0)
    assert counts(run("import_data", write(ROLL))) == (0, 0, 2, 0)
    assert (Parcel.objects.count(), Sale.objects.count(), Import.objects.count()) == (2, 1, 1)


@pytest.mark.parametrize(
    ("old", "new"), [("1950", "1951"), (",5,", ",,"), ("200000", "210000"), ("1 Elm", "1 Oak")]
)
def test_a_corrected_file_updates(write, old, new):
    run("import_data", write(ROLL))
    assert counts(run("import_data", write(ROLL.replace(old, new)))) == (0, 1, 1, 0)
    assert Sale.objects.count() == 1


def test_a_corrected_date_moves_the_sale_but_a_resale_is_new(write):
    sales = "id,price,date\n1,200000,2020-01-15\n2,210000,2020-02-15\n3,220000,2020-03-15\n"
    run("import_data", write(sales))
    assert counts(run("import_data", write(sales.replace("2020-01", "2021-01")))) == (0, 1, 2, 0)
    assert counts(run("import_data", write("id,price,date\n2,210000,2023-05-15\n"))) == (1, 0, 0, 0)
    assert Sale.objects.count() == 4


def test_every_rejected_row_is_in_a_file_with_its_reason(write):
    summary = run(
        "import_data",
        write(ROLL + ",3 Elm,1970,4,,\n002,2 Elm,1999,6,,\n004,too,few\n5.5E+11,5 Elm,1970,4,,\n"),
    )
    assert counts(summary) == (2, 0, 0, 4)
    reasons = read_csv(summary["rejected_file"]).set_index("row")["reason"]
    assert reasons[4] == "The id is blank."
    assert reasons[5].startswith("Row 3 has the same id")
    assert "3 fields" in reasons[6]
    assert "rounded the id" in reasons[7]


def test_a_dry_run_shows_the_same_and_stores_nothing(write):
    preview = run("import_data", write(ROLL), "--dry-run")
    assert not Jurisdiction.objects.exists()
    assert preview | {"dry_run": False} == run("import_data", write(ROLL))


def test_an_import_that_fails_late_stores_nothing(write, monkeypatch):
    monkeypatch.setattr("parcels.services.importing.roll.judge_listings", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run("import_data", write(ROLL))
    assert not Parcel.objects.exists()


def test_an_id_that_lost_its_zeros_makes_no_second_parcel(write):
    run("import_data", write("id,rooms\n00123,4\n"))
    summary = run("import_data", write("id,rooms\n123,4\n77,5\n"))
    assert sorted(Parcel.objects.values_list("account", flat=True)) == ["00123", "77"]
    assert "stored id 00123" in summary["rejections"][0]["reason"]


def test_a_file_without_ids_keeps_its_rows_apart_from_another(write):
    first = "price,living_area\n100000,900\n100000,900\n"
    assert counts(run("import_data", write(first))) == (2, 0, 0, 0)
    assert counts(run("import_data", write("price,living_area\n150000,1200\n"))) == (1, 0, 0, 0)
    assert counts(run("import_data", write(first))) == (0, 0, 2, 0)


def test_names_are_stored_only_when_asked_for(write):
    path = write(
        "id,Owner Name,Mailing Address,rooms\n1,Private Name,Private Box,4\n,Private "
        "Name,Private Box,4\n"
    )
    summary = run("import_data", path)
    assert summary["personal_columns_left_out"] == ["Owner Name", "Mailing Address"]
    assert (
        "Private"
        not in json.dumps([summary, Assessment.objects.get().attributes])
        + read_csv(summary["rejected_file"]).to_csv()
    )
    run("import_data", path, "--keep-personal")
    assert Assessment.objects.get().attributes["ownername"] == "Private Name"


def test_impossible_years_are_unknown_and_the_parcels_stay(write):
    run("import_data", write("id,year_built,living_area\n1,0   ,\n2,1196,0\n3,1950,900\n"))
    assert list(
        Assessment.objects.order_by("parcel__account").values_list("year_built", "living_area")
    ) == [(None, None), (None, 0), (1950, 900)]


def test_repeat_sales_keep_their_attributes_as_sold(write):
    run(
        "import_data",
        write(
            "id,price,date,living_area,pool\n1,300000,2022-06-15,1800,yes\n1,150000,2019-06-15,1000,no\n"
        ),
    )
    town = Jurisdiction.objects.get()
    assert load_valid_sales(town)[["living_area", "attribute:pool"]].to_numpy().tolist() == [
        [1000, "no"],
        [1800, "yes"],
    ]
    assert load_parcels(town)["living_area"].tolist() == [1800]


@pytest.mark.parametrize("order", [1, -1])
def test_a_roll_outranks_a_list_of_sales_in_either_order(write, order):
    files = [
        write("id,living_area\n1,1800\n"),
        write("id,price,date,living_area,rooms\n1,150000,2019-06-15,1000,4\n", "sales.csv"),
    ]
    for path in files[::order]:
        run("import_data", path)
    town = Jurisdiction.objects.get()
    assert load_parcels(town)[["living_area", "attribute:rooms"]].to_numpy().tolist() == [[1800, 4]]
    assert load_valid_sales(town)["living_area"].tolist() == [1000]


def test_a_sale_without_attributes_takes_those_of_its_year(write):
    run("import_data", write("id,roll_year,living_area\n1,2019,1000\n1,2023,1800\n"))
    run("import_data", write("id,price,date\n1,150000,2019-06-15\n"))
    assert load_valid_sales(Jurisdiction.objects.get())["living_area"].tolist() == [1000]


def test_several_buildings_make_one_account(write):
    path = write(
        "PID,Building #,Year Built,Living Area,Replacement "
        "Cost\n13,1,2007,800,100000\n13,2,1854,1400,200000\n"
    )
    assert counts(run("import_data", path)) == (2, 0, 0, 0)
    stored = Assessment.objects.get()
    assert (stored.year_built, stored.living_area, stored.replacement_cost) == (1854, 2200, 300000)
    assert [building["year_built"] for building in stored.buildings] == [1854, 2007]
    assert counts(run("import_data", path)) == (0, 0, 2, 0)


@pytest.mark.parametrize("year", ["", "roll_year,"])
def test_a_file_with_one_of_an_accounts_buildings_keeps_the_others(write, year):
    header, start = f"{year}PID,card,Year Built,Living Area,Roof\n", "2024," * bool(year)
    shed, house, other = (
        f"{start}{row}\n"
        for row in ("13,1,2007,800,tin", "13,2,1854,1400,slate", "14,1,1990,900,tin")
    )
    run("import_data", write(header + shed + house + other))
    described = Assessment.objects.filter(parcel__account="13")
    described = described.values_list("year_built", "living_area", "attributes__roof")
    assert counts(run("import_data", write(header + shed.replace("800", "900")))) == (0, 1, 0, 0)
    assert described.get() == (1854, 2300, "slate")
    run("import_data", write(f"{year}PID,card,Year Built\n{start}13,1,2008\n"))
    assert described.get() == (1854, 2300, "slate")
    assert [each["year_built"] for each in described.values_list("buildings").get()[0]] == [
        1854,
        2008,
    ]
    run("import_data", write(header + shed + other + other.replace("14", "15")))
    assert described.get() == (2007, 800, "tin")


@pytest.mark.parametrize("year", ["", "roll_year,"])
@pytest.mark.parametrize(
    ("listed", "rejected", "area"),
    [
        (["13,2,2020,400"], 1, 1400),
        (["13,B,2020,400"], 1, 1400),
        (["13,1,1854,1400", "13,2,2020,400"], 0, 1800),
        (["13,,2020,400"], 0, 400),
        (["14,2,1990,900"], 0, 1400),
        (["15,2,2020,400", "99,2,2020,400"], 0, 1400),
    ],
)
def test_a_second_building_never_takes_the_place_of_the_first(write, year, listed, rejected, area):
    def table(rows):
        lines = ["2024," * bool(year) + row for row in rows]
        return write("\n".join([f"{year}PID,card,Year Built,Living Area", *lines]))

    others = [f"{id},1,1970,700" for id in range(16, 22)]
    run("import_data", table(["13,1,1854,1400", "14,2,1990,900", "15,1,,0", *others]))
    assert counts(run("import_data", table([*listed, others[0]])))[3] == rejected
    assert Assessment.objects.get(parcel__account="13").living_area == area


def test_a_building_with_a_blank_year_meets_the_latest_ones(write):
    header = "roll_year,PID,card,Living Area\n"
    roll = "".join(f"2024,{id},1,1000\n" for id in range(1, 7)) + "2024,2,2,300\n"
    run("import_data", write(header + roll))
    summary = run("import_data", write(header + ",1,2,400\n,2,2,400\n2024,3,1,1000\n"))
    assert counts(summary) == (0, 1, 1, 1)
    areas = dict(Assessment.objects.values_list("parcel__account", "living_area"))
    assert (areas["1"], areas["2"]) == (1000, 1400)


@pytest.mark.parametrize(
    ("correction", "expected"),
    [
        ("13,01,1000,250000", (2000, 250000)),
        ("13,1,1100,200000", (2100, 200000)),
        ("13,,1100,200000", (1100, 200000)),
        ("13,03,400,200000", (2400, 200000)),
    ],
)
def test_a_corrected_building_is_never_counted_twice(write, correction, expected):
    header, options = "PID,card,Living Area,Total Value\n", ["--column=building=card"]
    rows = "13,01,1000,200000\n13,02,1000,200000\n14,01,900,90000\n"
    run("import_data", write(header + rows), *options)
    run("import_data", write(header + correction + "\n"), *options)
    stored = Assessment.objects.values_list("living_area", "total_value")
    assert stored.get(parcel__account="13") == expected


def test_a_file_that_a_spreadsheet_has_saved_again_changes_nothing(write):
    header = "id,roll_year,price,date,inspected\n"
    run("import_data", write(header + "1,2010,9000,2009-12-25,2009-02-01\n"))
    again = write(header + '1,"2,010",9000,25/12/2009,01/02/2009\n')
    assert counts(run("import_data", again)) == (0, 0, 1, 0)


@pytest.mark.parametrize("role", ["id", "map_id", "deed"])
def test_a_key_that_is_too_long_to_index_rejects_its_row(write, role):
    cells = {"id": "2", "map_id": "2", "deed": "2"} | {role: "".join(map(str, range(3000)))}
    path = write(f"id,map_id,deed,price\n1,1,1,9000\n{','.join(cells.values())},9500\n")
    summary = run("import_data", path)
    assert counts(summary) == (1, 0, 0, 1)
    assert "limit of 200 characters" in read_csv(summary["rejected_file"]).to_string()


def test_a_demolished_unit_is_flagged_and_last_year_stays(write):
    header = "id,roll_year,class,living_area,land_value,building_value\n"
    run(
        "import_data",
        write(header + "U1,2023,condo,900,20000,150000\nU2,2023,condo,900,20000,150000\n"),
    )
    summary = run(
        "import_data", write(header + "U1,2024,condo,900,20000,0\nU2,2024,condo,900,20000,155000\n")
    )
    assert summary["warnings"] == [
        {"reason": "The building of the previous roll year is gone.", "count": 1, "rows": "2"}
    ]
    years = Assessment.objects.filter(parcel__account="U1").order_by("roll_year")
    assert list(years.values_list("building_value", "demolished")) == [(150000, False), (0, True)]


def strip(id, year, west, east):
    return f'{id},{year},"POLYGON(({west} 42,{east} 42,{east} 42.001,{west} 42.001,{west} 42))"\n'


def test_a_split_retires_the_parent_and_its_sale_prices_no_child(write):
    def others(year):
        return "id,roll_year,wkt\n" + "".join(
            strip(n, year, -93 + n / 100, -92.995 + n / 100) for n in range(1, 9)
        )

    run("import_data", write(others(2023) + strip("P", 2023, -93, -92.998)))
    run("import_data", write("id,price,date\nP,500000,2022-06-15\n"))
    run(
        "import_data",
        write(others(2024) + strip("C1", 2024, -93, -92.999) + strip("C2", 2024, -92.999, -92.998)),
    )
    parent = Parcel.objects.exclude(retirement="").get()
    assert (parent.account, parent.retired_in) == ("P", 2024)
    assert sorted(map(str, parent.successors.all())) == ["C1", "C2"]
    assert load_valid_sales(parent.jurisdiction).empty
    assert SaleListing.objects.get().parcel == parent


def test_a_supplement_retires_nothing(write):
    run(
        "import_data", write("id,roll_year,rooms\n" + "".join(f"{n},2023,4\n" for n in range(1, 9)))
    )
    assert run("import_data", write("id,roll_year,rooms\n1,2024,5\n"))["stored"]["retired"] == 0


def test_a_named_parent_retires_unless_it_is_listed_too(write):
    run("import_data", write("id,rooms\nP,4\nM,0\n"))
    run("import_data", write("id,parent_id,rooms\nC,P,2\nU,M,2\nM,,0\n"))
    assert [(str(p), str(p.successors.get())) for p in Parcel.objects.exclude(retirement="")] == [
        ("P", "C")
    ]


def test_the_jurisdiction_is_optional_only_while_there_is_one(write):
    run("import_data", write(ROLL), "--jurisdiction", "elm")
    assert run("import_data", write(ROLL))["jurisdiction"] == "elm"
    run("import_data", write(ROLL), "--jurisdiction", "oak")
    with pytest.raises(InputError, match="--jurisdiction with one of elm, oak"):
        run("import_data", write(ROLL))


@pytest.mark.parametrize(
    "aside",
    [
        "Grand Total,500000,,",
        "Parcel ID,Sale Price,Sale Date,Area",
        "----,-----,---,--",
        "Printed 1/2/2024,,,",
    ],
)
def test_a_row_that_is_no_record_is_rejected(write, aside):
    text = (
        "Parcel ID,Sale Price,Sale "
        f"Date,Area\n101,200000,2020-01-02,90\n102,300000,2020-02-02,95\n{aside}\n"
    )
    assert counts(run("import_data", write(text))) == (2, 0, 0, 1)


def test_a_row_of_units_is_rejected(write):
    assert counts(
        run(
            "import_data",
            write("id,price,living_area\ntext,USD,sq ft\n1,9000,90\n2,9000,91\n3,9000,92\n"),
        )
    ) == (3, 0, 0, 1)


def test_a_new_year_keeps_the_description_that_its_file_lacks(write):
    run("import_data", write("id,tax_year,living_area,rooms,land_value\n1,2023,900,4,5000\n"))
    assert counts(run("import_data", write("id,tax_year,total_value\n1,FY24,300000\n"))) == (
        1,
        0,
        0,
        0,
    )
    latest = load_parcels(Jurisdiction.objects.get()).iloc[0]
    assert latest[["roll_year", "living_area", "attribute:rooms", "total_value"]].tolist() == [
        2024,
        900,
        4,
        300000,
    ]
    assert Assessment.objects.get(roll_year=2024).land_value is None


def valid_sales():
    return sorted((str(sale.parcels.get()), str(sale)) for sale in Sale.objects.filter(valid=True))


def test_another_source_never_overwrites_a_sale(write):
    run("import_data", write("pin,price,date\n1,250000,2020-01-15\n"))
    run("import_data", write("pin,sqft,last_sale_price,last_sale_date\n1,900,0,2020-01-15\n"))
    assert valid_sales() == [("1", "250,000 on 2020-01-15")]


def test_next_years_roll_adds_a_resale_at_the_same_price(write):
    roll = "pin,tax_year,price,date\n1,2023,100000,2015-01-15\n2,2023,200000,2012-03-15\n3,2023,,\n"
    run("import_data", write(roll))
    run("import_data", write(roll.replace("2023", "2024").replace("2012", "2023")))
    assert len(valid_sales()) == 3


def test_a_corrected_file_retypes_and_moves_sales(write):
    same = "pin,sqft,price,date\n" + "".join(
        f"{n},900,20{n}000,2020-01-1{n}\n" for n in range(4, 8)
    )
    run("import_data", write(same + "1,900,210000,2020-02-15\n2,900,220000,2020-03-15\n3,900,,\n"))
    corrected = write(same + "1,900,,\n2,900,230000,2020-03-16\n3,900,210000,2020-02-15\n")
    assert counts(run("import_data", corrected)) == (1, 2, 4, 0)
    assert valid_sales()[:2] == [("2", "230,000 on 2020-03-16"), ("3", "210,000 on 2020-02-15")]
    assert Sale.objects.get(valid=False).rule == "withdrawn"
    assert counts(run("import_data", corrected)) == (0, 0, 7, 0)


def test_a_wrong_date_order_can_be_put_right(write):
    path = write("pin,sqft,price,date\n1,900,210000,04/03/2020\n")
    run("import_data", path, "--date-order=mdy")
    run("import_data", write(path.read_text().replace("900", "950")), "--date-order=dmy")
    assert (valid_sales(), Assessment.objects.get().living_area) == (
        [("1", "210,000 on 2020-03-04")],
        950,
    )


@pytest.mark.parametrize(
    ("stored", "given"),
    [("1001", "1001.0"), ("12-034-005", "12034005"), ("12034005", "12-034-005")],
)
def test_an_id_in_another_spelling_is_the_same_parcel(write, stored, given):
    run("import_data", write(f"id,rooms\n{stored},4\n"))
    run("import_data", write(f"id,price\n{given},9000\n"))
    assert Parcel.objects.get().account == Sale.objects.get().parcels.get().account == stored


def test_acres_and_square_feet_agree(write):
    run("import_data", write("id,lot_sqft\n1,21780\n"))
    assert counts(run("import_data", write("id,acres\n1,0.5\n"))) == (0, 0, 1, 0)


def test_an_accounts_values_survive_on_a_smaller_building(write):
    run(
        "import_data",
        write("pin,card,sqft,land_value,total_value\n2,1,500,70000,120000\n2,2,2000,0,\n"),
    )
    assert list(Assessment.objects.values_list("land_value", "total_value")) == [(70000, 120000)]
