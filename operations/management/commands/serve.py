from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import CommandParser

from operations import server
from parcels.services.jurisdictions import find_jurisdiction
from parcelsight.command import ParcelsightCommand
from parcelsight.summary import Summary


class Command(ParcelsightCommand):
    help = "Serve the map, the admin and the API."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--port",
            type=int,
            default=server.DEFAULT_PORT,
            help=f"(default: {server.DEFAULT_PORT})",
        )
        parser.add_argument(
            "--host",
            default=server.LOOPBACK,
            help=f"the address to listen on (default: {server.LOOPBACK})",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        self.listener = server.listen(options["port"], options["host"])
        self.prepare(options)
        super().handle(*args, **options)
        server.Server(self.listener).run()

    def prepare(self, options: dict[str, Any]) -> None:
        """What a subclass does once the port is its own."""

    def run(self, **options: Any) -> Summary:
        slug = options["jurisdiction"] and find_jurisdiction(options["jurisdiction"]).slug
        can_log_in = User.objects.filter(is_superuser=True).exists()
        return {
            "url": server.address(self.listener, slug),
            "note": None
            if can_log_in
            else "There is no administrator yet. Make one with createsuperuser.",
        }
