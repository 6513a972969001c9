"""Stores trained models with their reports, and loads them again."""

import hashlib
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from django.template.loader import render_to_string

from parcels.models import Jurisdiction, TrainedModel
from parcelsight.errors import SetupError
from parcelsight.model_file import MODEL_FORMAT, dump_model_file, load_model_file
from parcelsight.storage import read_stored, save_once, stored_path
from parcelsight.summary import Summary, sections

Loaded = TypeVar("Loaded")


def input_digest(rows: pd.DataFrame, *arrays: np.ndarray) -> str:
    """The same for the same data in any database, whose keys therefore stay out of it."""
    content = rows.drop(columns="parcel", errors="ignore")
    digest = hashlib.sha256(pd.util.hash_pandas_object(content, index=False).to_numpy().tobytes())
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


def store_model(
    record: TrainedModel, model: Any, summary: Summary, figures: Sequence[str] = ()
) -> Summary:
    """Saves the record last, so that it never names a file that is not there."""
    jurisdiction = record.jurisdiction
    summary = {"jurisdiction": jurisdiction.slug, **summary, "seed": record.seed}
    title = str(record._meta.verbose_name).capitalize()
    record.file.name = _save(jurisdiction, "models", "msgpack", dump_model_file(model))
    record.format_version = MODEL_FORMAT
    record.report.name = write_report(jurisdiction, title, summary, figures)
    record.save()
    return {**summary, "model_id": record.pk, "report": stored_path(record.report.name)}


def write_report(
    jurisdiction: Jurisdiction, title: str, summary: Summary, figures: Sequence[str] = ()
) -> str:
    """One self-contained page. `figures` are fragments of HTML that are already escaped."""
    context = {
        "jurisdiction": jurisdiction,
        "title": title,
        "sections": sections(summary),
        "figures": figures,
    }
    return _save(
        jurisdiction, "reports", "html", render_to_string("parcels/report.html", context).encode()
    )


def open_model(record: TrainedModel, kind: type[Loaded]) -> Loaded:
    name = str(record.file.name)
    data = read_stored(name, "Restore a backup, or train the model again.")
    if PurePosixPath(name).stem != _stem(data):
        raise SetupError(
            f"The stored file {name} is damaged. Restore a backup, or delete the file and train "
            "the model again."
        )
    return load_model_file(data, kind, name)


def _save(jurisdiction: Jurisdiction, folder: str, extension: str, data: bytes) -> str:
    name = f"{folder}/{jurisdiction.slug}/{_stem(data)}.{extension}"
    save_once(name, data)
    return name


def _stem(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:20]
