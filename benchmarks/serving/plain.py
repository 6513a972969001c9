"""The baseline: a plain DRF ModelViewSet with token authentication, in the product's server.

It has the product's settings and middleware and reads its tables. It counts no requests, checks no
rights, applies no overrides, and is told which run to read.
"""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection, models
from rest_framework import authentication, routers, serializers, viewsets

from benchmarks.serving.county import current
from operations import server
from valuation.core.fields import ESTIMATE_FIELDS
from valuation.models import Estimate

SERVE = ("-c", f"import django; django.setup(); from {__name__} import serve; serve()")
PATH = "/api/plain/{}/"


class Key(models.Model):
    """DRF's own token, whose app the product does not install."""

    key = models.CharField(max_length=40, primary_key=True)
    user = models.OneToOneField(User, models.DO_NOTHING, related_name="+", db_constraint=False)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        app_label = "plain"

    def __str__(self) -> str:
        return self.key


class KeyAuthentication(authentication.TokenAuthentication):
    model = Key


class EstimateSerializer(serializers.ModelSerializer):
    class Meta:
        model = Estimate
        fields = ["parcel", "run", *ESTIMATE_FIELDS]


class Estimates(viewsets.ModelViewSet):
    authentication_classes = [KeyAuthentication]
    throttle_classes = []
    serializer_class = EstimateSerializer
    lookup_field = "parcel__account"


router = routers.SimpleRouter()
router.register("api/plain", Estimates, "plain")
urlpatterns = router.urls


@contextmanager
def key_of(user: User) -> Iterator[dict[str, str]]:
    with connection.schema_editor() as editor:
        editor.execute(f"DROP TABLE IF EXISTS {Key._meta.db_table}")
        editor.create_model(Key)
    try:
        yield {"Authorization": f"Token {Key.objects.create(key=secrets.token_hex(20), user=user)}"}
    finally:
        with connection.schema_editor() as editor:
            editor.delete_model(Key)


def serve() -> None:
    run = current()
    Estimates.queryset = Estimate.objects.filter(run=run, parcel__jurisdiction=run.jurisdiction)
    settings.ROOT_URLCONF = __name__
    listener = server.listen(0)
    print(json.dumps({"url": server.address(listener)}), flush=True)
    server.Server(listener).run()
