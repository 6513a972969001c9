from typing import Any

from parcelsight.command import ParcelsightCommand
from parcelsight.summary import Summary


class Command(ParcelsightCommand):
    help = "Download PostGIS and the pretrained weights now, for use without internet."

    def needs_database(self, options: dict[str, Any]) -> bool:
        return False

    def run(self, **options: Any) -> Summary:
        from imagery.core.downloads import download_weights
        from parcelsight.database.binaries import postgres_programs

        return {"postgres": str(postgres_programs().parent), "weights": download_weights()}
