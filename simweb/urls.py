from django.urls import URLPattern, URLResolver, include, path
from drf_spectacular.views import SpectacularSwaggerSplitView

import simweb.celery  # noqa: F401  Whatever serves a request may queue a job.
from annotations.projects.api.reference import SchemaView
from annotations.site import admin

PROJECT_APPS = ["jobs", "imports", "terminologies", "corpora", "studies", "mappings"]
IN_PROJECT = "projects/<int:project_id>/"

api: list[URLPattern | URLResolver] = [
    path("schema/", SchemaView.as_view(), name="schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="api:schema"), name="docs"),
    path("", include("annotations.projects.api.urls")),
    *(path(IN_PROJECT, include(f"annotations.{app}.api")) for app in PROJECT_APPS),
]

urlpatterns = [
    path("", include("annotations.site.urls")),
    path("", include("annotations.projects.account_urls")),
    path("", include("annotations.projects.urls")),
    *(path(IN_PROJECT, include(f"annotations.{app}.urls")) for app in PROJECT_APPS),
    path("api/", include((api, "api"))),
    path("admin/", admin.site.urls),
]
handler404 = "annotations.projects.api.errors.not_found"
