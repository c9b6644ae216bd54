from django.urls import include, path

from annotations.mappings.views import exchange, maps, profiles

app_name = "mappings"

_of_map = [
    path("", maps.detail, name="detail"),
    path("workbench/", maps.workbench, name="workbench"),
    path("dashboard/", maps.dashboard, name="dashboard"),
    path("settings/", maps.change, name="settings"),
    path("assign/", maps.assign, name="assign"),
    path("suggest/", maps.suggest_again, name="suggest"),
    path("remove/", maps.remove, name="remove"),
    path("export/", exchange.exports, name="exports"),
    path("export/files/", exchange.files, name="files"),
    path("export/files/<int:file_id>/", exchange.difference, name="difference"),
    path("upgrades/", exchange.releases, name="upgrades"),
    path("upgrades/<int:upgrade_id>/", exchange.upgrade, name="upgrade"),
    path("upgrades/<int:upgrade_id>/discard/", exchange.discard_upgrade, name="discard-upgrade"),
    path("answers/", profiles.scales, name="scales"),
    path("answers/<slug:key>/", profiles.scale, name="scale"),
]
_of_assessments = [
    path("", profiles.residents, name="profiles"),
    path("unused/", profiles.unused, name="unused"),
    path("delete/", profiles.delete, name="delete-assessments"),
    path("<int:number>/", profiles.profile, name="profile"),
]
urlpatterns = [
    path("maps/", maps.index, name="index"),
    path("maps/new/", maps.start, name="start"),
    path("maps/word-vectors/<int:vectors_id>/remove/", maps.remove_word_vectors, name="remove-word-vectors"),
    path("maps/<int:map_id>/", include(_of_map)),
    path("maps/assessments/", profiles.sets, name="sets"),
    path("maps/assessments/<int:set_id>/", include(_of_assessments)),
]
