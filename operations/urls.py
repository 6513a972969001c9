from django.urls import path

from operations.pages import deletion_page

urlpatterns = [path("j/<slug:slug>/settings/delete/", deletion_page, name="deletion")]
