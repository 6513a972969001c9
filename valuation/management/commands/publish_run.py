from typing import Any

from parcelsight.summary import Summary
from valuation.management.options import RunCommand
from valuation.services.publishing import publish_run


class Command(RunCommand):
    help = "Make a run what the map, the API and exports show, with the overrides that it shows."

    def run(self, **options: Any) -> Summary:
        return publish_run(run=self.named_run(options))
