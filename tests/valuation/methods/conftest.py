import pytest

from parcels.models import Jurisdiction, Role
from tests.helpers import client_with, exported, run
from tests.whole_town import SCALE, whole_town

TABLE, TRUTH = whole_town()
API = "/api/v1/jurisdictions/birch/"


def first_of(name, place=0):
    return TABLE.loc[TABLE["class"] == name, "id"].iloc[place]


@pytest.fixture(scope="module")
def birch(module_db, tmp_path_factory):
    TABLE.to_csv(path := tmp_path_factory.mktemp("birch") / "roll.csv", index=False)
    run("import_data", path, "--jurisdiction=birch", SCALE)
    run("train_price", "--model=hedonic")
    run("train_discount")
    run("estimate")
    return Jurisdiction.objects.get()


@pytest.fixture
def roll(birch, db, tmp_path):
    return exported(tmp_path)


@pytest.fixture
def analyst(birch, db):
    return client_with(Role.ANALYST, "birch", "ana")


@pytest.fixture
def chief(birch, db):
    return client_with(Role.ADMIN, "birch", "chief")
