"""A generated town as release 0.2 stored it, with what that release exported and predicted.

Every later release must restore this file. Add a folder for a new release; never remake one.
"""

from pathlib import Path

FOLDER = Path(__file__).with_name("release-0.2")
BACKUP, ASKED = FOLDER / "town.backup", FOLDER / "asked.csv"
EXPORTED, PREDICTED = FOLDER / "exported.csv", FOLDER / "predicted.csv"
SLUG, USERNAME, PASSWORD, TOKEN = "generated-town", "analyst", "only for tests", "0" * 40
