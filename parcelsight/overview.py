"""What `parcelsight` prints when it is given no command."""

import django
from django.conf import settings
from django.core.management import get_commands, load_command_class

_FROM_DJANGO = {
    "changepassword": "Set a user's password.",
    "check": "With --deploy, check that the settings are safe.",
    "createsuperuser": "Create a user who is an admin of every jurisdiction.",
}


def overview() -> str:
    """Django's own list would bury the product's commands among its tools for developers."""
    django.setup()
    summaries = dict(_FROM_DJANGO)
    for name, app in get_commands().items():
        if app in settings.OWN_APPS and name not in summaries:
            summaries[name] = load_command_class(app, name).help
    lines = [f"  {name:18}{summary}" for name, summary in sorted(summaries.items())]
    return "\n".join(["Usage: parcelsight COMMAND [--help]", "", *lines])
