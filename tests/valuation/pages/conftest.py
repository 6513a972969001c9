import numpy as np
import pytest
from django.contrib.auth.models import User

from operations.core.town.facades import draw_facade
from parcels.models import Jurisdiction, Role
from tests.helpers import client_with, run
from tests.samples import sales_table

SCRIPT = "<script>alert(1)</script>"
ELM = "--jurisdiction=elm"


def roll_table(count=240):
    """Every eighth house is far off on the roll, and one sold at a slipped digit."""
    table = sales_table(count)
    table["total_value"] = table["price"] * np.where(table.index % 8 == 1, 0.4, 0.9)
    table["address"] = [f"{number} Elm St" for number in range(count)]
    table["neighborhood"] = np.where(table["lon"] < table["lon"].median(), "West", "East")
    table.loc[2, "price"] *= 100
    return table


def add_photo(folder, id, seed=0):
    folder.mkdir()
    draw_facade("A", 1, 100, np.random.default_rng(seed)).save(folder / f"{id}.jpg")
    (folder / "list.csv").write_text(f"file,id,taken\n{id}.jpg,{id},2023-05-0{seed + 1}\n")
    run("import_photos", folder, "--manifest", folder / "list.csv", ELM)


def load_elm(folder, table):
    table.to_csv(folder / "roll.csv", index=False)
    run("import_data", folder / "roll.csv", ELM, "--condition-scale=A=1,2;B=3;C=4,5")
    run("train_price", "--model=hedonic", ELM)
    run("train_discount", ELM)
    run("estimate", ELM)
    add_photo(folder / "photos", "00001")
    (folder / "oak.csv").write_text("id,rooms\n00001,4\n")
    run("import_data", folder / "oak.csv", "--jurisdiction=oak")
    User.objects.create_user("author")


@pytest.fixture(scope="module")
def elm(module_db, tmp_path_factory):
    """A valued town, beside another that has one parcel."""
    load_elm(tmp_path_factory.mktemp("elm"), roll_table())
    return Jurisdiction.objects.get(slug="elm")


@pytest.fixture
def viewer(elm, db):
    return client_with(Role.VIEWER, "elm", "vera")


@pytest.fixture
def analyst(elm, db):
    return client_with(Role.ANALYST, "elm", "ana")


@pytest.fixture
def chief(elm, db):
    return client_with(Role.ADMIN, "elm", "chief")


def said(response):
    """The message that the page shows after an action."""
    return " ".join(str(message) for message in response.context["messages"])


def trail(jurisdiction, topic):
    entries = jurisdiction.audit_entries.filter(topic=topic).order_by("id")
    return [f"{entry.actor}: {entry.text}" for entry in entries]
