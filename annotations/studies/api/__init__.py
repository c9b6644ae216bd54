from django.urls import include, path
from rest_framework.routers import SimpleRouter

from annotations.studies.api import rating, results, studies

project = SimpleRouter(use_regex_path=False)
project.register("studies", studies.Studies, "study")

study = SimpleRouter(use_regex_path=False)
study.register("queue", rating.Queue, "study-queue")
study.register("raters", studies.Raters, "study-rater")
study.register("pairs", results.Pairs, "study-pair")
study.register("ratings", results.Ratings, "study-rating")
study.register("disputes", results.Disputes, "study-dispute")
study.register("groups", results.Groups, "study-group")
study.register("missing-pairs", results.MissingPairs, "study-missing")

urlpatterns = [
    *project.urls,
    path("studies/<int:study_id>/", include(study.urls)),
    path("studies/<int:study_id>/export/", results.Export.as_view({"get": "export"}), name="study-export"),
    path("releases/<int:release_id>/measures/", results.Comparison.as_view({"get": "retrieve"}), name="measures"),
    path("", include("annotations.studies.dashboard.api")),
]
