from django.urls import path

from annotations.imports import views

app_name = "imports"
urlpatterns = [
    path("imports/", views.index, name="index"),
    path("imports/new/<slug:kind>/", views.new, name="new"),
    path("imports/<int:import_id>/", views.detail, name="detail"),
    path("imports/<int:import_id>/discard/", views.discard, name="discard"),
]
