from django.urls import include, path

from parcels.pages import audit, data, people, sales, settings

pages = [
    path("data/", data.data_page, name="data"),
    path("data/imports/<int:number>/", data.import_page, name="import_page"),
    path("sales/", sales.sales_page, name="sales"),
    path("audit/", audit.audit_trail, name="audit"),
    path("settings/", settings.settings_page, name="settings"),
    path("settings/people/", people.people_page, name="people"),
    path("settings/people/role/", people.change_role, name="change_role"),
    path("settings/people/revoke/", people.revoke, name="revoke_token"),
]
urlpatterns = [path("j/<slug:slug>/", include(pages))]
