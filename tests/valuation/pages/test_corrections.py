"""What analysts have said must outlast later changes, under the right name."""

from datetime import date

import pytest
from django.contrib.auth.models import User

from imagery.models import Photo
from parcels.models import Role
from parcels.services.grants import add_person, set_role
from parcels.services.sales import decide_sales
from parcelsight.errors import InputError
from tests.helpers import exported, run
from tests.valuation.pages.conftest import ELM
from valuation.models import Override
from valuation.services.review.overrides import put_override, withdraw_overrides
from valuation.services.review.queue import record_findings

pytestmark = pytest.mark.django_db


def test_a_kept_price_keeps_its_author_and_a_finding_grades_the_recent_photo(elm):
    parcel, (ann, bob) = (
        elm.parcels.get(account="00001"),
        map(User.objects.create_user, ["ann", "bob"]),
    )
    Photo.objects.update(taken=date.today())
    put_override(override=Override(parcel=parcel, price=50_000, reason="Fire damage", author=ann))
    record_findings(run=elm.runs.first(), user=bob, parcels=[parcel.pk], condition="A", note="roof")
    standing = parcel.overrides.get(withdrawn=None)
    assert (standing.price, standing.author) == (50_000, bob)
    credits = [(each.origin.author, each.origin.reason) for each in standing.credits]
    assert credits == [(bob, "Field check: roof"), (ann, "Fire damage")]
    assert (parcel.photos.get().grade, parcel.photos.get().graded_by) == ("A", bob)


def test_a_withdrawn_condition_says_so_until_the_next_run(elm, tmp_path):
    parcel, author = elm.parcels.get(account="00003"), User.objects.get(username="author")
    put_override(override=Override(parcel=parcel, condition="C", reason="Rot", author=author))
    run("estimate", ELM)
    withdraw_overrides(jurisdiction=elm, chosen=parcel.overrides.all(), user=author)
    assert "withdrawn" in exported(tmp_path, ELM).loc["00003", "override_reason"]


@pytest.mark.parametrize(
    ("first", "then"), [(("D1", "D2"), ("D1", "D1")), (("D1", "D1"), ("D1", "D2"))]
)
def test_not_valid_follows_a_sale_when_deeds_merge_or_split(elm, write, first, then):
    def load(deeds):
        rows = [f"{id},250000,2024-03-20,{deed}\n" for id, deed in zip("ab", deeds, strict=True)]
        run("import_data", write("id,price,date,deed\n" + "".join(rows)), "--jurisdiction=ash")
        return type(elm).objects.get(slug="ash")

    ash = load(first)
    for id, decision in (("a", True), ("b", False)):
        ids = [ash.sales.get(parcels__account=id).pk]
        decide_sales(jurisdiction=ash, user=None, ids=ids, decision=decision, reason="Family")
    sales = load(then).sales
    assert sales.count() == len(set(then))
    assert set(sales.values_list("decision", "decision_reason")) == {(False, "Family")}


def test_an_account_made_by_another_jurisdictions_admin_needs_a_superuser(elm):
    oak, admin = type(elm).objects.get(slug="oak"), User.objects.get(username="author")
    add_person(jurisdiction=oak, user=admin, username="jane", password="x", role=Role.VIEWER)
    jane = {"jurisdiction": elm, "person": User.objects.get(username="jane"), "role": Role.ADMIN}
    with pytest.raises(InputError, match="only a superuser"):
        set_role(user=admin, **jane)
    set_role(user=User.objects.create_superuser("root"), **jane)
    assert elm.grants.get(user=jane["person"]).role == Role.ADMIN
