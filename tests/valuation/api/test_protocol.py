"""What holds for every route: rights, errors, ETags, throttling and the number of queries."""

import io
import json
from base64 import b64encode

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, reverse
from PIL import Image

from imagery.models import Photo
from parcels.models import Role, Token
from tests.helpers import client_with, run, tile_of, token_client
from tests.valuation.api.town import API, EVERYWHERE, TOWN, listed, override, parcel, post

ERROR_KEYS = {"detail", "code", "fields"}
BODIES = {
    "lookup": {"ids": ["000001"]},
    "what_if": {"changes": {"condition": "A"}},
    "area": EVERYWHERE,
    "area_export": EVERYWHERE,
}


def api_routes(given=None, patterns=None, prefix="", arguments=()):
    """Each route under /api/ with each method, and an address at which it finds something."""
    for each in patterns or get_resolver().url_patterns:
        path, names = prefix + str(each.pattern), (*arguments, *each.pattern.converters)
        if isinstance(each, URLResolver):
            yield from (
                api_routes(given, each.url_patterns, path, names) if each.url_patterns else []
            )
        elif path.startswith("api/"):
            url = reverse(each.name, kwargs={name: (given or examples())[name] for name in names})
            for method in set(each.callback.cls().allowed_methods) - {"OPTIONS"}:
                yield each.name, method, url


def examples():
    unit = parcel("U/1")
    tile = dict(zip("zxy", tile_of(unit.longitude, unit.latitude, 17).split("/"), strict=True))
    digest = Photo.objects.earliest("id").picture_id
    return tile | {
        "slug": "town",
        "id": "000001",
        "digest": digest,
        "collection": "estimates",
        "extension": "csv",
    }


def ask(client, name, method, url):
    if method == "GET":
        return client.get(url)
    if name != "photo_upload":
        return client.generic(method, url, json.dumps(BODIES[name]), "application/json")
    photo = io.BytesIO()
    Image.effect_noise((320, 240), 60).convert("RGB").save(photo, "JPEG")
    return client.post(url, {"file": SimpleUploadedFile("front.jpg", photo.getvalue())})


def uploader(slug):
    token = run("create_token", "field", "--may-upload", "--jurisdiction", slug)["token"]
    return Client(headers={"Authorization": f"Token {token}"})


def test_every_route_answers_only_those_with_a_right(api):
    readers = [api, client_with(Role.VIEWER, "town", "viewer")]
    writers = [client_with(role, "town", role.name) for role in (Role.ANALYST, Role.ADMIN)]
    writers.append(uploader("town"))
    strangers = [uploader("other"), client_with(Role.ADMIN, "other", "stranger")]
    dismissed = client_with(Role.ADMIN, "town", "dismissed")
    User.objects.filter(username="dismissed").update(is_active=False)
    passwords = [f"Basic {b64encode(login).decode()}" for login in (b"token:wrong", b"viewer:")]
    unknown = [Client(headers={"Authorization": each}) for each in ("Token wrong", *passwords)]
    unknown += [Client(), dismissed]
    routes = list(api_routes())
    assert {"estimate", "photo_upload", "orthophoto_tile", "schema"} <= {
        name for name, *_ in routes
    }
    for name, method, url in routes:
        success = 201 if name == "photo_upload" else 200
        expected = [
            (readers, 403 if name == "photo_upload" else success),
            (writers, success),
            (strangers, 404 if url.startswith(API) else success),
            (unknown[:2] if name == "api_docs" else unknown, 401),
        ]
        for clients, status in expected:
            for answer in (ask(client, name, method, url) for client in clients):
                assert answer.status_code == status, (method, url)
                assert status < 400 or answer.json().keys() == ERROR_KEYS, (method, url)
        assert writers[0].options(url).status_code == 200
        assert api.delete(url).status_code in (403, 405)
    assert [each["slug"] for each in api.get("/api/v1/jurisdictions/").json()] == ["town"]
    picture = f"/api/v1/jurisdictions/other/pictures/{examples()['digest']}.jpg"
    assert strangers[0].get(picture).status_code == 404


def test_a_login_needs_the_csrf_token_to_post():
    client = client_with(Role.ANALYST, "town")
    client.handler.enforce_csrf_checks = True
    for route in api_routes():
        assert (ask(client, *route).status_code == 403) == (route[1] == "POST"), route


def test_a_token_is_stored_hashed_opens_no_page_and_can_be_revoked(api):
    assert Token.objects.get().digest not in api.defaults["HTTP_AUTHORIZATION"]
    assert api.get("/map/town/").status_code == api.get("/admin/").status_code == 302
    Token.objects.all().delete()
    assert api.get(f"{API}parcels/").status_code == 401


@pytest.mark.parametrize(
    ("path", "status", "field"),
    [
        ("/api/", 404, None),
        ("/api/v2/jurisdictions/", 404, None),
        ("/api/v1/schema/?format=pdf", 404, None),
        ("nothing/", 404, None),
        ("lookup/", 405, None),
        ("parcels/nope/estimate/", 404, None),
        ("parcels/%00/estimate/", 404, None),
        ("parcels/?point=x", 400, "point"),
        ("parcels/?point=nan,1", 400, "point"),
        ("parcels/?bbox=1,2,3", 400, "bbox"),
        ("parcels/?bbox=0,5,1,4", 400, "bbox"),
        ("parcels/?condition=D", 400, "condition"),
        ("parcels/?class=%00", 400, "class"),
        ("parcels/?price_min=inf", 400, "price_min"),
        ("parcels/?search=%00", 400, "search"),
        ("parcels/?run=last", 400, "run"),
        (f"parcels/?run={10**30}", 404, None),
        ("parcels/?cursor=x", 404, None),
        ("parcels/?cursor=cD0lMDA=", 404, None),
        ("ogc/collections/roads/items", 404, None),
        ("tiles/3/8/0.mvt", 404, None),
        ("tiles/99/0/0.mvt", 404, None),
    ],
)
def test_errors_have_one_shape(api, path, status, field):
    answer = api.get(path if path.startswith("/") else API + path)
    assert (answer.status_code, answer.json().keys()) == (status, ERROR_KEYS)
    assert list(answer.json()["fields"]) == ([field] if field else [])


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("{", 400),
        ("[]", 400),
        ("", 400),
        (b'{"ids": ["\xff"]}', 400),
        ('{"ids": ["\\ud800"]}', 400),
        ('{"ids": ["\\u0000"]}', 400),
        pytest.param('{"ids": ' + "[" * 100_000, 400, id="deep"),
        pytest.param(" " * 1_000_001, 413, id="long"),
    ],
)
def test_a_bad_body_is_refused_in_that_shape(api, body, status):
    answer = post(api, "lookup/", body)
    assert (answer.status_code, answer.json().keys()) == (status, ERROR_KEYS)


def test_a_crash_and_a_wrong_host_have_it_too_and_tell_nothing(api, monkeypatch):
    monkeypatch.setattr("valuation.api.views.base.RunReader.open", lambda *_: {}["secret"])
    api.raise_request_exception = False
    crash = api.get(f"{API}parcels/")
    assert (crash.json()["code"], "secret" in crash.text) == ("server_error", False)
    assert api.get(f"{API}parcels/", headers={"Host": "elsewhere"}).json()["code"] == "invalid"


def test_a_missing_slash_is_still_redirected(api):
    assert api.get(f"{API}parcels/000001/estimate", follow=True).json()["id"] == "000001"


def test_an_etag_holds_until_the_answer_changes(api):
    urls = {
        name: url for name, method, url in api_routes() if method == "GET" and name != "api_docs"
    }
    tags = {name: api.get(url)["ETag"] for name, url in urls.items()}

    def changed():
        answers = {
            name: api.get(urls[name], headers={"If-None-Match": tags[name]}) for name in urls
        }
        return {name for name, answer in answers.items() if answer.status_code != 304}

    assert changed() == set()
    override("000001", price=5000)
    override("U/1", price=5000)
    assert {"estimate", "parcel", "parcels", "parcels_geojson", "history", "tile"} <= changed()


def test_each_caller_has_a_count_for_plain_and_for_costly_requests(api, settings, monkeypatch):
    monkeypatch.setitem(settings.REST_FRAMEWORK, "REQUESTS_PER_MINUTE", {"plain": 3, "costly": 1})
    plain, costly = f"{API}parcels/000001/estimate/", f"{API}parcels/000001/what-if/"
    assert [api.get(costly).status_code for _ in range(2)] == [200, 429]
    assert [api.get(plain).status_code for _ in range(4)] == [200, 200, 200, 429]
    refusal = api.get(plain)
    assert (refusal.json()["code"], 0 < int(refusal["Retry-After"]) <= 60) == ("throttled", True)
    assert token_client("town").get(plain).status_code == 200
    connection.cursor().execute(
        "UPDATE parcelsight_api_usage SET ends = ends - interval '1 minute'"
    )
    assert api.get(plain).status_code == 200


def test_queries_do_not_grow_with_rows(api, write):
    viewer, ids = client_with(Role.VIEWER, "town"), list(listed(api))
    reading = [route for route in api_routes() if route[0] not in ("photo_upload", "schema")]

    def count(request, *arguments):
        with CaptureQueriesContext(connection) as queries:
            assert request(*arguments).status_code == 200
        return len(queries)

    def counts(size):
        lists = [f"parcels/?page_size={size}", f"parcels.geojson?limit={size}"]
        return {
            **{route: count(ask, api, *route) for route in reading},
            "lists": [count(api.get, API + path) for path in lists],
            "lookup": count(post, api, "lookup/", {"ids": ids[:size]}),
            "map": count(viewer.get, "/map/town/"),
        }

    run("estimate", TOWN)
    counts(1)
    few = counts(1)
    sales = "".join(f"000001,{200_000 + year},{year}-06-01\n" for year in range(2001, 2006))
    run("import_data", write(f"id,price,date\n{sales}"), TOWN)
    for id in [*ids[:20], *["000001"] * 3]:
        override(id, price=5000)
    run("estimate", TOWN)
    counts(200)
    assert counts(200) == few
