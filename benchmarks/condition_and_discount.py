"""The published discount regression on a generated town, with true and with predicted grades.

The roll records the true grades. Each predicted one is from a model that never saw the building.
"""

from benchmarks.harness import installation, show
from operations.core.town.files import write_town
from operations.core.town.market import generate_town

PARCELS, SEED = 1000, 11

if __name__ == "__main__":
    with installation() as installed:
        town = write_town(generate_town(PARCELS, SEED), installed.folder, SEED)
        installed.run("import_data", town.roll, "--jurisdiction=town")
        installed.run("import_photos", town.photos, "--manifest", town.manifest)
        accuracy = installed.run("train_condition")["held_out"]["balanced_accuracy"]
        regressions = installed.run("train_discount")["published_regression"]
    show(
        f"Generated town, graded with a balanced accuracy of {accuracy}",
        [
            {"grades": source, "buildings": fit["buildings"], "adjusted R²": fit["adjusted_r2"]}
            for source, fit in regressions.items()
        ],
    )
