"""Cuts each parcel's aerial chips from an orthophoto or a service."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import date

import pandas as pd

from imagery.core.aerial.cutting import Chip, cut_chips
from imagery.core.aerial.scales import Scale, check_scales
from imagery.core.aerial.sources import open_source
from imagery.core.aerial.sources.base import Access
from imagery.core.distributed_encoding import encode_stream
from imagery.core.encoders import find_encoder
from imagery.models import Kind, Picture, Tile
from imagery.services.backgrounds import offer_background
from imagery.services.chip_store import ChipStore
from imagery.services.vectors import meant_encoder, remember_encoder
from parcels.core.sources.web import MAX_CONNECTIONS
from parcels.core.text import listing
from parcels.models import Jurisdiction, Topic
from parcels.services.audit import record
from parcels.services.jurisdictions import writing
from parcelsight.database.frames import read_frame, refresh_statistics
from parcelsight.errors import InputError, NotEnoughDataError
from parcelsight.parallel import batched
from parcelsight.progress import stage
from parcelsight.summary import Summary

LONGEST_RUN = 64
CHIPS_PER_COMMIT = 256


@dataclass
class _Gaps:
    """The parcels that lack a chip at one scale or more."""

    not_covered: set[int] = field(default_factory=set)
    failed: set[int] = field(default_factory=set)
    failure: str | None = None


def fetch_tiles(
    *,
    jurisdiction: Jurisdiction,
    source: str,
    scales: Sequence[Scale],
    taken: date | None = None,
    access: Access | None = None,
    workers: int = 4,
    again: bool = False,
    background: bool | None = None,
    vectors_only: bool = False,
    encoder: str | None = None,
    scheduler: str | None = None,
) -> Summary:
    access = access or Access()
    if not (1 <= workers <= MAX_CONNECTIONS and access.rate >= 0.01):
        raise InputError(f"--workers is 1 to {MAX_CONNECTIONS}, and --rate at least 0.01.")
    if (encoder or scheduler) and not vectors_only:
        raise InputError("--encoder and --scheduler go with --vectors-only, or extract_features.")
    parcels = read_frame(jurisdiction.parcels.active(), "id", "account", "longitude", "latitude")
    located = parcels.dropna()
    if located.empty:
        raise NotEnoughDataError(
            "No parcel has a location, so no chip can be cut. Import outlines or coordinates."
        )
    check_scales(scales, located["latitude"].median())
    name = meant_encoder(jurisdiction, Kind.AERIAL, encoder) if vectors_only else None
    imagery, gaps = open_source(source, access), _Gaps()
    store = ChipStore(jurisdiction, imagery, scales, taken, find_encoder(name) if name else None)

    with closing(_cut(store, located, workers, again, gaps)) as chips:
        if store.encoder:
            for batch, vectors in encode_stream(store.encoder, chips, lambda c: c.data, scheduler):
                store.store(batch, vectors)
        else:
            for batch in batched(chips, CHIPS_PER_COMMIT):
                store.store(batch)
    counts = {count: store.counts[count] for count in ("added", "updated", "unchanged")}
    if name and sum(counts.values()):
        # Without the files, a later change of the default encoder would strand these chips.
        remember_encoder(jurisdiction=jurisdiction, kind=Kind.AERIAL, name=name)
    _conclude(store, gaps, sum(counts.values()))

    def ids(keys: set[int]) -> str | None:
        return listing(located.loc[located["id"].isin(keys), "account"]) or None

    return {
        "jurisdiction": jurisdiction.slug,
        "source": imagery.name,
        "scales": ", ".join(_describe(scale, located) for scale in scales),
        "parcels": len(parcels),
        **counts,
        "without_location": len(parcels) - len(located),
        "not_covered": len(gaps.not_covered),
        "not_covered_ids": ids(gaps.not_covered),
        "failed": len(gaps.failed),
        "failed_ids": ids(gaps.failed),
        "failure": gaps.failure and f"{gaps.failure} The same command will try only these again.",
        "undated": store.counts["undated"],
        "encoder": name,
        "encoded": store.counts["encoded"] if name else None,
        "background": offer_background(
            jurisdiction=jurisdiction, source=imagery, access=access, taken=taken, wanted=background
        ),
    }


def _cut(
    store: ChipStore, parcels: pd.DataFrame, workers: int, again: bool, gaps: _Gaps
) -> Generator[Chip, None, None]:
    """The chips that show something. The others are noted in `gaps`."""
    with stage("Cutting chips", len(parcels) * len(store.scales)) as advance:

        def runs() -> Iterator[list[Chip]]:
            for chips in store.wanted(parcels, again):
                yield from batched(chips, min(len(chips) // (4 * workers) + 1, LONGEST_RUN))

        skipped = 0
        for chip in cut_chips(store.source, runs(), workers):
            advance(1 + store.counts["unchanged"] - skipped)
            skipped = store.counts["unchanged"]
            if chip.data:
                yield chip
            elif chip.failure:
                gaps.failed.add(chip.parcel)
                gaps.failure = chip.failure
            else:
                gaps.not_covered.add(chip.parcel)


def _conclude(store: ChipStore, gaps: _Gaps, stored: int) -> None:
    jurisdiction, source, counts = store.jurisdiction, store.source, store.counts
    if counts["added"] or counts["updated"]:
        text = f"Cut {counts['added'] + counts['updated']:,} aerial chips from {source.name}."
        with writing(jurisdiction.slug):
            record(jurisdiction, None, Topic.PICTURES, text)
            refresh_statistics(Picture, Tile)
    if not source.outage:
        with writing(jurisdiction.slug):
            store.finish()
    if source.outage and stored:
        raise InputError(
            f"{source.outage} The chips so far are stored, and the same command resumes."
        )
    if not stored:
        raise InputError(gaps.failure or f"{source.name} covers none of {jurisdiction}'s parcels.")


def _describe(scale: Scale, parcels: pd.DataFrame) -> str:
    return f"{scale.width_at(parcels['latitude'].median()):.4g} m in {scale.pixels} pixels"
