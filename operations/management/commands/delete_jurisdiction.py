import sys
from typing import Any

from django.core.management.base import CommandParser

from parcels.services.jurisdictions import find_jurisdiction
from parcelsight.command import ParcelsightCommand
from parcelsight.errors import InputError
from parcelsight.summary import Summary


class Command(ParcelsightCommand):
    help = "Delete a jurisdiction with its data, pictures, models, runs and audit trail, for good."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", nargs="?", help="the jurisdiction")
        parser.add_argument("--confirm", action="store_true", help="delete it without asking")

    def run(self, **options: Any) -> Summary:
        from operations.services.deletion import check_deletable, delete_jurisdiction, holdings

        named = {slug.lower() for slug in (options["slug"], options["jurisdiction"]) if slug}
        if len(named) != 1:
            raise InputError("Name the one jurisdiction to delete, as in delete_jurisdiction elm.")
        jurisdiction = find_jurisdiction(named.pop())
        if not options["confirm"]:
            check_deletable(jurisdiction)
            held = ", ".join(f"{name}: {n:,}" for name, n in holdings(jurisdiction).items())
            warning = f"This deletes {jurisdiction} ({held}), and cannot be undone."
            if not sys.stdin.isatty():
                raise InputError(f"{warning} Add --confirm to go on.")
            self.stderr.write(f"{warning} Type {jurisdiction.slug} to go on:")
            if sys.stdin.readline().strip() != jurisdiction.slug:
                raise InputError("Nothing was deleted.")
        return delete_jurisdiction(jurisdiction=jurisdiction)
