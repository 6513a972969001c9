"""Logins, tokens, sizes, probes and the log."""

import logging
import re
import shutil

import pytest
from axes.models import AccessAttempt
from django.conf import settings
from django.db import connection
from django.db.models import F
from django.test import Client

from parcels.models import Jurisdiction, Token
from parcelsight.errors import InputError
from parcelsight.logs import DAYS_KEPT, DailyFile
from parcelsight.web.logins import MAX_NAMES
from tests.helpers import run

pytestmark = pytest.mark.django_db
API = "/api/v1/jurisdictions/"


def log_in(password, username="admin", address="198.51.100.1"):
    form = {"username": username, "password": password}
    return Client(REMOTE_ADDR=address).post("/admin/login/", form)


def ask_with(key):
    return Client().get(API, headers={"Authorization": f"Token {key}"}).status_code


@pytest.fixture
def read_log():
    folder = settings.HOME / "logs"
    shutil.rmtree(folder, ignore_errors=True)
    return lambda: "".join(path.read_text() for path in sorted(folder.iterdir()))


@pytest.fixture
def locked(admin_user):
    assert [log_in("wrong").status_code for _ in range(5)] == [200] * 4 + [429]


def test_wrong_passwords_lock_one_name_at_one_address(locked, django_user_model):
    refusal = log_in("password", " admin")
    assert (refusal.status_code, "15 minutes" in refusal.text) == (429, True)
    assert "sessionid" not in refusal.cookies
    django_user_model.objects.create_user("colleague", password="other", is_staff=True)
    assert log_in("other", "colleague").status_code == 302
    assert log_in("password", address="198.51.100.2").status_code == 302
    assert log_in("password").status_code == 429
    assert Client().login(username="admin", password="password")


def test_a_lock_ends_in_time_whatever_is_tried_meanwhile(locked):
    for _ in range(2):
        assert log_in("wrong").status_code == 429
        AccessAttempt.objects.update(
            attempt_time=F("attempt_time") - settings.AXES_COOLOFF_TIME / 2
        )
    assert log_in("password").status_code == 302


def test_an_address_that_tries_many_names_is_stopped_but_known_browsers_are_not(admin_user):
    known, form = Client(REMOTE_ADDR="198.51.100.1"), {"username": "admin", "password": "password"}
    known.post("/admin/login/", form)
    known.post("/admin/logout/")
    assert {log_in("guess", f"user{n}").status_code for n in range(MAX_NAMES)} == {200}
    assert log_in("password").status_code == 429
    assert known.post("/admin/login/", form).status_code == 302
    assert log_in("password", address="198.51.100.2").status_code == 302


def test_an_operator_unlocks_a_user(locked):
    assert run("unlock_user", "admin")["had_failed_logins"]
    assert log_in("password").status_code == 302
    with pytest.raises(InputError, match="no user"):
        run("unlock_user", "Admin")


def test_a_token_is_stored_as_a_hash_and_revoked_by_name_id_or_key():
    elm = Jurisdiction.objects.create(slug="elm")
    keys = [run("create_token", name)["token"] for name in ("gis", "gis", "portal", "kept")]
    listed = run("list_tokens")["tokens"]
    assert not any(key in f"{listed} {list(Token.objects.values())}" for key in keys)
    with pytest.raises(InputError, match="Several"):
        run("revoke_token", "gis")
    assert [ask_with(key) for key in keys] == [200] * 4
    for wanted in (listed[0]["id"], keys[1], "portal"):
        run("revoke_token", wanted)
    assert [ask_with(key) for key in keys] == [401, 401, 401, 200]
    assert elm.audit_entries.filter(text__startswith="Revoked").count() == 3
    with pytest.raises(InputError, match="No token"):
        run("revoke_token", "portal")


@pytest.mark.parametrize(
    ("path", "length", "status", "text"),
    [
        ("/admin/login/", 3 * 2**30, 413, "at most 2 GB"),
        (API, 3 * 2**30, 413, '"too_large"'),
        ("/admin/login/", 3 * 2**20, 302, ""),
        (API, 3 * 2**20, 401, ""),
    ],
)
def test_a_body_that_is_too_large_for_its_sender_is_not_read(path, length, status, text):
    client = Client(enforce_csrf_checks=True)
    client.get("/admin/login/")
    response = client.post(path, {"a": "b"}, CONTENT_LENGTH=str(length))
    assert (response.status_code, text in response.text) == (status, True)
    assert not response.wsgi_request._read_started


def test_every_answer_allows_no_inline_or_foreign_script(client):
    for path in ("/admin/login/", "/absent", API, "/static/parcelsight/icon.svg"):
        policy = client.get(path)["Content-Security-Policy"]
        assert policy.startswith("default-src 'self';")
        assert not re.search(r"unsafe|script-src|\*", policy)


def test_probes_need_no_login_or_host_and_name_what_fails(bucket, settings):
    def ask():
        answers = [Client().get(path, HTTP_HOST="10.1.2.3") for path in ("/healthz", "/readyz/")]
        return [(answer.status_code, answer.json()["failing"]) for answer in answers]

    assert ask() == [(200, []), (200, [])]
    absent = settings.STORAGES["default"] | {"OPTIONS": {"bucket_name": "absent"}}
    settings.STORAGES = settings.STORAGES | {"default": absent}
    connection.cursor().execute("ALTER TABLE django_migrations RENAME TO out_of_reach")
    assert ask() == [(200, []), (503, ["database", "storage"])]


def test_the_log_says_who_did_what_and_keeps_no_secret(admin_user, read_log):
    key = run("create_token", "gis")["token"]
    log_in("guess-secret")
    log_in("x", username="typed-secret")
    client = Client(REMOTE_ADDR="198.51.100.1")
    client.cookies = log_in("password").cookies
    client.get("/admin/?key=query-secret")
    client.get("/a%0Ab")
    ask_with(key)
    fault = "https://me:url-secret@tiles.example.org/1?key=key-secret failed"
    logging.getLogger("django.request").error(fault)
    log = read_log()
    for line in (
        "WARNING 198.51.100.1 failed to log in as admin",
        "WARNING 198.51.100.1 failed to log in as an unknown user",
        "INFO 198.51.100.1 admin logged in",
        "INFO 198.51.100.1 admin GET /admin/ 200",
        "GET /a%0Ab 404",
        f"INFO 127.0.0.1 token:{Token.objects.get().pk} GET {API} 200",
        "ERROR https://***@tiles.example.org/1?*** failed",
    ):
        assert line in log
    assert not any(secret in log for secret in ("secret", key, client.cookies["sessionid"].value))


def test_the_log_keeps_the_latest_days(tmp_path):
    for day in range(DAYS_KEPT + 2):
        DailyFile(tmp_path).emit(logging.makeLogRecord({"msg": "line", "created": day * 86400}))
    kept = sorted(path.name for path in tmp_path.iterdir())
    assert (len(kept), kept[0]) == (DAYS_KEPT, "1970-01-03.log")
