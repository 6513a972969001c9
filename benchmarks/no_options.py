"""Each public data set imported with no option, beside the same with every column named."""

import subprocess
from collections import defaultdict

from benchmarks.datasets import LEBANON_OPTIONS
from benchmarks.harness import DATA, Installation, installation, show
from benchmarks.roles.generated import labels
from benchmarks.roles.public import PUBLIC

OFFICES = ("lebanon", "burlington", "hartford", "milwaukee", "lyme", "ames", "king_county")
_FURTHER = {
    "lebanon/nhdra.csv": [LEBANON_OPTIONS[0]],
    "hartford/sales.csv": ["--valid-codes=1"],
    "ames/ames.csv": ["--column=date=Yr Sold+Mo Sold"],
}
_DIGEST = """
import pandas as pd
from parcels.models import Jurisdiction
from parcels.services.frames import load_parcels, load_valid_sales
town = Jurisdiction.objects.get(slug={slug!r})
for frame in (load_parcels(town), load_valid_sales(town)):
    frame = frame.drop(columns="parcel").sort_index(axis="columns")
    print(list(frame), pd.util.hash_pandas_object(frame, index=False).sum())
"""


def named_options(file: str) -> list[str]:
    columns = defaultdict(list)
    for name, role in labels(PUBLIC[file])[1].items():
        columns[role].append(name)
    further = _FURTHER.get(file, [])
    return further + [
        f"--column={role}={name}"
        for role, names in columns.items()
        for name in (["+".join(names)] if role == "address" else names)
        if not any(option.startswith(f"--column={role}=") for option in further)
    ]


def stored_digest(installed: Installation, slug: str) -> bytes:
    command = installed.command("shell", "--no-imports", "-c", _DIGEST.format(slug=slug))
    return subprocess.check_output(command, env=installed.environment)


def compare(installed: Installation, office: str) -> dict[str, object]:
    plain, named = (f"{office}-{way}".replace("_", "-") for way in ("plain", "named"))
    files = [file for file in PUBLIC if file.startswith(f"{office}/")]
    for file in files:
        summary = installed.run("import_data", DATA / file, f"--jurisdiction={plain}")
        installed.run("import_data", DATA / file, f"--jurisdiction={named}", *named_options(file))
    row = {"office": office, "missing": len(summary["missing"])}
    row |= {name: summary["stored"][name] for name in ("parcels", "located", "valid_sales")}
    row["same data"] = stored_digest(installed, plain) == stored_digest(installed, named)
    # The same data gives the same model.
    for title, slug in () if row["same data"] else (("COD", plain), ("named COD", named)):
        row[title] = installed.run("train_price", f"--jurisdiction={slug}")["held_out"]["cod"]
    return row


if __name__ == "__main__":
    with installation() as installed:
        show("No option beside named columns", [compare(installed, each) for each in OFFICES])
