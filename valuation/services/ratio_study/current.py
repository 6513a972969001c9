"""The ratio study that the API and the command give for a run."""

from datetime import date

from parcelsight.errors import NotEnoughDataError
from parcelsight.summary import Summary
from valuation.core.ratio_study.ranges import RatioStudy, judged_again
from valuation.services.runs.cache import on_disk
from valuation.services.runs.reader import RunReader


def study_or_reason(reader: RunReader) -> tuple[RatioStudy | None, str]:
    """Studies the run with today's sales, rolls and overrides, or says why that cannot be done."""
    from valuation.services.ratio_study.study import study_run

    try:
        return study_run(reader)[0], ""
    except NotEnoughDataError as error:
        return None, str(error)


def latest_study(reader: RunReader, *, patient: bool) -> tuple[RatioStudy | None, str, bool]:
    """Returns the study, why there is none, and whether it lags today's data.

    A frozen run's is that of its freeze. Only a large jurisdiction's can lag: see `on_disk`.
    """
    run, jurisdiction = reader.required_run, reader.jurisdiction
    found, lags = None, False
    if not run.frozen and run.revision != jurisdiction.revision:
        found, lags = on_disk(lambda: study_or_reason(reader), jurisdiction, [run], patient=patient)
    study, reason = found or (run.stored_study.summary, run.stored_study.reason)
    return study and judged_again(study, jurisdiction.ratio_ranges) | {"run": run.pk}, reason, lags


def report_study(*, reader: RunReader, since: date | None = None) -> Summary:
    """Writes the study with a chart. `since` asks for one of today's sales, also when frozen."""
    from parcels.services.trained import write_report
    from parcelsight.database.large_reads import read_large_frame
    from parcelsight.storage import stored_path
    from valuation.core.charts import ratios_by_decile
    from valuation.core.ratio_study.tables import readable_study
    from valuation.services.ratio_study.study import study_run

    if since or not reader.required_run.frozen:
        summary, sales = study_run(reader, since)
    else:
        frozen, reason, _ = latest_study(reader, patient=True)
        if frozen is None:
            raise NotEnoughDataError(reason)
        sold = reader.parcels().filter(sale_ratio__gt=0)
        summary, sales = frozen, read_large_frame(sold, "price", "adjusted_sale_price")
        sales = sales.set_axis(["estimate", "sale_price"], axis="columns").astype("float64")
    charts = [ratios_by_decile(sales["estimate"], sales["sale_price"])] if len(sales) else []
    report = write_report(reader.jurisdiction, "Ratio study", readable_study(summary), charts)
    return summary | {"report": stored_path(report)}
