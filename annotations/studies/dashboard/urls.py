from django.urls import include, path

from annotations.studies.dashboard import views

pages = [
    path("", views.dashboard, name="dashboard"),
    path("changes/", views.changes, name="changes"),
    path("cell/", views.cell, name="cell"),
    path("ranking/", views.ranking, name="ranking"),
    path("comparison/", views.comparison, name="comparison"),
]
urlpatterns = [path("studies/<int:study_id>/dashboard/", include(pages))]
