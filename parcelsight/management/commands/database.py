from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from parcelsight.command import ParcelsightCommand
from parcelsight.database.cluster import Cluster
from parcelsight.errors import InputError
from parcelsight.summary import Summary


class Command(ParcelsightCommand):
    help = "Show or stop the embedded database. The next command starts it again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=["status", "stop"])

    def needs_database(self, options: dict[str, Any]) -> bool:
        return False

    def run(self, **options: Any) -> Summary:
        if settings.DATABASE_URL:
            if options["action"] == "stop":
                raise InputError("DATABASE_URL names a database that Parcelsight does not run.")
            database = settings.DATABASES["default"]
            return {"embedded": False, "host": database["HOST"], "name": database["NAME"]}
        cluster = Cluster(settings.HOME)
        if options["action"] == "stop":
            cluster.stop()
        return {
            "embedded": True,
            "running": cluster.is_running(),
            "data_folder": str(cluster.data),
            "socket_folder": str(cluster.sockets),
        }
