import time

from benchmarks.harness import DATA, show
from benchmarks.roles.generated import Labelled, generate, labels
from benchmarks.roles.layouts import LAYOUTS
from benchmarks.roles.public import PUBLIC
from benchmarks.roles.unseen import UNSEEN
from parcels.core.personal import personal_columns
from parcels.core.recognition.columns import recognise_columns
from parcels.core.sources import read_source
from parcels.core.table import ReadOptions
from parcelsight.errors import InputError


def measure(name: str, labelled: Labelled) -> dict[str, object]:
    table, started = labelled.table, time.process_time()
    try:
        found = recognise_columns(table, {}, {}, personal_columns(list(table.cells))).columns
        wrong, missed = labelled.faults(found)
    except InputError as doubt:
        wrong, missed = [], [f"asks: {doubt}"]
    for kind, faults in (("wrong", wrong), ("missed", missed)):
        if faults:
            print(f"{name}, {kind}: {'; '.join(faults)}")
    return {
        "table": name,
        "columns": len(table.cells.columns),
        "with a role": len(labelled.true),
        "wrong": len(wrong),
        "missed": len(missed),
        "CPU seconds": time.process_time() - started,
    }


def report(title: str, tables: dict[str, Labelled]) -> None:
    rows = [measure(name, labelled) for name, labelled in tables.items()]
    total = {key: sum(row[key] for row in rows) for key in list(rows[0])[1:]}
    show(title, [*rows, {"table": "all", **total}])


if __name__ == "__main__":
    report(
        "Public data sets",
        {
            name: Labelled(read_source(str(DATA / name), ReadOptions()), *labels(layout)[1:])
            for name, layout in PUBLIC.items()
        },
    )
    report("Generated in offices' layouts", {n: generate(each) for n, each in LAYOUTS.items()})
    report("The same, labelled afterwards", {name: generate(each) for name, each in UNSEEN.items()})
