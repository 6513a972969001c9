"""The ratio study that a run keeps."""

from parcelsight.errors import NotEnoughDataError
from parcelsight.summary import Summary
from valuation.core.ranges import judged_again
from valuation.models import Run


def stored_study(run: Run) -> Summary | None:
    """Judged by today's ranges. None for a run older than stored studies."""
    study = getattr(run, "study", None)
    if study is None:
        return None
    if study.summary is None:
        raise NotEnoughDataError(study.reason)
    return judged_again(study.summary, run.jurisdiction.ratio_ranges) | {"run": run.pk}
