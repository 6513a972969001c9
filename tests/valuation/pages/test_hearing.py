"""The adjustment grid, the Model page and the dates, as an analyst uses them."""

import re

import numpy as np
import pytest

from parcels.models import Jurisdiction
from parcelsight.errors import InputError
from tests.helpers import run, token_client
from tests.valuation.pages.conftest import ELM, load_elm, roll_table, said, trail
from valuation.services.publishing import freeze_run

pytestmark = pytest.mark.django_db


@pytest.fixture(scope="module")
def elm(module_db, tmp_path_factory):
    """Parcels 00010 and 00011 are identical."""
    table = roll_table(150)
    table["Finish"] = np.resize(["plain", "rich", "mid"], len(table))
    table["Pct Black"], table["Race"] = table.index % 37, np.resize(["White", "Black"], len(table))
    facts = table.columns.difference(["id", "date", "price", "address"])
    table.loc[11, facts] = table.loc[10, facts]
    load_elm(tmp_path_factory.mktemp("elm"), table)
    run("revalue", ELM)
    return Jurisdiction.objects.get(slug="elm")


def comparables(id, query=""):
    return (
        token_client("elm")
        .get(f"/api/v1/jurisdictions/elm/parcels/{id}/comparables/{query}")
        .json()
    )


def ids(answer):
    return [sale["id"] for sale in answer["comparables"]]


def test_an_identical_parcel_is_adjusted_for_time_alone(elm):
    answer = comparables("00010")
    twin = answer["comparables"][ids(answer).index("00011")]
    assert {name for name, amount in twin["adjustments"].items() if amount} == {"time"}
    for sale in answer["comparables"]:
        assert {"location", "size", "age", "condition"} < set(sale["adjustments"])
        assert sale["sale_price"] + sum(sale["adjustments"].values()) == sale["adjusted_price"]
        assert sale["gross_adjustment"] == sum(map(abs, sale["adjustments"].values()))
        assert (sale["adjustments"]["size"] > 0) == (sale["living_area"] < twin["living_area"])
    assert twin["adjustments"]["time"] == twin["net_adjustment"]
    adjusted = [sale["adjusted_price"] for sale in answer["comparables"]]
    assert min(adjusted) < answer["indicated_value"] < max(adjusted)


def test_the_appeal_page_keeps_the_chosen_comparables_of_its_freeze(elm, analyst):
    def post(action, sold="", query=""):
        url = f"/j/elm/comparables/00010/{query}"
        return said(analyst.post(url, {"action": action, "sold": sold}, follow=True))

    own, frozen = ids(comparables("00010")), elm.runs.latest("id")
    other = next(f"{n:05d}" for n in range(20, 30) if f"{n:05d}" not in own)
    assert "no other parcel" in post("add", "00010")
    for _ in range(2):
        post("drop", own[0])
        post("add", other)
    chosen = ids(comparables("00010"))
    assert (chosen[:4], chosen[5:], len(trail(elm, "review"))) == (own[1:], [other], 2)
    freeze_run(run=frozen)
    assert "is frozen" in post("reset", query=f"?run={frozen.pk}")
    run("estimate", ELM)
    assert ids(comparables("00010")) == chosen
    post("reset")
    assert ids(comparables("00010")) == own
    page = analyst.get(f"/j/elm/runs/{frozen.pk}/appeal/00010/").text
    assert re.findall(r"/parcels/(\d+)/", page)[1:] == chosen
    assert f"dropped the sale of {own[0]}" in page


def test_a_choice_of_comparables_reaches_clients_only_with_a_publication(elm, analyst):
    def served():
        found = analyst.get("/api/v1/jurisdictions/elm/parcels/00010/comparables/").json()
        return ids(found)

    first, own = run("publish_run", elm.runs.latest("id").pk, ELM)["run"], served()
    draft, dropping = run("estimate", ELM)["run"], {"action": "drop", "sold": own[0]}
    refusal = analyst.post(f"/j/elm/comparables/00010/?run={first}", dropping, follow=True)
    assert "is published" in said(refusal)
    analyst.post(f"/j/elm/comparables/00010/?run={draft}", dropping)
    assert served() == own
    run("publish_run", draft, ELM)
    assert own[0] not in served()


def test_an_analysts_settings_reach_the_next_model_and_its_rate_table(elm, analyst, viewer):
    def page():
        return f"/j/elm/runs/{elm.runs.latest('id').pk}/model/"

    def post(name, **given):
        return said(analyst.post(page(), {"name": f"attribute:{name}", **given}, follow=True))

    assert "an order" in post("finish", direction=1)
    assert "no such input" in post("race", use="yes")
    post("finish", order="plain\r\nmid\r\nrich", label="Interior finish")
    post("bedrooms", use="no")
    assert viewer.post(page(), {"name": "attribute:finish"}).status_code == 403
    run("revalue", ELM)
    shown = viewer.get(page()).context
    inputs = {each["label"]: each for each in shown["inputs"]}
    rates = inputs["Interior finish"]["rates"]
    assert [rate["value"] for rate in rates] == ["plain", "mid", "rich"]
    assert rates[0]["price"] <= rates[1]["price"] <= rates[2]["price"]
    assert "bedrooms" in {each["column"] for each in shown["left_out"]} - set(inputs)
    drivers = token_client("elm").get("/api/v1/jurisdictions/elm/parcels/00020/drivers/").json()
    assert drivers["typical_price"] == shown["table"]["typical_price"]


def test_traits_of_people_only_group_the_ratio_study(elm):
    with pytest.raises(InputError, match="cannot be used"):
        run("train_price", "--use=Race", ELM)
    by = run("ratio_study", ELM)["by"]
    assert [row["group"] for row in by["people: Race"]] == ["Black", "White"]
    assert len(by["people: Pct Black"]) == 4


def test_the_window_may_run_past_the_valuation_date(elm, chief):
    given = {"name": "Elm", "building_share": 0.7, "condition_scale": elm.condition_scale}
    given |= {"valuation_date": "2023-01-01", "sales_to": "2023-06-30"}
    refused = chief.post("/j/elm/settings/", given | {"sales_from": "2024-01-01"})
    assert "must begin before it ends" in refused.text
    chief.post("/j/elm/settings/", given | {"sales_from": "2021-01-01"})
    with pytest.raises(InputError, match="another sales window"):
        run("estimate", ELM)
    done = run("revalue", ELM)
    sales = done["train_price"]["sales"]
    assert "2021-01-01" <= sales["first"] < "2023-01-01" < sales["last"] <= "2023-06-30"
    assert done["estimate"]["valuation_date"] == "2023-01-01"
    assert "trained for 2023-01-01" in run("estimate", "--date=2022-01-01", ELM)["notes"][0]


def test_a_model_of_an_earlier_date_is_not_used_unasked(elm):
    run("train_price", "--model=hedonic", "--date=2022-01-01", ELM)
    with pytest.raises(InputError, match="trained for 2022-01-01"):
        run("estimate", ELM)
