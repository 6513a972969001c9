"""Times each import of a generated county against its undoing, and weighs its history.

`python -m benchmarks.undo_speed PARCELS`
"""

import subprocess
import sys

from benchmarks.county.files import CountyFiles
from benchmarks.harness import ROOT, Installation, installation, show

_HISTORY = """
from parcelsight.database.schema import using_database
from parcelsight.database.frames import read_sql
with using_database():
    print(*read_sql(
        "SELECT count(*), coalesce(sum(pg_column_size(kept)), 0) FROM parcels_formerrow kept "
        "WHERE changed_by_id = (SELECT max(id) FROM parcels_import)").iloc[0])
"""


def history_of_latest(installed: Installation) -> dict[str, int]:
    command = installed.command("shell", "--no-imports", "-c", _HISTORY)
    printed = subprocess.check_output(command, env=installed.environment, text=True)
    return dict(zip(["history_rows", "history_bytes"], map(int, printed.split()), strict=True))


def main(parcels: int) -> None:
    with installation() as installed:
        generate = [sys.executable, "-m", "benchmarks.county.files", str(parcels)]
        subprocess.run([*generate, str(installed.folder)], cwd=ROOT, check=True)
        files, rows = CountyFiles.within(installed.folder), []

        def timed(title: str, *command: object) -> dict[str, float]:
            with installed.timed() as cost:
                gigabytes = installed.measure(*command)[2]
            print(title, cost, file=sys.stderr, flush=True)
            return {title: cost.seconds, f"{title}_cpu": cost.cpu_seconds, f"{title}_gb": gigabytes}

        for file in (files.roll, files.sales, files.corrections):
            costs = timed("import", "import_data", file)
            rows.append({"file": file.name, **costs, **history_of_latest(installed)})
        for row in reversed(rows):
            row |= timed("undo", "undo_import")
    show(f"Imports of {parcels:,} generated parcels and their undoing, in seconds", rows)


if __name__ == "__main__":
    main(int(sys.argv[1]))
