"""The server as it is reached directly, and through a proxy."""

import io

import pytest
from django.core.management import call_command
from django.test import Client

from parcelsight import environment
from parcelsight.errors import SetupError

pytestmark = pytest.mark.django_db
PUBLIC, LOGIN = "values.example.org", "/admin/login/"
PROXY, STRANGER = "10.0.0.7", "203.0.113.9"


@pytest.fixture(autouse=True)
def hosts(settings, monkeypatch):
    monkeypatch.setenv("PARCELSIGHT_HOSTS", f"{PUBLIC}, http://Desk.lan/")
    monkeypatch.setenv("PARCELSIGHT_PROXIES", "10.0.0.0/24")
    settings.TLS_HOSTS, settings.PROXIES = environment.hosts("https"), environment.proxies()
    settings.PLAIN_HOSTS = [*settings.PLAIN_HOSTS, *environment.hosts("http")]
    settings.ALLOWED_HOSTS = [*settings.PLAIN_HOSTS, *settings.TLS_HOSTS]


def visit(host, peer, **headers):
    return Client(REMOTE_ADDR=peer).get(LOGIN, headers={"Host": host, **headers})


def test_the_settings_pass_djangos_check_for_deployment():
    out = io.StringIO()
    call_command("check", "--deploy", "--fail-level=DEBUG", stdout=out)
    assert "no issues (2 silenced)" in out.getvalue()


def test_hsts_leaves_an_offices_other_sites_alone_unless_asked(monkeypatch):
    assert environment.hsts_reach() == (False, False)
    monkeypatch.setenv("PARCELSIGHT_HSTS", "subdomains")
    assert environment.hsts_reach() == (True, False)


@pytest.mark.parametrize(
    ("host", "peer", "stated", "outcome"),
    [
        ("localhost:8000", "127.0.0.1", "", "plain"),
        ("127.0.0.1:8000", "172.18.0.1", "https", "plain"),
        ("desk.lan", STRANGER, "", "plain"),
        ("127.0.0.1:8000", "127.0.0.1", "https", "tls"),
        (PUBLIC, "127.0.0.1", "https", "tls"),
        (PUBLIC, "::1", "", "tls"),
        (PUBLIC, PROXY, "https", "tls"),
        (PUBLIC, PROXY, "http", "redirect"),
        (PUBLIC, PROXY, "https, http", "redirect"),
        (PUBLIC, STRANGER, "", "redirect"),
        (PUBLIC, STRANGER, "https", "redirect"),
    ],
)
def test_a_public_host_is_served_over_tls_only(host, peer, stated, outcome):
    response = visit(host, peer, x_forwarded_proto=stated)
    if outcome == "redirect":
        assert (response.status_code, response.url) == (301, f"https://{PUBLIC}{LOGIN}")
    else:
        signs = [
            bool(response.cookies["csrftoken"]["secure"]),
            "Strict-Transport-Security" in response,
            response.wsgi_request.build_absolute_uri().startswith("https:"),
        ]
        assert (response.status_code, signs) == (200, [outcome == "tls"] * 3)


@pytest.mark.parametrize("origin", ["http://localhost:8000", f"https://{PUBLIC}"])
def test_a_browser_can_log_in_either_way(origin, admin_user):
    scheme, host = origin.split("://")
    headers = {"Host": host, "Origin": origin, "X-Forwarded-Proto": scheme}
    client = Client(enforce_csrf_checks=True, headers=headers)
    form = {"username": "admin", "password": "password"}
    assert "expired" in client.post(LOGIN, form).text
    form["csrfmiddlewaretoken"] = client.get(LOGIN).cookies["csrftoken"].value
    assert bool(client.post(LOGIN, form).cookies["sessionid"]["secure"]) == (scheme == "https")


@pytest.mark.parametrize(
    ("peer", "claimed", "believed"),
    [
        (PROXY, "198.51.100.1", "198.51.100.1"),
        (PROXY, "192.0.2.1, 198.51.100.1:4711", "198.51.100.1"),
        (PROXY, "2001:db8::1", "2001:db8::1"),
        (PROXY, "[2001:db8::1]:4711", "2001:db8::1"),
        (PROXY, "unknown", PROXY),
        (STRANGER, "198.51.100.1", STRANGER),
        ("127.0.0.1", "198.51.100.1", "127.0.0.1"),
    ],
)
def test_only_a_listed_proxy_may_name_the_client(peer, claimed, believed):
    request = visit(PUBLIC, peer, x_forwarded_for=claimed).wsgi_request
    assert request.META["REMOTE_ADDR"] == believed


def test_an_unknown_host_is_refused_and_told_why():
    response = visit("elsewhere.example.org", STRANGER)
    assert (response.status_code, "PARCELSIGHT_HOSTS" in response.text) == (400, True)


def test_a_wrong_setting_is_named_and_a_password_is_not(monkeypatch):
    monkeypatch.setenv("PARCELSIGHT_PROXIES", "proxy.lan")
    with pytest.raises(SetupError, match="PARCELSIGHT_PROXIES"):
        environment.proxies()
    for url in ("postgres://me:hidden/word@db/roll", "me:hidden@db"):
        with pytest.raises(SetupError, match="DATABASE_URL") as refusal:
            environment.database(url)
        assert "hidden" not in str(refusal.value)
