from typing import Any

from parcels.services.tokens import describe_token, tokens_of
from parcelsight.command import ParcelsightCommand
from parcelsight.summary import Summary


class Command(ParcelsightCommand):
    help = "List the API tokens. Their keys are not stored."

    def run(self, **options: Any) -> Summary:
        tokens = [describe_token(token) for token in tokens_of(options["jurisdiction"])]
        return {"count": len(tokens), "tokens": tokens}
