import os
import signal
import socket
import stat
import time
from urllib.parse import urlsplit

import psycopg
import pytest
import urllib3

from parcelsight import __version__

ROLL = "id,living_area,year_built\n001,900,1950\n002,1200,1960\n"


def test_two_first_commands_share_one_new_cluster(shell):
    both = [shell.start("create_token", name) for name in ("one", "two")]
    tokens = [process.communicate(timeout=600) for process in both]
    assert [(len(token), errors) for token, errors in tokens] == [(41, "")] * 2
    status = shell.json("database", "status")
    with psycopg.connect(host=status["socket_folder"], user="parcelsight", port=5432) as database:
        assert database.execute("SELECT count(*) FROM parcels_token").fetchone() == (2,)
        assert database.execute("SHOW listen_addresses").fetchone() == ("",)
        assert database.execute("SELECT postgis_lib_version()").fetchone()[0].startswith("3.")
    for private in (shell.home, shell.home / "secret_key", shell.home / "postgres"):
        assert stat.S_IMODE(private.stat().st_mode) & 0o077 == 0


def test_mistakes_give_one_message_and_lose_nothing(shell, write, tmp_path):
    stored = shell.json("import_data", write(ROLL))["stored"]
    write(b"\xff\xd8\xff\xe0 not the rest of a JPEG", "001.jpg")
    mistakes = {
        "cut off": ["import_data", write(ROLL + "003,15", "cut.csv")],
        "no column 'Amount'": ["import_data", write(ROLL), "--column", "price=Amount"],
        "damaged": ["import_photos", tmp_path],
        "no valid sales": ["train_price"],
        "no file": ["import_data", tmp_path / "absent.csv"],
        "no jurisdiction 'nope'": ["revalue", "--jurisdiction=nope"],
        "no estimates yet": ["export_estimates", tmp_path / "out.csv"],
    }
    for cause, command in mistakes.items():
        status, out, errors = shell.run(*command, "--json")
        assert (status, out, errors.count("\n")) == (1, "", 1), errors
        assert cause in errors
    assert shell.json("import_data", write(ROLL))["stored"] == stored


def test_a_stopped_or_killed_database_comes_back_with_its_data(shell, write):
    shell.json("import_data", write(ROLL))
    assert shell.json("database", "stop")["running"] is False
    assert shell.json("import_data", write(ROLL))["unchanged"] == 2
    os.kill(int((shell.home / "postgres/postmaster.pid").read_text().split()[0]), signal.SIGKILL)
    time.sleep(0.5)
    assert shell.json("import_data", write(ROLL))["unchanged"] == 2


def test_database_url_is_used_instead(shell, write, tmp_path):
    shell.json("create_token", "start")
    sockets = shell.json("database", "status")["socket_folder"]
    with psycopg.connect(host=sockets, user="parcelsight", port=5432, autocommit=True) as database:
        database.execute("CREATE DATABASE office")
    elsewhere = {
        "PARCELSIGHT_HOME": str(tmp_path / "home"),
        "DATABASE_URL": f"postgres://parcelsight@{sockets.replace('/', '%2F')}/office",
    }
    assert shell.json("import_data", write(ROLL), **elsewhere)["added"] == 2
    assert not (tmp_path / "home/postgres").exists()
    status, _, errors = shell.run(
        "estimate", **elsewhere | {"DATABASE_URL": elsewhere["DATABASE_URL"] + "_absent"}
    )
    assert (status, errors.count("\n")) == (1, 1)


def test_serve_listens_on_loopback_and_has_no_user_of_its_own(shell):
    with shell.serving("serve") as served:
        address = urlsplit(served["url"])
        assert (address.hostname, "createsuperuser" in served["note"]) == ("127.0.0.1", True)
        assert urllib3.request("GET", served["url"] + "api/v1/schema/", timeout=60).status == 401
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.2", address.port))
        assert "--port" in shell.run("serve", "--port", address.port)[2]


def test_help_loads_no_heavy_library(shell):
    _, out, imports = shell.run("train_price", "--help", PYTHONPROFILEIMPORTTIME="1")
    assert "--model" in out
    assert not {"torch", "pandas", "lightgbm"} & {
        line.split("|")[-1].strip() for line in imports.splitlines()
    }


def test_the_program_names_its_own_commands_and_version(shell):
    listed = {line.split()[0] for line in shell.run()[1].splitlines()[2:]}
    assert ({"revalue", "createsuperuser"} <= listed, "flush" in listed) == (True, False)
    assert shell.run("--version")[1] == f"{__version__}\n"
