"""Backs a county up, restores it into an empty home, and checks that the exports are the same."""

import filecmp

import pandas as pd

from benchmarks.harness import Installation, installation


def time_recovery(installed: Installation) -> pd.DataFrame:
    """By command, its `seconds` and `gigabytes`."""
    backup = installed.folder / "county.backup"
    written, *writing = installed.measure("backup", backup)
    print(f"The backup holds {written['bytes'] / 2**30:.1f} GB.", flush=True)
    with installation() as empty:
        _, *restoring = empty.measure("restore", backup, "--overwrite")
        for each in (installed, empty):
            each.run("export_estimates", each.folder / "out.csv")
        assert filecmp.cmp(installed.folder / "out.csv", empty.folder / "out.csv", shallow=False)
    return pd.DataFrame([writing, restoring], ["backup", "restore"], ["seconds", "gigabytes"])
