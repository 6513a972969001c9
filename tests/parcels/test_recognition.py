import pytest

from parcels.core.mapping import Mapping, parse_column_options
from parcels.core.personal import is_personal
from parcels.core.records import read_records
from parcels.core.sources.delimited import parse_delimited
from parcelsight.errors import InputError


def records(text, *options, remembered=()):
    return read_records(
        parse_delimited(text.encode(), "a.csv"), Mapping(parse_column_options(options)), remembered
    )


def roles(text, *options):
    return {
        role: ", ".join(names) for role, names in records(text, *options).mapping.columns.items()
    }


def test_the_los_angeles_roll():
    read = records(
        "AIN,RollYear,YearBuilt,EffectiveYearBuilt,SQFTmain,Roll_LandValue,Roll_ImpValue,CENTER_LAT,CENTER_LON,HomeownersExemption\n"
        '2004001003,2021,1973,1980,2090,"$665,000.00","$264,100.00",34.22,-118.62,$0\n'
    )
    row = read.rows.iloc[0]
    assert row[["id", "roll_year", "year_built", "living_area"]].tolist() == [
        "2004001003",
        2021,
        1973,
        2090,
    ]
    assert row[["land_value", "building_value", "longitude", "latitude"]].tolist() == [
        665000,
        264100,
        -118.62,
        34.22,
    ]


def test_a_german_file():
    read = records(
        "Grundstücksnummer;Wohnfläche;Baujahr;Kaufpreis;Kaufdatum\n12/3;120,5;1960;350.000 "
        "€;31.01.2020\n"
    )
    assert read.rows.iloc[0][["id", "living_area", "year_built"]].tolist() == ["12/3", 120.5, 1960]
    assert (read.sales["price"].item(), str(read.sales["date"].item().date())) == (
        350000,
        "2020-01-31",
    )


def test_look_alikes_play_no_role():
    found = roles(
        "PID,Condition 1,Bsmt Cond,Garage Yr Blt,Price per sqft,Mo Sold,Yr "
        "Sold,SalePrice\n1,RRAn,Gd,1990,120,5,2010,9000\n"
    )
    assert found == {"id": "PID", "price": "SalePrice", "date": "Yr Sold+Mo Sold"}


def test_earlier_sales_on_the_same_row():
    text = "id,price,date,Prior Sale Price,Prior Sale Date\n1,9000,2020-01-31,7000,2010-05-20\n"
    assert records(text).sales["price"].tolist() == [9000, 7000]


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("PIN,APN,price\n1,7,9000\n2,8,9500\n", "--column id=PIN, --column id=APN"),
        ("id,Sale Price,Sale Amount\n1,9000,9100\n", "--column 'price=Sale Price'"),
        ("Kennung,price\n" + "".join(f"AB-{n}-X,9000\n" for n in range(9)), "--column id=Kennung"),
    ],
)
def test_a_real_doubt_names_the_option(text, option):
    with pytest.raises(InputError, match=option):
        records(text)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("price=Amuont", "no column 'Amuont'. Did you mean 'Amount'"),
        ("cost=Amount", "not a role"),
        ("Amount", "ROLE=NAME"),
        ("price=Street", "'Elm' in row 2 is not a number"),
    ],
)
def test_a_wrong_option_says_what_is_wrong(option, message):
    with pytest.raises(InputError, match=message):
        records("id,Amount,Street\n1,5,Elm\n2,5,Oak\n3,5,Fir\n", option)


@pytest.mark.parametrize(
    ("header", "second", "expected"),
    [
        ("ID,Parcel Ref", "A-{}", "Parcel Ref"),
        ("ID,id", "70{}", "id (2)"),
        ("ID,Key", "70{}", "Key"),
        ("ID,MAP_LOT", "12-{}", "MAP_LOT"),
        ("ID,map_id", "12-{}", "ID"),
        ("ID,MLS Number", "70{}", "ID"),
        ("PID,Parcel Ref", "A-{}", "PID"),
    ],
)
def test_a_bare_id_that_counts_rows_gives_way_to_a_real_key(header, second, expected):
    rows = "".join(f"{n},{second.format(n)},9000\n" for n in range(1, 7))
    assert roles(f"{header},price\n{rows}")["id"] == expected


def test_joined_columns_skip_blanks():
    assert records("M,B,L,price\n1,2,,9000\n1,2,3,9000\n", "id=m+b+l").rows["id"].tolist() == [
        "1-2",
        "1-2-3",
    ]


def test_a_mapping_is_recalled_in_another_spelling():
    earlier = records("Code,Paid\n1,9000\n", "id=Code", "price=Paid").mapping
    later = records("PAID;CODE\n8000;2\n", remembered=[earlier])
    assert (later.rows["id"].item(), later.sales["price"].item()) == ("2", 8000)


@pytest.mark.parametrize(
    "name",
    [
        "OWNER1",
        "own name",
        "Co-Owner",
        "MailAddress",
        "Grantor",
        "buyer_name",
        "NAME",
        "Taxpayer",
        "ASSESSEE",
        "DeedHolder",
        "PrimaryName",
        "PSTLADDRESS",
    ],
)
def test_personal_columns(name):
    assert is_personal(name)


@pytest.mark.parametrize(
    "name", ["Town", "Township", "Downtown", "Street Name", "Owner Occupied", "Brownstone", "Shown"]
)
def test_columns_that_only_look_personal(name):
    assert not is_personal(name)


def test_an_address_after_the_owner_is_a_mailing_address_when_the_site_has_its_own():
    read = records(
        "PIN,Owner,Address,City,State,Zip,Location\n1,Private,PO Box 9,Miami,FL,33101,1 Main St\n"
    )
    assert read.rows.to_dict("records") == [{"id": "1", "address": "1 Main St"}]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("AIN,AssessorID\n2004001003,2004-001-003\n", {"id": "AIN"}),
        (
            "PIN,LIVING_ARE,TOTAL_VALU\n1,900,9000\n",
            {"living_area": "LIVING_ARE", "total_value": "TOTAL_VALU"},
        ),
        ("pin,Year,total_value\n1,2022,100\n1,2023,110\n", {"roll_year": "Year"}),
        (
            "PARCEL_ID,SALE_PRC1,SALE_YR1,SALE_MO1,SALE_PRC2,SALE_YR2,SALE_MO2\n1,9000,2020,5,8000,2010,6\n",
            {"price": "SALE_PRC1, SALE_PRC2", "date": "SALE_YR1+SALE_MO1, SALE_YR2+SALE_MO2"},
        ),
        (
            "id;Wohnfläche;lat;lon\n1;120,5 m²;43,6 N;72,2 W\n",
            {"living_area": "Wohnfläche", "x": "lon"},
        ),
    ],
)
def test_other_offices_names(text, expected):
    assert roles(text).items() >= expected.items()


def test_amounts_with_three_decimals_are_thousands():
    read = records("id,sqft,price,lat,lon\n1,2.496,250.000,52.5201,13.4051\n")
    assert (read.rows["living_area"].item(), read.sales["price"].item()) == (2496, 250000)
