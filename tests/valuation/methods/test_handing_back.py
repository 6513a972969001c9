"""Factors, files of overrides, the roll's summary, assessed values, notices and sales."""

import json

import pandas as pd
import pypdf
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from parcelsight.errors import InputError
from tests.helpers import exported, read_csv, run
from tests.valuation.methods.conftest import TABLE, first_of
from tests.valuation.pages.conftest import said

pytestmark = pytest.mark.django_db
FACTORS, POLICY = "/j/birch/review/factors/", "/j/birch/settings/roll/"
UTILITY, FLATS = first_of("Utility"), first_of("Flats")
WEST = [[-93.66, 41.9], [-93.63, 41.9], [-93.63, 42.1], [-93.66, 42.1]]


@pytest.mark.parametrize(
    ("scope", "is_in"),
    [
        ({"property_class": "Shop"}, TABLE["class"] == "Shop"),
        ({"neighborhood": "N2"}, TABLE["neighborhood"] == "N2"),
        ({"corners": json.dumps(WEST)}, TABLE["lon"] <= -93.63),
    ],
)
def test_a_factor_moves_its_parcels_alone_once_and_is_taken_back(
    analyst, birch, roll, tmp_path, scope, is_in
):
    fields = {"action": "factor", "multiplier": 0.9, "reason": "Flood", **scope}
    analyst.post(FACTORS, fields)
    assert "Withdraw it first" in said(analyst.post(FACTORS, fields, follow=True))
    run("estimate")
    expected = roll["price"] * is_in.map({True: 0.9, False: 1}).to_numpy()
    assert (exported(tmp_path)["price"] - expected).abs().max() <= 2
    analyst.post(FACTORS, {"withdraw": birch.factors.get().pk})
    run("estimate")
    assert exported(tmp_path).equals(roll)
    assert birch.audit_entries.filter(actor="ana", text__contains="factor of 0.9").count() == 2


def test_a_file_of_overrides_is_one_step_that_restores_what_it_replaced(roll, write, tmp_path):
    first = write(f"ID;Price;Reason\n{UTILITY};$9,000,000;Outside appraisal\n", "first.csv")
    assert run("import_overrides", first)["added"] == 1
    assert run("import_overrides", first)["unchanged"] == 1
    once = exported(tmp_path)
    assert once.loc[UTILITY, "price"] == once.loc[UTILITY, ["land_price", "building_price"]].sum()
    second = write(f"id,price,condition,reason\n{UTILITY},8000000,,Appeal\n{FLATS},,c,Fire\n")
    assert run("import_overrides", second).items() >= {"added": 1, "replaced": 1}.items()
    twice = exported(tmp_path)
    assert (twice["price"][UTILITY], twice["condition"][FLATS]) == (8_000_000, "C")
    assert run("import_overrides", "--undo")["taken_back"] == 2
    assert exported(tmp_path).equals(once)
    run("import_overrides", "--undo")
    assert exported(tmp_path).equals(roll)
    with pytest.raises(InputError, match="no such import"):
        run("import_overrides", "--undo")


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        ("nowhere,5,,Why", "no parcel has it"),
        ("00001,lots,,Why", "no amount"),
        ("00001,5,,", "reason is blank"),
        ("00001,,D,Why", "not A, B or C"),
        ("00000,6,,Why", "another row"),
    ],
)
def test_one_bad_row_refuses_the_file(birch, write, row, fault):
    with pytest.raises(InputError, match=fault):
        run("import_overrides", write(f"id,price,condition,reason\n00000,5,,Why\n{row}\n"))
    assert not birch.override_imports.exists()


def test_an_analyst_s_file_reaches_the_published_run_only_by_approval(
    analyst, birch, roll, tmp_path
):
    run("publish_run", birch.runs.get().pk)
    file = SimpleUploadedFile("a.csv", f"id,price,reason\n{UTILITY},77,Outside\n".encode())
    fields = {"file": file, "confirmed": "on"}
    assert "once an admin approves" in said(analyst.post(FACTORS, fields, follow=True))
    assert exported(tmp_path)["price"].equals(roll["price"])


def test_the_summary_adds_up_with_overrides_and_keeps_new_construction_apart(
    birch, write, tmp_path
):
    run("import_overrides", write(f"id,price,reason\n{UTILITY},9000000,Outside\n"))
    run("import_data", write("id,class\nghost,Ghost\n"))
    summary, roll = run("estimate")["roll"], exported(tmp_path)
    by_class = pd.DataFrame(summary["by_class"]).set_index("name").sort_index()
    sums = roll.groupby("property_class")[["roll_value", "price"]].sum()
    assert by_class[["old_value", "new_value"]].to_numpy().tolist() == sums.to_numpy().tolist()
    assert by_class["new_share"].sum() == pytest.approx(1, abs=0.001)
    assert {"name": "Ghost", "parcels": 1, "old_value": 0} in summary["unpriced"]
    overridden = next(line for line in summary["by_method"] if line["name"] == "override")
    assert (overridden["parcels"], overridden["new_value"]) == (1, 9_000_000)
    new = roll.loc[TABLE.loc[TABLE["year_built"] >= 2022, "id"]]
    assert summary["total"]["new_construction"] == (new["price"] - new["roll_value"]).sum() > 0


def test_the_command_prints_the_summary(birch, capsys):
    call_command("estimate")
    assert "All parcels" in capsys.readouterr().out


def test_assessed_values_follow_the_office_until_the_freeze(chief, analyst, birch, tmp_path):
    policy = {"assessment_level": 0.4, "rounding": 100, "class_levels": "shop = 0.25"}
    assert analyst.post(POLICY, policy).status_code == 403
    chief.post(POLICY, policy)
    roll = exported(tmp_path)
    level = roll["property_class"].map({"Shop": 0.25}).fillna(0.4)
    assert (roll["assessed_value"] - level * roll["price"]).abs().max() <= 50
    assert not (roll[["assessed_value", "assessed_land"]] % 100).any(axis=None)
    assert (roll["assessed_land"] + roll["assessed_building"]).equals(roll["assessed_value"])
    run("freeze_run", birch.runs.get().pk)
    chief.post(POLICY, policy | {"assessment_level": 1})
    assert exported(tmp_path).equals(roll)


def test_each_parcel_has_one_page_with_both_values_and_the_way_to_appeal(chief, roll, tmp_path):
    appeal = "Write to <the board> & pay nothing by 1 März."
    chief.post(POLICY, {"assessment_level": 1, "rounding": 1, "appeal_text": appeal})
    assert run("export_notices", tmp_path / "notices.pdf")["rows"] == len(roll)
    pages = pypdf.PdfReader(tmp_path / "notices.pdf").pages
    assert len(pages) == len(roll)
    for place in (0, len(roll) - 1):
        text, own = pages[place].extract_text(), roll.iloc[place]
        for part in (
            appeal,
            own["address"],
            f"{own['roll_value']:,.0f}",
            f"{own['price']:,}",
            "Draft",
        ):
            assert part in text


def test_the_exported_sales_give_the_study_s_figures(birch, roll, tmp_path):
    run("export_sales", tmp_path / "sales.csv")
    sales, study = read_csv(tmp_path / "sales.csv"), run("ratio_study")
    assert len(sales) == TABLE["sale_price"].count()
    assert sales["value"].tolist() == roll["price"][sales["id"]].tolist()
    assert sales.loc[~sales["valid"], "reason"].notna().all()
    studied = sales[sales["in_study"]]
    assert len(studied) == study["n"]
    median = study["median_ratio"]
    assert studied["held_out_ratio"].median() == pytest.approx(median, abs=1e-3)
