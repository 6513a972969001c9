"""Publishes and freezes runs."""

from datetime import datetime

from django.utils import timezone

from parcels.models import Topic
from parcels.models.jurisdiction import RATIO_MEASURES
from parcels.services.audit import Actor, record
from parcelsight.summary import Summary
from valuation.core.ratio_study.ranges import out_of_range
from valuation.core.runs.roll_summary import RollSummary
from valuation.models import FrozenStudy, Override, Publication, Review, RollPolicy, Run
from valuation.services.ratio_study.current import study_or_reason
from valuation.services.review.overrides import approve_overrides, releasing
from valuation.services.review.queue import open_counts
from valuation.services.runs.frozen_records import keep_records
from valuation.services.runs.reader import RunReader
from valuation.services.runs.roll_summary import roll_summary

SHOWN_CLASSES = 8


def publish_run(*, run: Run, actor: Actor = None, seen: datetime | None = None) -> Summary:
    """Publishes the run as analysts see it, and so approves the overrides that it shows.

    Those made since the admin has `seen` the run go on waiting.
    """
    jurisdiction, approved = run.jurisdiction, 0
    with releasing(jurisdiction):
        run.refresh_from_db(fields=["published", "frozen"])
        published = jurisdiction.runs.filter(published=True)
        before = published.first()
        if before != run:
            Publication.objects.update_or_create(run=run, defaults={"since": timezone.now()})
            published.update(published=False)
            run.published = True
            run.save(update_fields=["published"])
            text = f"Published run {run.pk}{f' in place of run {before.pk}' if before else ''}."
            record(jurisdiction, actor, Topic.RUN, text)
            if not run.frozen:
                approved = approve_overrides(
                    jurisdiction=jurisdiction, chosen=Override.objects.all(), actor=actor, seen=seen
                )
    replaced = before.pk if before and before != run else None
    return _describe(run) | {"replaced": replaced, "approved_overrides": approved}


def freeze_run(*, run: Run, actor: Actor = None) -> Summary:
    """Fixes the overrides that the run shows, and today's addresses, pictures, sales and study."""
    with releasing(run.jurisdiction):
        run.refresh_from_db(fields=["published", "frozen", "frozen_while_published"])
        if not run.frozen:
            keep_records(run=run)
            summary, reason = study_or_reason(RunReader.of(run))
            FrozenStudy.objects.create(
                run=run,
                summary=summary,
                reason=reason,
                assessment=RollPolicy.of(run.jurisdiction).assessing,
            )
            run.frozen, run.frozen_while_published = timezone.now(), run.published
            run.save(update_fields=["frozen", "frozen_while_published"])
            record(run.jurisdiction, actor, Topic.RUN, f"Froze run {run.pk}.")
    return _describe(run) | {"frozen": run.frozen}


def cautions(run: Run, roll: RollSummary) -> list[str]:
    """What an admin should know before publishing: failed ranges, open reviews, missing prices."""
    found, ranges = [], run.jurisdiction.ratio_ranges
    if study := run.stored_study.summary:
        if failed := out_of_range(study, ranges):
            found.append(
                f"Outside the range: {', '.join(RATIO_MEASURES[name] for name in failed)}."
            )
        classes = study["by"].get("class", [])
        if failing := [each["group"] for each in classes if out_of_range(each, ranges)]:
            shown = ", ".join(failing[:SHOWN_CLASSES])
            shown += " and others" * (len(failing) > SHOWN_CLASSES)
            found.append(f"Classes that fail a range: {shown}.")
    counts = {
        "Parcels still in the review queue": open_counts(run)["value_at_risk"],
        "Open field checks": Review.objects.filter(
            run__jurisdiction=run.jurisdiction, outcome=Review.Outcome.FIELD_CHECK
        ).count(),
        "Parcels without a price": sum(line["parcels"] for line in roll["unpriced"]),
    }
    return found + [f"{label}: {count:,}." for label, count in counts.items() if count]


def _describe(run: Run) -> Summary:
    roll = roll_summary(RunReader.of(run))
    pending = Override.objects.within(run.jurisdiction).pending()
    return {
        "jurisdiction": run.jurisdiction.slug,
        "run": run.pk,
        "status": run.status,
        "valuation_date": run.valuation_date.isoformat(),
        "unapproved_overrides": pending.count() if run.needs_approval else 0,
        "cautions": cautions(run, roll),
        "roll": roll,
    }
