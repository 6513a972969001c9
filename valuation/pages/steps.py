"""The steps of a revaluation, and which of them comes next."""

from dataclasses import dataclass

from django.urls import reverse

from valuation.services.overview import Status


@dataclass(frozen=True)
class Step:
    label: str
    is_done: bool
    advice: str
    action: str
    url: str
    # It is never the next step, even while it is not done.
    may_wait: bool = False


def next_step(steps: list[Step], status: Status) -> Step | None:
    """An analyst who has revalued in spite of the data's gaps is led on from there."""
    ahead = steps[status.latest is not None :]
    return next((step for step in ahead if not (step.is_done or step.may_wait)), None)


def steps_of(status: Status) -> list[Step]:
    slug, run = status.jurisdiction.slug, status.under_way
    run_url = reverse("run_page", args=[slug, run.pk]) if run else reverse("runs", args=[slug])
    is_published, is_frozen = bool(run and run.published), bool(run and run.frozen)
    held = f"{status.held_sales:,} sale{' is' if status.held_sales == 1 else 's are'}"
    return [
        Step(
            "Import",
            status.has_parcels and not status.gaps,
            "Supply what the data lacks, or say that the office has none."
            if status.gaps
            else "Import the roll, then the parcel map and sales if they come in other files.",
            "Import a file",
            f"{reverse('admin:parcels_import_add')}?jurisdiction={slug}",
        ),
        Step(
            "Validate sales",
            status.has_parcels and not (status.held_sales and status.has_new_import),
            f"{held} held for review. The models leave them out until they are found valid.",
            "Validate sales",
            reverse("sales", args=[slug]),
        ),
        Step(
            "Revalue",
            run is not None and not status.is_stale and not (status.job and status.job.is_running),
            f"Data, grades or settings have changed since run {run.pk}. Revalue to use them."
            if run
            else "Train the models and value every parcel.",
            "Revalue",
            f"{reverse('overview', args=[slug])}#revalue",
        ),
        Step(
            "Review",
            (status.is_reviewed or is_published or is_frozen) and not status.open_checks,
            "Record the findings of the field checks."
            if status.is_reviewed
            else "Work through the doubtful estimates, those with the most money at stake first.",
            "Open the field checks" if status.is_reviewed else "Open the queue",
            reverse("field_checks" if status.is_reviewed else "review", args=[slug]),
            may_wait=is_published or is_frozen,
        ),
        Step(
            "Publish",
            is_published,
            f"When review is done, an admin publishes {str(run).lower()} to the map and the API.",
            "Open the run",
            run_url,
        ),
        Step(
            "Freeze",
            is_frozen,
            f"When the values are final, an admin freezes {str(run).lower()} for appeals.",
            "Open the run",
            run_url,
        ),
        Step(
            "Export",
            status.is_exported,
            "Export the frozen values, with control totals, for the appraisal system and GIS.",
            "Open the run",
            f"{run_url}#exports",
        ),
    ]
