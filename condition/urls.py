from django.urls import path

from condition import pages

urlpatterns = [
    path("j/<slug:slug>/grading/", pages.grading, name="grading"),
    path("j/<slug:slug>/grading/next/", pages.photos_to_grade, name="photos_to_grade"),
    path("j/<slug:slug>/grading/<int:photo>/", pages.grade, name="grade_photo"),
]
