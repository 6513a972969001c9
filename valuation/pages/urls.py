from django.urls import path

from valuation.pages import home, jobs, policy, streets, undo
from valuation.pages.parcel import appeal, comparables, pictures, search, what_if
from valuation.pages.parcel import detail as parcel
from valuation.pages.review import adjustments, field_checks, field_work, overrides, queue
from valuation.pages.runs import appeals, comparison, exports, methods, model
from valuation.pages.runs import detail as runs

urlpatterns = [
    path("", home.overview, name="overview"),
    path("revalue/", jobs.revalue, name="revalue"),
    path("jobs/<int:job>/", jobs.job_progress, name="job_progress"),
    path("data/imports/<int:number>/undo/", undo.undo, name="undo_import"),
    path("parcels/", search.parcel_search, name="parcel_search"),
    path("parcels/<parcel:id>/", parcel.parcel_page, name="parcel_page"),
    path("what-if/<parcel:id>/", what_if.what_if_answer, name="what_if_answer"),
    path("comparables/<parcel:id>/", comparables.change_comparables, name="change_comparables"),
    path("heat-maps/<int:model>/<int:photo>.jpg", pictures.heat_map, name="heat_map"),
    path("review/", queue.review_queue, name="review"),
    path("review/cleared/", queue.cleared, name="cleared"),
    path("review/field-checks/", field_checks.field_checks, name="field_checks"),
    path("review/field/", field_work.field_work, name="field_work"),
    path("review/findings/<parcel:id>/", field_work.finding, name="finding"),
    path("review/overrides/", overrides.override_list, name="overrides"),
    path("review/approvals/", overrides.approvals, name="approvals"),
    path("review/factors/", adjustments.adjustments, name="adjustments"),
    path("settings/roll/", policy.policy_page, name="roll_policy"),
    path("settings/streets/", streets.street_map_page, name="street_map"),
    path("streets/<int:z>/<int:x>/<int:y>/", streets.street_tile, name="street_tile"),
    path("runs/", runs.run_list, name="runs"),
    path("runs/compare/", comparison.compare, name="compare_runs"),
    path("runs/<int:run>/", runs.run_page, name="run_page"),
    path("runs/<int:run>/methods/", methods.methods_page, name="methods"),
    path("runs/<int:run>/model/", model.model_page, name="price_model"),
    path("runs/<int:run>/export/", exports.start_export, name="start_export"),
    path("runs/<int:run>/appeal/<parcel:id>/", appeal.appeal_page, name="appeal"),
    path("runs/<int:run>/appeals/", appeals.appeal_list, name="appeals"),
    path("runs/<int:run>/appeals/<parcel:id>/", appeals.appeal_case, name="appeal_case"),
    path("runs/exports/<int:job>/", exports.download_export, name="download_export"),
]
