"""Gives a folder's files to the commands and the site with little memory. Prints the answers."""

import json
import re
import resource
import sys
from functools import partial
from pathlib import Path
from unittest.mock import patch

import django

SPARE_BYTES = 700 * 2**20
LARGEST_UPLOAD = 2**28


def cap_memory():
    used = int(re.search(r"VmData:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024
    resource.setrlimit(resource.RLIMIT_DATA, (used + SPARE_BYTES,) * 2)


def answers(folder):
    from django.urls import reverse

    from parcels.models import Role
    from parcelsight.errors import InputError
    from tests.helpers import client_with, run
    from tests.limits.oversized import ORTHOPHOTOS, PICTURES, TABLES
    from valuation.admin.imports import do_import
    from valuation.services.jobs.runner import run_job_here

    def by_command(command, name):
        try:
            return run(command, folder / name, "--jurisdiction=capped")
        except InputError as error:
            return str(error)

    def by_site(page, field, name):
        # A large upload is a job, which must run here to be under the cap.
        here = partial(run_job_here, work=do_import)
        with (folder / name).open("rb") as file, patch("valuation.admin.imports.start_job", here):
            return client.post(page, {"jurisdiction": "capped", field: file}, follow=True).text

    (folder / "town.csv").write_text("id,lon,lat\n1,1,1\n")
    by_command("import_data", "town.csv")
    client = client_with(Role.ANALYST, "capped", "capped")
    cap_memory()
    for names, command, page, field in [
        (TABLES, "import_data", reverse("admin:parcels_import_add"), "file"),
        (PICTURES, "import_photos", reverse("add_photos", args=["capped"]), "photos"),
        (ORTHOPHOTOS, "fetch_tiles", None, None),
    ]:
        for name in names:
            yield name, by_command(command, name)
            if page and (folder / name).stat().st_size < LARGEST_UPLOAD:
                yield name, by_site(page, field, name)


if __name__ == "__main__":
    from django.db import transaction
    from django.test.utils import setup_test_environment

    django.setup()
    setup_test_environment()
    with transaction.atomic():
        print(json.dumps(list(answers(Path(sys.argv[1])))))
        transaction.set_rollback(True)
