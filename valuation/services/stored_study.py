"""A run's ratio study, worked out again only when something has changed it."""

from parcels.models import Topic
from parcelsight.errors import NotEnoughDataError
from parcelsight.summary import Summary
from valuation.core.ranges import judged_again
from valuation.models import Run
from valuation.services.remembering import is_large, latest

_CHANGE_A_STUDY = (Topic.IMPORT, Topic.SALE, Topic.OVERRIDE)
_NOT_YET = "The study is being worked out. Ask again in a minute."


def latest_study(run: Run, *, patient: bool = False) -> tuple[Summary | str, bool]:
    """The study or why there is none, and whether it lags today's sales, rolls and overrides.

    Only a large jurisdiction's can lag, and not for a `patient` caller.
    """
    changes = run.jurisdiction.audit_entries.filter(topic__in=_CHANGE_A_STUDY)
    changed, stored = changes.values_list("created", flat=True).first(), getattr(run, "study", None)
    at_first = stored.summary or stored.reason if stored else _NOT_YET

    def study_anew() -> Summary | str:
        from valuation.services.studying import study_run

        try:
            return study_run(run=run)[0]
        except NotEnoughDataError as error:
            return str(error)

    if stored and not (changed and changed > run.created):
        return at_first, False
    study, lags = latest(
        study_anew,
        (run.pk, run.created),
        changed,
        lambda: patient or not is_large(run.jurisdiction),
    )
    return study or at_first, lags


def judged_today(run: Run, study: Summary | str) -> Summary:
    """Against the ranges that the jurisdiction has now."""
    if isinstance(study, str):
        raise NotEnoughDataError(study)
    return judged_again(study, run.jurisdiction.ratio_ranges) | {"run": run.pk}
