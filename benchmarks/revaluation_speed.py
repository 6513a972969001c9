"""CPU time from King County's file to estimates. Any arguments are a rival's command."""

import subprocess
import sys

from benchmarks.harness import DATA, installation, show

if __name__ == "__main__":
    with installation() as installed:
        with installed.timed() as ours:
            installed.run("import_data", DATA / "king_county/kc_house_data.csv")
            installed.run("revalue")
        rows = [{"tool": "parcelsight", **vars(ours), "times our CPU": 1.0}]
        if rival := sys.argv[1:]:
            with installed.timed() as theirs:
                # Elsewhere than the checkout, since a rival may leave copies of the data behind.
                subprocess.run(rival, cwd=installed.folder, check=True)
            rows.append(
                {
                    "tool": "rival",
                    **vars(theirs),
                    "times our CPU": theirs.cpu_seconds / ours.cpu_seconds,
                }
            )
    show("Import, training and estimates", rows)
