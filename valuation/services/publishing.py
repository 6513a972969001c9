"""Publishes and freezes runs."""

from datetime import datetime

from django.utils import timezone

from parcels.models import Topic
from parcels.services.audit import Actor, record
from parcelsight.summary import Summary
from valuation.models import FrozenStudy, Override, Publication, Run
from valuation.services.ratio_study.current import study_or_reason
from valuation.services.review.overrides import approve_overrides, releasing
from valuation.services.runs.frozen_records import keep_records
from valuation.services.runs.reader import RunReader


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
            Publication.objects.get_or_create(run=run)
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
            FrozenStudy.objects.create(run=run, summary=summary, reason=reason)
            run.frozen, run.frozen_while_published = timezone.now(), run.published
            run.save(update_fields=["frozen", "frozen_while_published"])
            record(run.jurisdiction, actor, Topic.RUN, f"Froze run {run.pk}.")
    return _describe(run) | {"frozen": run.frozen}


def _describe(run: Run) -> Summary:
    pending = Override.objects.within(run.jurisdiction).pending()
    return {
        "jurisdiction": run.jurisdiction.slug,
        "run": run.pk,
        "status": run.status,
        "valuation_date": run.valuation_date.isoformat(),
        "unapproved_overrides": pending.count() if run.needs_approval else 0,
    }
