from typing import Any

from parcels.services.jurisdictions import find_jurisdiction
from parcelsight.command import ParcelsightCommand
from parcelsight.summary import Summary


class Command(ParcelsightCommand):
    help = "List the imports of data and pictures, the latest first."

    def run(self, **options: Any) -> Summary:
        from parcels.services.importing.undo import list_imports

        return list_imports(find_jurisdiction(options["jurisdiction"]))
