"""The chips of one source: which are still to be cut, and storing those that have been."""

import hashlib
import secrets
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date

import numpy as np
import pandas as pd
from django.db.models import Q

from imagery.core.aerial.cutting import Chip
from imagery.core.aerial.scales import Scale
from imagery.core.aerial.sources.base import Source
from imagery.core.encoders import Encoder
from imagery.core.pictures import digest_of
from imagery.models import Picture, Tile
from imagery.services.encoding import has_vector_of, store_vectors
from imagery.services.storing import PAGE, attach
from parcels.core.mercator import neighbourly_order
from parcels.models import Import, Jurisdiction
from parcels.services.importing.history import begin_import, has_changes, recording
from parcels.services.jurisdictions import writing
from parcelsight.database.frames import execute
from parcelsight.storage import save_once
from parcelsight.summary import Summary

# The same flight, cut again after the file was mended or the parcel was moved.
_MARK_REPLACED = """
    UPDATE imagery_tile old SET is_replaced = true
    FROM unnest(%s::bigint[], %s::text[], %s::float8[], %s::date[])
         AS new (parcel, picture, metres, taken)
    WHERE old.parcel_id = new.parcel AND old.picture_id <> new.picture AND old.source = %s
      AND abs(old.ground_metres / new.metres - 1) < 0.01
      AND (old.taken IS NULL OR old.taken = new.taken)
"""


@dataclass
class ChipStore:
    jurisdiction: Jurisdiction
    source: Source
    scales: Sequence[Scale]
    taken: date | None
    # With an encoder, a chip's vector is kept in place of its file.
    encoder: Encoder | None
    counts: Counter[str] = field(default_factory=Counter)

    def wanted(self, parcels: pd.DataFrame, again: bool) -> Iterator[list[Chip]]:
        """The chips that are not yet stored, for a page of neighbouring parcels at a time."""
        order = neighbourly_order(parcels["longitude"], parcels["latitude"])
        # Starting anywhere, a second run gets past a district at which the service fails.
        order = np.roll(order, secrets.randbelow(len(order)))
        for start in range(0, len(order), PAGE):
            page = parcels.iloc[order[start : start + PAGE]]
            places = page[["id", "longitude", "latitude"]].astype(object).to_numpy().tolist()
            chips = [self._chip(scale, *place) for scale in self.scales for place in places]
            done = {} if again else self._stored(page["id"].tolist())
            dates = [done[c.parcel, c.origin] for c in chips if (c.parcel, c.origin) in done]
            self.counts.update(unchanged=len(dates), undated=dates.count(None))
            yield [chip for chip in chips if (chip.parcel, chip.origin) not in done]

    def store(self, chips: Sequence[Chip], vectors: np.ndarray | None = None) -> None:
        """One transaction, so a run that is stopped loses only the batch in hand."""
        digests, dates = [digest_of(chip.data) for chip in chips], [chip.taken for chip in chips]
        parcels, widths = [chip.parcel for chip in chips], [chip.metres for chip in chips]
        if vectors is None:
            for digest, chip in zip(digests, chips, strict=True):
                save_once(Picture(digest=digest, format="jpeg").path, chip.data)
        tiles = pd.DataFrame(
            {
                "parcel_id": parcels,
                "picture_id": digests,
                "format": "jpeg",
                "fingerprint": None,
                "is_kept": vectors is None,
                "source": self.source.name,
                "taken": dates,
                "ground_metres": widths,
                "origin": [chip.origin for chip in chips],
                "is_replaced": False,
            }
        )
        with writing(self.jurisdiction.slug):
            current = self._unfinished_import() or begin_import(
                self.jurisdiction, Import.Kind.CHIPS, self.source.name, actor=None
            )
            with recording(current):
                counts = attach(jurisdiction=self.jurisdiction, model=Tile, views=tiles)
                execute(_MARK_REPLACED, [parcels, digests, widths, dates, self.source.name])
            self.counts.update(counts)
            self._add_to(current, counts)
            if self.encoder and vectors is not None:
                store_vectors(encoder=self.encoder, digests=digests, vectors=vectors)
                self.counts.update(encoded=len(chips))
        self.counts.update(undated=dates.count(None))

    def finish(self) -> None:
        """Until then, a command that resumes adds to the same import. Call it while `writing`."""
        if current := self._unfinished_import():
            del current.summary["is_unfinished"]
            current.save(update_fields=["summary"])

    def _unfinished_import(self) -> Import | None:
        latest = self.jurisdiction.imports.standing().first()
        is_own = latest and latest.source == self.source.name and "is_unfinished" in latest.summary
        return latest if is_own else None

    def _add_to(self, current: Import, counts: Summary) -> None:
        totals = {
            name: current.summary.get(name, 0) + counts[name] for name in ("added", "updated")
        }
        current.summary = totals | {"is_unfinished": True}
        if has_changes(current):
            current.save(update_fields=["summary"])
        else:
            current.delete()

    def _chip(self, scale: Scale, parcel: int, longitude: float, latitude: float) -> Chip:
        shape = longitude, latitude, float(scale.width_at(latitude)), scale.pixels
        identity = self.source.identity_at(*shape[:3])
        origin = hashlib.sha256(repr((identity, shape)).encode()).hexdigest()[:16]
        return Chip(parcel, *shape, origin, self.taken)

    def _stored(self, parcels: list[int]) -> dict[tuple[int, str], date | None]:
        is_whole = (
            has_vector_of(self.encoder, "picture") if self.encoder else Q(picture__is_kept=True)
        )
        tiles = Tile.objects.current().filter(is_whole, parcel__in=parcels)
        tiles = tiles.filter(taken=self.taken) if self.taken else tiles
        return {(row[0], row[1]): row[2] for row in tiles.values_list("parcel", "origin", "taken")}
