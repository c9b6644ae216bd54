from django.urls import include, path

from annotations.studies.views import disputes, groups, pairs, rating, studies

app_name = "studies"

in_study = [
    path("", studies.detail, name="detail"),
    path("settings/", studies.settings, name="settings"),
    path("state/", studies.set_state, name="state"),
    path("raters/<int:user_id>/", studies.set_rater, name="rater"),
    path("retry/", studies.retry, name="retry"),
    path("delete/", studies.delete, name="delete"),
    path("unblind/", studies.unblind, name="unblind"),
    path("rate/", rating.rate, name="rate"),
    path("answers/", rating.answers, name="answers"),
    path("answers/<int:assignment_id>/", rating.rate, name="answer"),
    path("pairs/", pairs.table, name="pairs"),
    path("pairs/<int:pair_id>/", pairs.detail, name="pair"),
    path("exports/", pairs.downloads, name="exports"),
    path("disagreements/", disputes.index, name="disputes"),
    path("disagreements/<int:pair_id>/", disputes.rule, name="rule"),
    path("groups/", groups.index, name="groups"),
    path("groups/edit/", groups.edit, name="group"),
    path("groups/coverage/", groups.coverage, name="coverage"),
    path("groups/chaining/", groups.set_chaining, name="chaining"),
    path("groups/missing/", groups.missing, name="missing"),
]

urlpatterns = [
    path("studies/", studies.index, name="index"),
    path("studies/new/", studies.start, name="start"),
    path("studies/explain/<int:release_id>/", pairs.explain, name="explain"),
    path("studies/<int:study_id>/", include(in_study)),
    path("", include("annotations.studies.dashboard.urls")),
]
