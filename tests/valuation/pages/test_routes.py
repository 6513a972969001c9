"""Every page that the URL configuration holds: who may open it, and what it costs."""

import re
from dataclasses import dataclass

import pytest
from django.contrib import admin
from django.contrib.auth.models import Group, User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, reverse

from condition.models import ConditionModelRecord, Reading
from imagery.models import Photo
from parcels.models import AuditEntry, Grant, Jurisdiction, Role, Sale, Token
from parcels.services.importing.report import remarks_folder
from parcels.services.sales import decide_sales
from tests.helpers import client_with, run
from tests.valuation.pages.conftest import ELM, SCRIPT, add_photo, load_elm, roll_table
from valuation.models import Job, Override, PriceModelRecord
from valuation.services.jobs.export import export_job
from valuation.services.jobs.runner import run_job_here
from valuation.services.publishing import freeze_run
from valuation.services.review.overrides import put_override
from valuation.services.review.queue import review_parcels

pytestmark = pytest.mark.django_db
OPEN_TO_ALL = {"admin:login"}
OF_EVERY_USER = re.compile(r"home|admin:(index|jsi18n|logout|password_change.*|app_list)")
OF_SUPERUSERS = re.compile(r"admin:(auth_|parcels_(grant|token)_).*")
QUERIES = {
    "compare_runs": "?before={first}&after={run}",
    "parcel_search": "?q=script",
    "sales": "?show=all",
    "what_if_answer": f"?{SCRIPT}=1",
}


def add_rows(elm, parcels):
    """More of everything that a page lists."""
    user, latest = User.objects.get(username="author"), elm.runs.latest("id")
    parcels = list(elm.parcels.filter(account__in=[f"{number:05d}" for number in parcels]))
    keys = [parcel.pk for parcel in parcels]
    for parcel in parcels:
        for changed in (parcel, elm.parcels.get(account="00001")):
            put_override(
                override=Override(parcel=changed, condition="C", reason=SCRIPT, author=user)
            )
        Grant.objects.create(user=User.objects.create_user(f"u{parcel}"), jurisdiction=elm)
        Token.objects.create(name=SCRIPT, digest=parcel.account, jurisdiction=elm)
    for outcome, part in (("cleared", keys[::2]), ("field_check", keys[1::2])):
        review_parcels(run=latest, user=user, parcels=part, outcome=outcome, note=SCRIPT)
    sales = list(Sale.objects.filter(parcels__in=keys).values_list("pk", flat=True))
    decide_sales(jurisdiction=elm, user=user, ids=sales, decision=True, reason=SCRIPT)
    run_job_here(job=export_job(latest, user, "csv"))


@pytest.fixture(scope="module", autouse=True)
def elm(module_db, tmp_path_factory):
    """Whatever a user can write is a script."""
    table = roll_table().assign(address=SCRIPT, **{"class": SCRIPT, SCRIPT: SCRIPT})
    table["neighborhood"] += SCRIPT
    load_elm(tmp_path_factory.mktemp("elm"), table)
    Jurisdiction.objects.filter(slug="elm").update(name=f"Elmwood {SCRIPT}", credit=SCRIPT)
    elm = Jurisdiction.objects.get(slug="elm")
    priced = PriceModelRecord.objects.values().get()
    Reading.objects.create(
        model=ConditionModelRecord.objects.create(
            **priced | {"method": "patch-convnet"}, status="unused"
        ),
        photo=Photo.objects.get(),
        patches=[[0, 0, 1, 1, 0, 0, 1]],
        **dict.fromkeys(["support_a", "support_b", "support_c", "score"], 0.3),
    )
    run("estimate", ELM, "--date=2022-01-01")
    add_rows(elm, [8, 9])
    freeze_run(run=elm.runs.latest("id"))
    Group.objects.create(name="office")
    return elm


@dataclass
class Route:
    name: str
    url: str
    view: object


def patterns(resolver, prefix="", namespace="", arguments=()):
    for each in resolver.url_patterns:
        path, names = prefix + str(each.pattern), (*arguments, *each.pattern.regex.groupindex)
        if isinstance(each, URLResolver):
            inner = f"{each.namespace}:" if each.namespace else namespace
            yield from patterns(each, path, inner, names)
        elif not path.lstrip("^").startswith("api/"):
            # The admin's own nameless routes only redirect to named ones.
            assert each.name or namespace == "admin:", path
            if each.name:
                yield namespace + each.name, names, each.callback


def record_of(name, pick):
    """One of Elm's records, of the kind that an admin route shows."""
    for model, pages in admin.site._registry.items():
        if re.search(f"[:_]{model._meta.model_name}_", name):
            path = getattr(pages, "jurisdiction_path", None)
            own = {path: Jurisdiction.objects.get(slug="elm").pk} if path else {}
            return getattr(model.objects.filter(**own), pick)("pk").pk
    assert name == "admin:view_on_site"
    return Photo.objects.earliest("pk").pk


def routes(pick="earliest"):
    """An argument that is new to this table fails every test here, so no route is missed."""
    runs = Jurisdiction.objects.get(slug="elm").runs.order_by("id")
    photo = Photo.objects.earliest("pk")
    known = {
        "slug": "elm",
        "id": "00001",
        "first": runs[0].pk,
        "run": runs[1].pk,
        "job": Job.objects.earliest("pk").pk,
        "name": next(remarks_folder("elm").glob("*.csv")).stem,
        "number": 1,
        **dict.fromkeys("zxy", 0),
        "app_label": "parcels",
        "content_type_id": 1,
        "photo": photo.pk,
        "model": Reading.objects.get().model_id,
    }
    for name, arguments, view in patterns(get_resolver()):
        of_record = {"object_id", "pk"} | ({"id"} if name.startswith("admin:") else set())
        given = {
            key: record_of(name, pick) if key in of_record else known[key] for key in arguments
        }
        yield Route(name, reverse(name, kwargs=given) + QUERIES.get(name, "").format(**known), view)


def text_of(response):
    return "" if response.streaming else response.content.decode(errors="replace")


def test_every_route_turns_away_the_anonymous():
    for route in routes():
        for response in (Client().get(route.url), Client().post(route.url)):
            if route.name not in OPEN_TO_ALL:
                assert response.status_code == 302, route
                assert re.match(r"/admin/(login/|$)", response["Location"]), route


def test_every_page_of_a_jurisdiction_has_the_guard_and_the_intended_roles():
    own = [r for r in routes() if not r.name.startswith("admin:") and r.name != "home"]
    reading = {route.name: route.view.role_to_read for route in own}
    posting = {route.name: route.view.role_to_post for route in own}
    assert {reading[n] for n in ("overview", "map", "parcel_page", "appeal", "sales")} == {1}
    assert {reading[n] for n in ("review", "field_checks", "audit", "revalue")} == {Role.ANALYST}
    assert {reading[n] for n in ("settings", "people", "change_role", "revoke_token")} == {3}
    assert (min(posting.values()), posting["run_page"]) == (Role.ANALYST, Role.ADMIN)


@pytest.mark.parametrize("role", list(Role))
def test_every_route_answers_each_role_as_it_should(role):
    # A blank form changes nothing, except that it clears a photo's date.
    client, changes = client_with(role, "elm"), AuditEntry.objects.exclude(topic="pictures")
    entries = changes.count()
    for route in routes():
        if route.name == "admin:logout":
            continue
        got, posted = client.get(route.url).status_code, client.post(route.url).status_code
        assert max(got, posted) < 500, route
        if hasattr(route.view, "role_to_read"):
            assert (got == 403) == (role < route.view.role_to_read), route
            assert (posted == 403) == (role < route.view.role_to_post), route
        elif route.name.startswith("admin:valuation_override_") and role == Role.VIEWER:
            assert {got, posted} <= {302, 403, 404}, route
        elif OF_SUPERUSERS.fullmatch(route.name) or route.name.endswith("_delete"):
            assert (got, posted) == (403, 403), route
        elif route.name.endswith(("_changelist", "_report")) or OF_EVERY_USER.fullmatch(route.name):
            assert got == 200, route
        elif route.name.endswith("_add") and role == Role.VIEWER:
            assert (got, posted) == (403, 403), route
    assert changes.count() == entries


def test_no_route_shows_anything_to_a_user_of_another_jurisdiction():
    stranger = client_with(Role.ADMIN, "oak")
    for route in routes():
        if route.name == "admin:logout":
            continue
        for send in (stranger.get, stranger.post):
            response = send(route.url, follow=True)
            assert response.status_code < 500, route
            assert not re.search("Elmwood|alert", text_of(response)), route
            if "/elm/" in route.url or route.name.endswith("_report"):
                assert response.status_code == 404, route


def test_users_text_stays_text_and_no_page_has_inline_script(admin_client):
    showing = set()
    for route in routes():
        response = admin_client.get(route.url, follow=True)
        assert response.status_code < 500, route
        if response.get("Content-Type", "").startswith("text/html"):
            text = text_of(response)
            inline = r"<script(?![^>]*(\ssrc=|application/json))|<[a-z][^<>]*\son[a-z]+="
            assert not re.search(inline, text), route
            showing |= {route.name} if "&lt;script&gt;alert(1)" in text else set()
    assert showing >= {"parcel_page", "appeal", "review", "field_checks", "sales", "what_if_answer"}


def test_no_page_takes_more_queries_for_more_rows(elm, admin_client, tmp_path, write):
    def counts():
        found = {}
        for route in routes():
            # The first visit may fill a cache, or note the jurisdiction in the session.
            admin_client.get(route.url)
            with CaptureQueriesContext(connection) as queries:
                admin_client.get(route.url)
            found[route.name] = len(queries)
        return found

    before = counts()
    add_rows(elm, range(10, 18))
    for seed in (1, 2):
        add_photo(tmp_path / str(seed), "00001", seed)
        more = f"id,price,date,roll_year\n00001,{seed}90000,201{seed}-01-01,201{seed}\n"
        run("import_data", write(more), ELM)
        run("import_data", write("id,rooms\n1,4\n"), f"--jurisdiction=town-{seed}")
        run("estimate", ELM)
    assert {name: count for name, count in counts().items() if count > before[name]} == {}


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("parcels/nope/", 404),
        ("parcels/%00/", 404),
        ("parcels/?q=%00", 404),
        ("parcels/?q=%25_%5C", 200),
        ("parcels/?after=x", 404),
        ("parcels/00001/?run=x", 404),
        (f"parcels/00001/?run={'9' * 5000}", 404),
        (f"jobs/{'9' * 30}/", 404),
        ("review/?concern=x", 404),
        ("runs/compare/", 302),
        ("what-if/00001/?living_area=nan", 200),
    ],
    ids=lambda value: str(value)[:30],
)
def test_odd_addresses_get_plain_answers(admin_client, path, status):
    assert admin_client.get(f"/j/elm/{path}").status_code == status


def test_a_jurisdiction_without_a_run_has_every_page(admin_client):
    for route in routes():
        if route.url.startswith("/j/elm/"):
            response = admin_client.get(route.url.replace("/elm/", "/oak/"))
            assert response.status_code < 500, route
            # Elm's runs, jobs and photos are not Oak's.
            if re.search(r"(?<!imports)/(?!00001)\d+/", route.url):
                assert response.status_code in (404, 405), route
