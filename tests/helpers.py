"""Small ways to drive the product from a test."""

import io
import json
import math

import pandas as pd
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client

from parcels.models import Grant, Jurisdiction


def run(command, *args):
    out = io.StringIO()
    call_command(command, *map(str, args), "--json", stdout=out)
    return json.loads(out.getvalue())


def read_csv(path):
    return pd.read_csv(path, dtype={"id": "str"})


def exported(folder, *options):
    run("export_estimates", folder / "estimates.csv", *options)
    return read_csv(folder / "estimates.csv").set_index("id")


def client_with(role, slug, name="someone"):
    user = User.objects.create_user(name, is_staff=True)
    Grant.objects.create(user=user, jurisdiction=Jurisdiction.objects.get(slug=slug), role=role)
    client = Client()
    client.force_login(user)
    return client


def token_client(slug):
    return Client(
        headers={
            "Authorization": f"Token {run('create_token', 'test', '--jurisdiction', slug)['token']}"
        }
    )


def tile_of(longitude, latitude, zoom):
    x, y = (longitude + 180) / 360, (1 - math.asinh(math.tan(math.radians(latitude))) / math.pi) / 2
    return f"{zoom}/{int(x * 2**zoom)}/{int(y * 2**zoom)}"
