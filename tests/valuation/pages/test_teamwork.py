"""Two people at once, slips of the hand, and an office that goes back to an earlier run."""

import re

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile

from parcels.models import Jurisdiction, Role, Sale
from tests.helpers import client_with, exported, run
from tests.valuation.pages.conftest import ELM, said, trail
from tests.valuation.pages.test_work import PARCEL, QUEUE, next_step, override, queue
from valuation.models import Job, Override, Review
from valuation.services.jobs.export import export_job
from valuation.services.jobs.runner import run_job_here

pytestmark = pytest.mark.django_db
CHECKS, REFUSED = f"{QUEUE}field-checks/", "Nothing was saved"


def left_open(client, url, target=None):
    """Opens a page, and returns what sends its form later."""
    versions = " ".join(re.findall('name="versions" value="([^"]*)"', client.get(url).text))
    return lambda **fields: client.post(target or url, fields | {"versions": versions}, follow=True)


def test_a_page_left_open_does_not_undo_a_colleagues_override(elm, analyst, chief):
    override(analyst, price=200_000)
    listed = Override.objects.get().pk
    on_parcel, on_list = left_open(analyst, PARCEL), left_open(analyst, f"{QUEUE}overrides/")
    override(chief, price=210_000, reason="Sold")
    for page in (on_parcel(action="withdraw"), on_list(chosen=listed)):
        assert "has the price 210,000 from chief (“Sold”)" in said(page)
    page = on_parcel(action="override", condition="C", reason="Typed with care")
    assert (REFUSED in page.text, "Typed with care" in page.text) == (True, True)
    assert Override.objects.current().get().reason == "Sold"
    assert "is withdrawn" in said(left_open(analyst, PARCEL)(action="withdraw"))


def test_a_second_finding_does_not_replace_the_first(elm, analyst, chief):
    first, other = (row["parcel_id"] for row in queue(analyst)[:2])
    analyst.post(QUEUE, {"chosen": [first, other], "outcome": "visit"})
    send = left_open(analyst, CHECKS)
    chief.post(CHECKS, {"chosen": first, "condition": "C", "note": "Leaks"})
    assert "Leaks" in said(send(chosen=first, condition="A", note="Fine"))
    assert "Recorded" in said(send(chosen=other, condition="A", note="Fine"))
    assert Override.objects.get(parcel=first).condition == "C"


def test_settings_sales_roles_and_runs_notice_a_change(elm, chief, analyst, admin_client):
    sale, ana, first = Sale.objects.first().pk, User.objects.get(username="ana").pk, elm.runs.get()
    second, people = run("estimate", ELM)["run"], "/j/elm/settings/people/"
    forms = [
        (
            "/j/elm/settings/",
            None,
            {"name": "Elm", "building_share": 0.7},
            "condition_scale",
            "A=1;C=2",
        ),
        ("/j/elm/settings/roll/", None, {"assessment_level": 1, "rounding": 1}, "rounding", 100),
        (
            "/j/elm/sales/?q=00000",
            None,
            {"chosen": sale, "decision": "valid", "reason": "x"},
            "decision",
            "invalid",
        ),
        (people, f"{people}role/", {"person": ana, "role": Role.ADMIN}, "role", Role.VIEWER),
    ]
    for url, target, fields, name, value in forms:
        if "chosen" in fields:
            fields["chosen"] = chief.get(url).context["rows"].items[0].pk
        send = left_open(chief, url, target)
        admin_client.post(target or url, fields | {name: value})
        assert REFUSED in said(send(**fields)), url
        assert REFUSED not in said(left_open(chief, url, target)(**fields | {name: value})), url
    assert Jurisdiction.objects.get(pk=elm.pk).condition_scale == "A=1;C=2"
    send = left_open(chief, f"/j/elm/runs/{first.pk}/")
    run("publish_run", second, ELM)
    assert f"Run {second} is now published" in said(send(action="publish"))


def test_a_doubtful_price_date_or_year_is_asked_about(elm, analyst):
    for price, confirmed in ((0, ""), (2_500_000_000, ""), (2_500_000_000, 0)):
        assert "is far from the model’s" in override(analyst, price=price, confirmed=confirmed).text
    file = SimpleUploadedFile("a.csv", b"id,price,reason\n00001,25,Slip\n")
    assert "25 is far from" in said(analyst.post(f"{QUEUE}factors/", {"file": file}, follow=True))
    page = analyst.post("/j/elm/revalue/", {"action": "start", "day": "2002-04-01"}, follow=True)
    assert "years before the usual valuation date" in said(page)
    assert (Override.objects.count(), Job.objects.count()) == (0, 0)
    assert "at the latest" in analyst.get("/j/elm/what-if/00001/?year_built=2100").text


def test_each_figure_keeps_its_author_and_is_withdrawn_alone(elm, analyst, chief, tmp_path):
    override(analyst, price=200_000, reason="Sold")
    for reason in ("Rot", "More rot"):
        page = override(chief, condition="C", reason=reason)
    assert re.search("200,000</b>, set by ana on [^:]*: “Sold”", page.text)
    reason = exported(tmp_path, ELM).loc["00001", "override_reason"]
    assert reason == "Condition: More rot | Price: Sold"
    chief.post(PARCEL, {"withdraw": "condition"})
    left = Override.objects.current().get()
    assert (left.condition, left.price, str(left.author), left.reason) == (
        "",
        200_000,
        "ana",
        "Sold",
    )


def test_review_concerns_the_draft_wherever_the_parcel_is_opened(elm, analyst):
    run("publish_run", elm.runs.get().pk, ELM)
    draft = run("estimate", ELM, "--date=2021-01-01")["run"]
    assert analyst.get("/j/elm/parcels/?q=1 elm street")["Location"] == f"{PARCEL}?run={draft}"
    action = re.search(r'action="(\?[^"]*)"', analyst.get(PARCEL).text)[1]
    analyst.post(PARCEL + action, {"action": "review", "outcome": "clear"})
    assert "00001" not in {row["account"] for row in queue(analyst)}


def test_a_findings_own_move_of_the_price_does_not_reopen_the_parcel(elm, analyst, write):
    def is_queued():
        run("estimate", ELM)
        return "00001" in {row["account"] for row in queue(analyst)}

    run("import_data", write("id,condition,total_value\n00001,1,9000\n"), ELM)
    assert is_queued()
    parcel = elm.parcels.get(account="00001")
    analyst.post(CHECKS, {"chosen": parcel.pk, "condition": "C", "note": "Leaks"})
    assert not is_queued()
    assert parcel.estimates.latest("run_id").price < 0.94 * Review.objects.get().price
    run("import_data", write("id,living_area\n00001,4500\n"), ELM)
    assert is_queued()


def test_the_tabs_count_the_chosen_class(elm, analyst, write):
    run("import_data", write("id,class\n00001,Mill\n00009,Mill\n00004,Mill\n"), ELM)
    run("estimate", ELM)
    analyst.post(
        QUEUE, {"chosen": queue(analyst, "?class=Mill")[0]["parcel_id"], "outcome": "clear"}
    )
    for name, _, count in analyst.get(f"{QUEUE}?class=Mill").context["concerns"]:
        assert count == len(queue(analyst, f"?class=Mill&concern={name}"))


def test_the_overview_follows_the_run_that_the_office_went_back_to(elm, analyst):
    first, second = elm.runs.get().pk, run("estimate", ELM)["run"]
    analyst.post(QUEUE, {"chosen": queue(analyst)[0]["parcel_id"], "outcome": "visit"})
    for command, number in (("publish", second), ("publish", first), ("freeze", first)):
        run(f"{command}_run", number, ELM)
    page = analyst.get("/j/elm/")
    assert [step.label for step in page.context["steps"][1:] if not step.is_done] == [
        "Review",
        "Export",
    ]
    assert (next_step(analyst), f"runs/{second}/" in page.text) == ("Export", False)
    assert analyst.get(QUEUE).context["run"].pk == first


def test_an_export_says_when_it_is_outdated(elm, analyst):
    url = f"/j/elm/runs/{elm.runs.get().pk}/"
    run_job_here(job=export_job(elm.runs.get(), "ana", "csv"))
    assert "Outdated" not in analyst.get(url).text
    override(analyst, price=200_000)
    assert "Outdated" in analyst.get(url).text


def test_changes_of_accounts_are_audited_and_checked(elm, chief, admin_client):
    client_with(Role.VIEWER, "elm", "nia")
    nia, people = User.objects.get(username="nia"), "/j/elm/settings/people/"
    url = f"/admin/auth/user/{nia.pk}/"
    fields = {
        "username": "nia",
        "is_staff": 1,
        "date_joined_0": "2024-01-01",
        "date_joined_1": "9:00",
    }
    assert (
        "a user chief already"
        in admin_client.post(f"{url}change/", fields | {"username": "Chief"}).text
    )
    admin_client.post(f"{url}change/", fields | {"is_superuser": 1})
    password = dict.fromkeys(("password1", "password2"), "a long phrase")
    admin_client.post(f"{url}password/", password | {"usable_password": "true"})
    assert trail(elm, "access") == [
        "admin: Made nia a superuser.",
        "admin: Deactivated the user nia.",
        "admin: Reset the password of nia.",
    ]
    assert "is a superuser" in said(chief.post(f"{people}role/", {"person": nia.pk}, follow=True))
    for name, fault in (("NIA", "a user nia already"), ("margarethe", "too similar")):
        assert (
            fault
            in chief.post(people, {"username": name, "role": 1, "password": "margarethe"}).text
        )
    assert chief.post("/admin/logout/")["Location"] == "/admin/login/"
