from typing import Any

from django.core.management.base import CommandParser

from parcels.services.grants import revoke_token
from parcels.services.tokens import describe_token, find_token
from parcelsight.command import ParcelsightCommand
from parcelsight.summary import Summary


class Command(ParcelsightCommand):
    help = "Stop an API token from working, at once and for good."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("token", help="its name, its id or the key itself")

    def run(self, **options: Any) -> Summary:
        token = find_token(options["token"], options["jurisdiction"])
        revoked = describe_token(token)
        revoke_token(token=token, actor=None)
        return {"revoked": revoked}
