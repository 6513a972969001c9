from typing import Any

from parcelsight.summary import Summary
from valuation.management.options import RunCommand
from valuation.services.publishing import freeze_run


class Command(RunCommand):
    help = "Fix a run's overrides, addresses, sales, pictures and ratio study, for good."

    def run(self, **options: Any) -> Summary:
        return freeze_run(run=self.named_run(options))
