"""A run's ratio study, worked out again only when something has changed it."""

from parcels.models import Topic
from parcelsight.errors import NotEnoughDataError
from parcelsight.summary import Summary
from valuation.core.ranges import judged_again
from valuation.models import Run
from valuation.services.remembering import remembered

_CHANGE_A_STUDY = (Topic.IMPORT, Topic.SALE, Topic.OVERRIDE)


def current_study(run: Run) -> Summary:
    """With today's sales, rolls, overrides and ranges."""
    changes = run.jurisdiction.audit_entries.filter(topic__in=_CHANGE_A_STUDY)
    changed, stored = changes.values_list("created", flat=True).first(), getattr(run, "study", None)

    def study_anew() -> Summary:
        from valuation.services.studying import study_run

        return study_run(run=run)[0]

    if stored is None or (changed and changed > run.created):
        summary = remembered(study_anew, run.pk, run.created, changed)
    elif (summary := stored.summary) is None:
        raise NotEnoughDataError(stored.reason)
    return judged_again(summary, run.jurisdiction.ratio_ranges) | {"run": run.pk}
