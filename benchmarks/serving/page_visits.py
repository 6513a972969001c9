"""Every page of the workbench and of the stored records, and the buttons that change something."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.urls import reverse

from benchmarks.serving.api_visits import search_texts
from benchmarks.serving.county import API, SLUG, county, current, sample
from benchmarks.serving.visits import Visit, asking
from imagery.models import Photo
from parcels.models import Token
from parcels.pages.sales import TABS
from valuation.pages.review.queue import CONCERNS

CHOSEN = 100
DONE = (302,)


def _url(route: str, *arguments: Any) -> str:
    return reverse(route, args=[SLUG, *arguments])


def page_visits() -> Iterator[Visit]:
    run, (parcel,) = current(), sample(1, 400)
    yield Visit("home", reverse("home"))
    for route in ("overview", "map", "data", "sales", "audit", "settings", "people", "runs"):
        yield Visit(route, _url(route))
    for route in ("review", "cleared", "field_checks", "overrides", "parcel_search"):
        yield Visit(route, _url(route))
    for route in ("approvals", "adjustments", "roll_policy", "field_work", "street_map"):
        yield Visit(route, _url(route))
    yield Visit("a run's methods", _url("methods", run.pk))
    for route in ("add_photos", "grading", "photos_to_grade"):
        yield Visit(route, _url(route))
    yield Visit("a run", _url("run_page", run.pk))
    earliest = county().runs.earliest("pk")
    yield Visit("two runs", asking(_url("compare_runs"), before=earliest.pk, after=run.pk))
    yield Visit("a parcel", _url("parcel_page", parcel.account))
    yield Visit("its appeal page", _url("appeal", run.pk, parcel.account))
    yield Visit("its finding", _url("finding", parcel.account))
    yield Visit("a street tile", _url("street_tile", 0, 0, 0), statuses=(404,))
    yield Visit("its case", _url("appeal_case", run.pk, parcel.account))
    yield Visit("a run's appeals", _url("appeals", run.pk))
    yield Visit("parcels, sorted", asking(_url("parcel_search"), sort="-change", condition="C"))
    yield Visit("its what-if", asking(_url("what_if_answer", parcel.account), condition="A"))
    for label, text in search_texts().items():
        yield Visit(f"search for {label}", asking(_url("parcel_search"), q=text))
    for tab in TABS:
        yield Visit(f"sales, {tab}", asking(_url("sales"), show=tab))
    yield Visit("sales of a parcel", asking(_url("sales"), q=parcel.account))
    yield Visit("audit of a parcel", asking(_url("audit"), parcel=parcel.account))
    rarest = run.map_facts["classes"][-1][0]
    for concern in CONCERNS:
        path = asking(_url("review"), concern=concern)
        yield Visit(f"review, {concern}", path)
        yield Visit(f"review, {concern}, of the rarest class", f"{path}&class={rarest}")


def record_visits() -> Iterator[Visit]:
    yield Visit("login", reverse("admin:login"), statuses=DONE)
    yield Visit("stored records", reverse("admin:index"))
    yield Visit("those of one app", reverse("admin:app_list", args=["parcels"]))
    for model, pages in admin.site._registry.items():
        name, route = (
            model._meta.verbose_name,
            f"admin:{model._meta.app_label}_{model._meta.model_name}",
        )
        first, listed = model.objects.order_by("pk").first(), reverse(f"{route}_changelist")
        yield Visit(f"{name}: list", listed)
        # Most kinds of record cannot be added, and some have no page of their own.
        yield Visit(f"{name}: add", reverse(f"{route}_add"), statuses=(200, 302, 403))
        one = reverse(f"{route}_change", args=[first.pk if first else 0])
        yield Visit(f"{name}: one", one, statuses=(200, 302, 404))
        if pages.search_fields:
            yield Visit(f"{name}: search for nothing", asking(listed, q="nowhere"))
    parcels, run = reverse("admin:parcels_parcel_changelist"), current()
    for label, text in search_texts().items():
        yield Visit(f"parcel: search for {label}", asking(parcels, q=text))
    yield Visit("parcel: last page", asking(parcels, p=100))
    for kind in ("price", "discount", "method"):
        key = getattr(run, f"{kind}_model_id")
        yield Visit(f"{kind} report", reverse(f"admin:{kind}modelrecord_report", args=[key]))


def change_visits() -> Iterator[Visit]:
    """They also give the lists of reviews and overrides something to show."""
    parcels, sales = sample(2 * CHOSEN, 401), county().sales.order_by("pk")[:CHOSEN]
    keys, page = [parcel.pk for parcel in parcels], _url("parcel_page", parcels[0].account)
    override = {"action": "override", "price": 500_000, "condition": "C", "reason": "Timed"}
    override["confirmed"] = override["price"]
    decision = {"chosen": [sale.pk for sale in sales], "decision": "rules"}
    forms = {
        "override a parcel": (page, override),
        "clear it and go on": (f"{page}?concern=all", {"action": "review", "outcome": "clear"}),
        f"clear {CHOSEN}": (_url("review"), {"chosen": keys[:CHOSEN], "outcome": "clear"}),
        f"send {CHOSEN} for a visit": (
            _url("review"),
            {"chosen": keys[CHOSEN:], "outcome": "visit"},
        ),
        f"decide {CHOSEN} sales": (_url("sales"), decision),
        "change no role": (_url("change_role"), {}),
        "revoke a token": (_url("revoke_token"), {"chosen": Token.objects.earliest("pk").pk}),
    }
    for label, (path, form) in forms.items():
        yield Visit(label, path, form=form, statuses=DONE)


def job_visits() -> Iterator[Visit]:
    """Last, since the jobs that they start would slow the other visits."""
    run, photo = current(), Photo.objects.latest("pk")
    yield Visit("grade a photo", _url("grade_photo", photo.pk), form={"grade": ""}, statuses=(204,))
    yield Visit("overview, after a change", _url("overview"))
    yield Visit("ratio-study/, after a change", f"{API}ratio-study/")
    yield Visit("export", _url("start_export", run.pk), form={"format": "csv"}, statuses=DONE)
    yield Visit(
        "its progress",
        lambda: _url("job_progress", county().jobs.latest("pk").pk),
        statuses=(200, 204),
    )
    yield Visit("freeze", _url("run_page", run.pk), form={"action": "freeze"}, statuses=DONE)
