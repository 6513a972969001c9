"""An export as a job, whose file waits in the home to be downloaded."""

import hashlib
import shutil
from pathlib import Path

from django.conf import settings
from django.utils.module_loading import import_string

from parcels.services.audit import Actor
from parcelsight.summary import Summary
from valuation.models import Job, Run
from valuation.services.jobs.runner import audit
from valuation.services.runs.reader import RunReader

# By the end of the file's name: what the page calls it, and the function that writes it.
_ESTIMATES = "valuation.services.runs.export.export_estimates"
_SALES = "valuation.services.ratio_study.sales_export.export_sales"
FORMATS = {
    "csv": ("CSV", _ESTIMATES),
    "xlsx": ("Excel", _ESTIMATES),
    "gpkg": ("GeoPackage", _ESTIMATES),
    "geojson": ("GeoJSON", _ESTIMATES),
    "parquet": ("GeoParquet", _ESTIMATES),
    "notices.pdf": ("Notices, PDF", "valuation.services.runs.notices.export_notices"),
    "sales.csv": ("Sales, CSV", _SALES),
    "sales.xlsx": ("Sales, Excel", _SALES),
}
KEPT_FILES = 10


def export_job(run: Run, actor: Actor, extension: str) -> Job:
    options = {"name": f"{run.jurisdiction.slug}-run-{run.pk}.{extension}"}
    return Job(
        jurisdiction=run.jurisdiction,
        kind=Job.Kind.EXPORT,
        actor=str(actor),
        run=run,
        options=options,
    )


def export_file(job: Job) -> Path:
    return settings.HOME / "exports" / str(job.pk) / job.options["name"]


def do_export(job: Job) -> Summary:
    path = export_file(job)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write = import_string(FORMATS[path.name.partition(".")[2]][1])
    summary = write(reader=RunReader.open(job.jurisdiction, job.run_id), path=path)
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    totals = f"{summary['rows']:,} rows, total price {summary['total_price']:,}"
    audit(job, f"Exported {path.name}: {totals}, SHA-256 {digest}.")
    for old in job.jurisdiction.jobs.filter(kind=Job.Kind.EXPORT)[KEPT_FILES:]:
        shutil.rmtree(export_file(old).parent, ignore_errors=True)
    return summary | {"sha256": digest, "bytes": path.stat().st_size}
