"""What is published changes only by an admin's act."""

import pytest
from django.db import IntegrityError, transaction
from django.utils import timezone

from parcelsight.errors import InputError
from tests.helpers import exported, run
from tests.valuation.pages.conftest import ELM, said, trail
from valuation.models import FrozenStudy, Override, Run

pytestmark = pytest.mark.django_db
API, APPROVALS = "/api/v1/jurisdictions/elm/", "/j/elm/review/approvals/"


@pytest.fixture
def published(elm):
    return run("publish_run", elm.runs.get().pk, ELM)["run"]


def override(client, id="00001", **fields):
    fields = {"action": "override", "reason": "Fire", "confirmed": fields.get("price", "")} | fields
    return said(client.post(f"/j/elm/parcels/{id}/", fields, follow=True))


def price(client, number, id="00001"):
    return client.get(f"{API}parcels/{id}/estimate/?run={number}").json()["price"]


def decide(chief, action, *ids):
    page = chief.get(APPROVALS).context
    chosen = [each.pk for each in page["rows"].items if each.parcel.account in ids]
    fields = {"action": action, "chosen": chosen, "seen": page["seen"]}
    return said(chief.post(APPROVALS, fields, follow=True))


def test_an_override_and_its_withdrawal_each_wait_for_an_admin(elm, published, analyst, chief):
    model, draft = price(analyst, published), run("estimate", ELM)["run"]

    def both():
        return price(analyst, published), price(analyst, draft)

    assert "once an admin approves" in override(analyst, price=5000)
    assert both() == (model, 5000)
    assert analyst.post(APPROVALS, {"action": "approve_all"}).status_code == 403
    assert decide(chief, "approve", "00001") == "Approved 1 change."
    assert both() == (5000, 5000)
    override(analyst, price=6000)
    assert both() == (5000, 6000)
    assert "once an admin approves" in override(analyst, action="withdraw")
    assert both() == (5000, model)
    decide(chief, "approve", "00001")
    assert both() == (model, model)
    assert trail(elm, "override").count("chief: Approved the change of override.") == 2
    assert chief.get(APPROVALS).context["rows"].items == []


@pytest.mark.parametrize("change", [{"price": 6000}, {"action": "withdraw"}])
def test_rejecting_gives_drafts_the_published_figure_again(published, analyst, chief, change):
    assert override(chief, price=5000) == "The override is saved."
    override(analyst, **change)
    assert decide(chief, "reject", "00001") == "Rejected 1 change."
    assert price(analyst, published) == price(analyst, run("estimate", ELM)["run"]) == 5000
    assert not Override.objects.pending().exists()


def test_an_admin_approves_only_what_was_on_the_page(published, analyst, chief):
    for id in ("00001", "00003", "00004"):
        override(analyst, id, price=5000)
    page = chief.get(APPROVALS).context
    override(analyst, "00001", price=1)
    override(analyst, "00005", price=1)
    chief.post(APPROVALS, {"action": "approve", "chosen": page["rows"].items[-1].pk})
    chief.post(APPROVALS, {"action": "approve_all", "seen": page["seen"]})
    assert {each.parcel.account for each in Override.objects.published()} == {"00003", "00004"}


def test_an_admins_condition_does_not_approve_the_price_that_it_carries(published, analyst, chief):
    override(analyst, price=1)
    assert "once an admin approves" in override(chief, condition="C")
    assert price(chief, published) > 1


def test_publishing_approves_what_the_run_shows_but_not_a_second_time(published, analyst, tmp_path):
    override(analyst, price=5000)
    draft = run("estimate", ELM)["run"]
    done = run("publish_run", draft, ELM)
    assert (done["replaced"], done["approved_overrides"]) == (published, 1)
    override(analyst, price=6000)
    again = run("publish_run", draft, ELM)
    assert (again["approved_overrides"], again["unapproved_overrides"]) == (0, 1)
    assert exported(tmp_path, ELM).loc["00001", "price"] == 5000


def test_a_freeze_keeps_the_overrides_that_its_run_showed(published, analyst, chief):
    model, draft = price(analyst, published), run("estimate", ELM)["run"]
    override(analyst, price=5000)
    for number in (published, draft, draft):
        assert "frozen" in run("freeze_run", number, ELM)["status"]
    run("publish_run", run("estimate", ELM)["run"], ELM)
    override(chief, price=7000)
    run("publish_run", draft, ELM)
    assert (price(analyst, published), price(analyst, draft)) == (model, 5000)


@pytest.mark.parametrize(
    "change",
    [
        lambda: Override.objects.update(approved=None),
        lambda: Override.objects.update(withdrawal_approved=Run.objects.get().frozen),
        lambda: Run.objects.update(frozen_while_published=False),
        lambda: FrozenStudy.objects.update(summary={}),
    ],
)
def test_the_database_guards_what_a_freeze_keeps_of_approvals(published, chief, change):
    override(chief, price=5000)
    run("freeze_run", published, ELM)
    with pytest.raises(IntegrityError, match="never changes"), transaction.atomic():
        change()
    assert Override.objects.update(withdrawal_approved=timezone.now()) == 1


@pytest.mark.parametrize("command", ["publish_run", "freeze_run"])
def test_the_commands_take_only_a_run_of_the_jurisdiction(elm, command):
    for number in (elm.runs.get().pk, 10**30):
        with pytest.raises(InputError, match="Oak has no run"):
            run(command, number, "--jurisdiction=oak")
