from django.http import HttpResponse
from django.urls import include, path

app_name = "studies"
urlpatterns = [
    path("studies/", lambda request, project_id: HttpResponse(), name="index"),
    *(
        path(f"studies/<int:study_id>/{name}/", lambda request, **ids: HttpResponse(), name=name)
        for name in ("detail", "rate", "answers", "pairs", "disputes", "groups", "exports", "settings", "unblind")
    ),
    path("studies/<int:study_id>/pairs/<int:pair_id>/", lambda request, **ids: HttpResponse(), name="pair"),
    path("", include("annotations.studies.dashboard.urls")),
]
