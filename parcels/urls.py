from django.urls import path

from parcels.pages import audit

urlpatterns = [
    path("j/<slug:slug>/audit/", audit.audit_trail, name="audit"),
]
