"""The base of sources that are reached over the network."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from imagery.core.aerial.sources.addresses import Address
from imagery.core.aerial.sources.base import Access, Source
from parcels.core import limits
from parcels.core.sources.web import Client
from parcelsight.errors import InputError

FAILURES_IN_A_ROW = 8
FAILURE_SECONDS = 60


class Remote(Source):
    is_remote = True

    def __init__(self, given: str, access: Access) -> None:
        self.where, self.access = Address(given), access
        self.name, self.address = self.where.host, self.where.without_keys
        self.client = Client(
            self.where.headers,
            self.where.secrets,
            access.rate,
            is_patient=not access.is_for_map,
            largest_answer=limits.IMAGERY_ANSWER_BYTES,
        )
        self._failures, self._down_until, self._why = 0, -math.inf, ""

    def identity_at(self, longitude: float, latitude: float, metres: float) -> str:
        return f"{self.where.digest} {self.access.layer} {self.access.crs}"

    @property
    def outage(self) -> str | None:
        return self._why if time.monotonic() < self._down_until else None

    @contextmanager
    def asking(self) -> Iterator[None]:
        """After many failures in a row a run gives up, and the map tries again in a while."""
        if why := self.outage:
            raise InputError(why)
        try:
            yield
        except InputError as error:
            self._failures, self._why = self._failures + 1, str(error)
            if self._failures >= FAILURES_IN_A_ROW:
                pause = FAILURE_SECONDS if self.access.is_for_map else math.inf
                self._down_until = time.monotonic() + pause
            raise
        self._failures = 0
