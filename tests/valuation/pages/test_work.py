"""What analysts and admins do on the pages, and what the audit trail says of it."""

import re
from datetime import date

import pandas as pd
import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import IntegrityError, transaction
from django.db.models import F
from django.utils import timezone

from imagery.models import Photo
from imagery.services.storing import read_file
from parcels.models import AuditEntry, Grant, Parcel, Role, Sale
from parcels.models.sale import HELD
from tests.helpers import exported, run, token_client
from tests.valuation.pages.conftest import ELM, add_photo, roll_table, said, trail
from valuation.models import FrozenRecord, Job, Override, PriceModelRecord
from valuation.services.jobs.revaluation import revaluation_job
from valuation.services.jobs.runner import run_job_here
from valuation.services.publishing import freeze_run, publish_run
from valuation.services.review.overrides import withdraw_overrides

pytestmark = pytest.mark.django_db
PARCEL, QUEUE = "/j/elm/parcels/00001/", "/j/elm/review/"


def override(client, url=PARCEL, **fields):
    fields = {"action": "override", "reason": "Fire", "confirmed": fields.get("price", "")} | fields
    return client.post(url, fields, follow=True)


def queue(client, query=""):
    return client.get(QUEUE + query).context["rows"].items


def next_step(client):
    return client.get("/j/elm/").context["next_step"].label


def test_a_sale_decision_needs_a_reason_and_survives_an_import(elm, analyst, write):
    held = Sale.objects.get(HELD)
    assert analyst.get("/j/elm/sales/").context["rows"].items == [held]

    def decide(decision, reason=""):
        fields = {"chosen": held.pk, "decision": decision, "reason": reason}
        return said(analyst.post("/j/elm/sales/", fields, follow=True))

    assert decide("valid") == "Give a reason for the decision."
    assert next_step(analyst) == "Revalue"
    assert decide("valid", "A mansion").startswith("Decided 1 sale.")
    run("import_data", write(roll_table()), ELM)
    held.refresh_from_db()
    assert (held.valid, str(held.decided_by)) == (True, "ana")
    decide("rules")
    assert Sale.objects.get(HELD) == held
    assert trail(elm, "sale") == [
        f"ana: Marked the sale of {held} as valid. A mansion",
        f"ana: Left the sale of {held} to the rules.",
    ]


def test_pages_of_a_list_hold_each_row_once_whatever_ties(analyst):
    Sale.objects.filter(pk__in=Sale.objects.values("pk")[:120]).update(date=None)
    seen, after = [], ""
    while after is not None:
        rows = analyst.get("/j/elm/sales/", {"show": "all", "after": after}).context["rows"]
        seen, after = seen + rows.items, rows.next
    assert seen == list(Sale.objects.order_by(F("date").desc(nulls_last=True), "-id"))


def test_the_queue_ranks_by_stake_and_forgets_a_clearance_when_the_price_moves(elm, analyst, write):
    first, second, third, *_ = items = queue(analyst)
    stakes = [item["at_risk"] for item in items]
    assert stakes == sorted(stakes, reverse=True)
    assert {item["account"] for item in items} >= {"00001", "00009", "00017"}
    chosen = [first["parcel_id"], second["parcel_id"], Parcel.objects.latest("pk").pk]
    page = analyst.post(QUEUE, {"chosen": chosen, "outcome": "clear"}, follow=True)
    assert said(page) == "2 parcels cleared."
    assert page.context["rows"].items[0] == third
    assert page.context["concerns"][0][2] == len(items) - 2

    run("import_data", write(f"id,living_area\n{first['account']},4500\n"), ELM)
    run("estimate", ELM)
    again = {item["account"] for item in queue(analyst)}
    assert (first["account"] in again, second["account"] in again) == (True, False)
    analyst.post(f"{QUEUE}cleared/", {"chosen": second["parcel_id"], "outcome": "reopen"})
    assert second["account"] in {item["account"] for item in queue(analyst)}
    assert trail(elm, "review") == ["ana: Cleared."] * 2 + ["ana: Returned to the queue."]


def test_parcels_without_a_price_are_listed_until_they_are_dealt_with(analyst, write):
    run("import_data", write("id,total_value\nmill,\nlot,\nyard,\nshed,500\n"), ELM)
    run("estimate", ELM)
    items = queue(analyst, "?concern=unpriced")
    first, second, third = (item["account"] for item in items)
    assert {first, second, third} == {"mill", "lot", "yard"}
    url = f"/j/elm/parcels/{first}/?concern=unpriced"
    sent = analyst.post(url, {"action": "review", "outcome": "clear"})
    assert (sent["Location"], bool(items[0]["price_reason"])) == (url.replace(first, second), True)
    override(analyst, f"/j/elm/parcels/{second}/", price=700)
    page = analyst.get(f"{QUEUE}?concern=unpriced").context
    assert ([item["account"] for item in page["rows"].items], page["concerns"][-1][2]) == (
        [third],
        1,
    )


def test_a_photo_is_added_on_the_parcels_page(analyst):
    def send(content):
        fields = {
            "action": "photo",
            "file": SimpleUploadedFile("a.jpg", content),
            "taken": "2024-02-01",
        }
        return analyst.post("/j/elm/parcels/00005/", fields, follow=True)

    assert send(b"no picture").context["pictures"] == []
    assert "1 Feb 2024" in send(read_file(Photo.objects.get().picture)).text


def test_clearing_from_a_parcels_page_goes_on_to_the_next(analyst):
    _, second, third, *_ = queue(analyst)
    url = f"/j/elm/parcels/{second['account']}/?concern=all"
    sent = analyst.post(url, {"action": "review", "outcome": "clear"})
    assert sent["Location"] == f"/j/elm/parcels/{third['account']}/?concern=all"


def test_field_checks_are_listed_in_walking_order_and_findings_become_overrides(elm, analyst):
    west = elm.parcels.filter(assessments__neighborhood="West").order_by("account")
    keys = list(west.values_list("pk", flat=True)[:60:10])
    analyst.post(QUEUE, {"chosen": keys[::-1], "outcome": "visit", "note": "Roof"})
    url = f"{QUEUE}field-checks/"
    assert [row["id"] for row in analyst.get(url).context["rows"].items] == keys
    page = analyst.post(url, {"chosen": keys[0], "condition": "C", "note": "Leaks"}, follow=True)
    assert [row["id"] for row in page.context["rows"].items] == keys[1:]
    assert Override.objects.values_list("parcel", "condition", "reason").get() == (
        keys[0],
        "C",
        "Field check: Leaks",
    )


def test_a_finding_that_is_taken_back_leaves_the_price_as_it_was(elm, analyst, tmp_path):
    Photo.objects.update(taken=date.today())
    run("estimate", ELM)
    before, key = exported(tmp_path, ELM).loc["00001"], elm.parcels.get(account="00001").pk
    analyst.post(QUEUE, {"chosen": key, "outcome": "visit"})
    grade = "C" if before["condition"] != "C" else "A"
    analyst.post(f"{QUEUE}field-checks/", {"chosen": key, "condition": grade, "note": "Seen"})
    assert Photo.objects.get().grade == grade
    withdraw_overrides(
        jurisdiction=elm, chosen=Override.objects.all(), user=User.objects.get(username="ana")
    )
    run("estimate", ELM)
    assert exported(tmp_path, ELM).loc["00001"].equals(before)


def test_an_override_keeps_the_models_figure_and_survives_a_rerun(elm, analyst, tmp_path):
    model = exported(tmp_path, ELM).loc["00001"]
    assert "Give a condition, a price or both." in override(analyst).text
    assert "greater than or equal to 0" in override(analyst, price=-1).text
    override(analyst, price=5000)
    assert "00001" not in {item["account"] for item in queue(analyst)}
    grade = "C" if model["condition"] != "C" else "A"
    page = override(analyst, condition=grade)
    assert f"The model says <b>{model['price']:,}</b>" in page.text
    assert analyst.get(f"/j/elm/runs/{elm.runs.get().pk}/").context["regrades"] == 1

    run("estimate", ELM)
    rerun = exported(tmp_path, ELM).loc["00001"]
    assert (rerun["price"], rerun["condition"]) == (5000, grade)
    assert rerun["model_condition"] == model["condition"]
    analyst.post(f"{QUEUE}overrides/", {"chosen": Override.objects.get(withdrawn=None).pk})
    assert exported(tmp_path, ELM).loc["00001", "price"] == rerun["model_price"]
    assert trail(elm, "override") == [
        "ana: Set the price to 5,000. Fire",
        f"ana: Set the condition to {grade}. Fire",
        "ana: Withdrew the override.",
    ]


def test_a_what_if_moves_the_price_and_names_a_bad_value(viewer):
    before = viewer.get(PARCEL).context["figures"]
    url = "/j/elm/what-if/00001/?living_area="
    larger = viewer.get(f"{url}{before['living_area'] * 1.5}").context["answer"]
    assert larger["price"] > 1.15 * before["price"]
    assert "Living area is a number from" in viewer.get(f"{url}-5").text


def test_search_finds_an_id_or_part_of_an_address(viewer, write):
    assert viewer.get("/j/elm/parcels/?q=00001")["Location"] == PARCEL
    found = viewer.get("/j/elm/parcels/?q=137 elm").context["rows"].items
    assert [row["account"] for row in found] == ["00137"]
    run("import_data", write('id,address\nA/1 ?#%,Odd\n"B\n2",Odd\n'), ELM)
    links = re.findall(r'href="(/j/elm/parcels/[^"]+)"', viewer.get("/j/elm/parcels/?q=odd").text)
    assert [viewer.get(link).context["parcel"].address for link in links] == ["Odd", "Odd"]


def test_publishing_hides_later_drafts_from_viewers_and_can_go_back(elm, viewer, analyst, chief):
    first = elm.runs.get().pk
    chief.post(f"/j/elm/runs/{first}/", {"action": "publish"})
    second = run("estimate", ELM, "--date=2021-01-01")["run"]
    for url in (
        f"/j/elm/runs/{second}/",
        f"{PARCEL}?run={second}",
        f"/j/elm/runs/{second}/appeal/00001/",
        f"/j/elm/runs/compare/?before={first}&after={second}",
    ):
        assert (viewer.get(url).status_code, analyst.get(url).status_code) == (404, 200)
    for url in ("/", "/j/elm/", "/j/elm/runs/", PARCEL):
        assert not re.search(f"(?i)run {second}\\b|runs/{second}/", viewer.get(url).text)
    for key in (second, first):
        chief.post(f"/j/elm/runs/{key}/", {"action": "publish"})
        assert viewer.get(PARCEL).context["run"].pk == key
    assert trail(elm, "run")[-1] == f"chief: Published run {first} in place of run {second}."


def test_a_comparison_agrees_with_the_two_exports(elm, analyst, tmp_path, write):
    first, before = elm.runs.get().pk, exported(tmp_path, ELM)
    run("import_data", write("id,living_area,condition\n00003,3000,1\n00004,,5\nnew,,\n"), ELM)
    second = run("estimate", ELM, "--date=2022-06-01")["run"]
    after = exported(tmp_path, ELM)
    shown = analyst.get(f"/j/elm/runs/compare/?before={first}&after={second}").context
    change = (after["price"] - before["price"]).dropna()
    regraded = (after["condition"].reindex(before.index) != before["condition"]).sum()
    whole = shown["whole"]
    assert (whole["change"], whole["regraded"], whole["added"]) == (change.sum(), regraded, 1)
    edges = [-9, -0.2, -0.1, -0.05, -0.01, 0.01, 0.05, 0.1, 0.2, 99]
    bands = pd.cut((change / before["price"]).dropna(), edges, right=False).value_counts(sort=False)
    assert [band["count"] for band in shown["bands"]] == bands.tolist()
    assert shown["largest"][0]["parcel"].account == change.abs().idxmax()


def test_the_appeal_page_stays_as_it_was_at_the_freeze(elm, chief, write, tmp_path):
    frozen = elm.runs.get().pk
    url = f"/j/elm/runs/{frozen}/appeal/00001/"

    def sheet():
        return re.search("<article.*</article>", chief.get(url).text, re.DOTALL)[0]

    override(chief, price=123456)
    assert "The run is not frozen" in sheet()
    chief.post(f"/j/elm/runs/{frozen}/", {"action": "freeze"})
    then, picture = sheet(), Photo.objects.get().picture_id
    for part in ("123,456", "Fire", "1 Elm St", "1 May 2023", picture, "Comparable sales"):
        assert part in then

    table = roll_table()
    moved = table.assign(address="Gone", living_area=900, condition=5, lat=table["lat"] + 0.001)
    run("import_data", write(moved.assign(price=77000, date="2023-12-01")), ELM, "--confirm")
    Sale.objects.update(decision=False, decision_reason="Doubt")
    Photo.objects.update(taken="2020-02-02")
    add_photo(tmp_path / "later", "00001", seed=1)
    override(chief, price=1, condition="C")
    run("estimate", ELM)
    assert "Gone" in chief.get(PARCEL).text
    assert sheet() == then
    assert chief.get(f"/api/v1/jurisdictions/elm/pictures/{picture}.jpg").status_code == 200


@pytest.mark.parametrize(
    "change",
    [
        lambda: FrozenRecord.objects.update(address="x"),
        lambda: FrozenRecord.objects.all().delete(),
        lambda: FrozenRecord.objects.create(
            run=FrozenRecord.objects.first().run, parcel=Parcel.objects.latest("pk")
        ),
        lambda: Override.objects.update(price=1),
        lambda: Override.objects.update(withdrawn=F("created")),
        lambda: Override.objects.update(created=timezone.now()),
        lambda: Override.objects.all().delete(),
        lambda: PriceModelRecord.objects.update(file="other"),
        lambda: AuditEntry.objects.update(text="x"),
        lambda: AuditEntry.objects.all().delete(),
    ],
)
def test_the_database_guards_a_frozen_run_and_the_audit_trail(elm, change):
    parcel, author = elm.parcels.first(), User.objects.get()
    Override.objects.create(parcel=parcel, price=9, reason="Fire", author=author)
    freeze_run(run=elm.runs.get())
    with pytest.raises(IntegrityError, match="never changes"), transaction.atomic():
        change()
    assert Override.objects.update(withdrawn=timezone.now()) == 1


def test_the_overview_follows_the_revaluation(elm, analyst):
    def step():
        latest = elm.runs.latest("id")
        steps.append(next_step(analyst))
        return latest

    steps = []
    run("estimate", ELM)
    step()
    while rows := queue(analyst):
        assert next_step(analyst) == "Review"
        analyst.post(QUEUE, {"chosen": [row["parcel_id"] for row in rows], "outcome": "clear"})
    override(analyst, price=5)
    step()
    override(analyst, condition="A")
    step()
    run("estimate", ELM)
    publish_run(run=elm.runs.latest("id"))
    freeze_run(run=step())
    step()
    assert steps == ["Review", "Publish", "Revalue", "Freeze", "Export"]
    shown = analyst.get("/j/elm/").context
    assert [part["count"] for part in shown["coverage"]] == [240, 1, 0]
    assert shown["ratios"]["rows"][1]["all"].text == f"{run('ratio_study', ELM)['cod']:.1f}"


def test_an_admin_gives_and_takes_roles_in_their_jurisdiction_only(elm, chief, client):
    url, password = "/j/elm/settings/people/", "a long phrase"
    new = {"username": "nia", "role": Role.ANALYST}
    assert "There is no user nia" in chief.post(url, new).text
    assert "too short" in chief.post(url, new | {"password": "abc"}).text
    assert "has an account" in chief.post(url, new | {"username": "author", "password": "x"}).text
    chief.post(url, new | {"password": password})
    client.post("/admin/login/", {"username": "nia", "password": password})
    assert (client.get(QUEUE).status_code, client.get("/j/oak/").status_code) == (200, 404)

    def change(name, role):
        fields = {"person": User.objects.get(username=name).pk, "role": role}
        return said(chief.post(f"{url}role/", fields, follow=True))

    assert "the only admin" in change("chief", Role.VIEWER)
    assert "Select a valid choice" in change("author", Role.ADMIN)
    change("nia", "")
    assert client.get(QUEUE).status_code == 404
    program = token_client("elm")
    chief.post(f"{url}revoke/", {"chosen": elm.token_set.get().pk})
    assert program.get("/api/v1/jurisdictions/").status_code == 401
    assert trail(elm, "access") == [
        "chief: Created the user nia.",
        "chief: Gave nia the role of analyst.",
        "chief: Took the role of analyst from nia.",
        ": Created the API token test.",
        "chief: Revoked the API token test.",
    ]


def test_a_superusers_grants_in_the_admin_are_audited_too(elm, admin_client):
    fields = {"user": User.objects.get(username="author").pk, "jurisdiction": elm.pk, "role": 3}
    admin_client.post("/admin/parcels/grant/add/", fields)
    chosen = {"action": "delete_selected", "_selected_action": Grant.objects.get().pk, "post": 1}
    admin_client.post("/admin/parcels/grant/", chosen)
    assert trail(elm, "access") == [
        "admin: Gave author the role of admin.",
        "admin: Took the role of admin from author.",
    ]


def test_settings_are_checked_audited_and_used(elm, chief):
    url = "/j/elm/settings/"
    fields = {"name": "Elm", "building_share": 0.7, "cod_lowest": 0, "cod_highest": 1}
    assert "is not part of a scale" in chief.post(url, fields | {"condition_scale": "good"}).text
    assert "in that order" in chief.post(url, fields | {"cod_lowest": 2}).text
    assert "above 0 and up to 1" in chief.post(url, fields | {"building_share": 2}).text
    run("estimate", ELM)
    chief.post(url, fields | {"condition_scale": "A=1,2,3;C=4,5"})
    assert next_step(chief) == "Revalue"
    rows = chief.get("/j/elm/").context["ratios"]["rows"]
    assert [row["label"] for row in rows if row["all"].is_outside] == ["COD"]
    run("estimate", ELM)
    assert set(elm.runs.latest("id").estimates.values_list("condition", flat=True)) == {"A", "C"}
    assert (
        "chief: Changed the condition scale from “A=1,2;B=3;C=4,5”"
        in trail(elm, "model_settings")[-1]
    )
    assert trail(elm, "import") == [": Imported roll.csv: 240 added, 0 updated, 0 rejected."]
    listed = chief.get("/j/elm/audit/?topic=settings&actor=chief").context["rows"].items
    assert [entry.text[:24] for entry in listed] == ["Changed the ratio ranges"]


def test_a_command_waits_for_the_job_before_it(elm, monkeypatch):
    first, second = (revaluation_job(elm, None, None) for _ in range(2))
    waits = []

    def end_the_first(seconds):
        waits.append(second.pk)
        Job.objects.update(state=Job.State.DONE)

    monkeypatch.setattr("valuation.services.jobs.runner.time.sleep", end_the_first)
    run_job_here(job=first, work=lambda job: run_job_here(job=second, work=lambda job: {}))
    assert (waits, Job.objects.filter(state=Job.State.DONE).count()) == ([None], 2)
