from django.urls import path

from annotations.corpora.views import corpora, runs, viewer

app_name = "corpora"
urlpatterns = [
    path("corpora/", corpora.index, name="index"),
    path("corpora/paste/", viewer.paste, name="paste"),
    path("corpora/corrections/", corpora.correction_list, name="corrections"),
    path("corpora/corrections/<int:correction_id>/remove/", corpora.remove_correction, name="remove-correction"),
    path("corpora/cooccurrence/<int:cooccurrence_id>/remove/", corpora.remove_cooccurrence, name="remove-cooccurrence"),
    path("corpora/<int:corpus_id>/", runs.corpus, name="corpus"),
    path("corpora/<int:corpus_id>/delete/", corpora.delete, name="delete"),
    path("corpora/<int:corpus_id>/find/", runs.find, name="find"),
    path("corpora/<int:corpus_id>/notes/", corpora.notes, name="notes"),
    path("corpora/<int:corpus_id>/notes/<int:number>/", viewer.note, name="note"),
    path("corpora/<int:corpus_id>/runs/", runs.runs, name="runs"),
    path("corpora/runs/<int:run_id>/", runs.run, name="run"),
    path("corpora/runs/<int:run_id>/accuracy/", runs.accuracy, name="accuracy"),
    path("corpora/runs/<int:run_id>/concept/", runs.concept, name="concept"),
    path("corpora/runs/<int:run_id>/corrections/", runs.corrections_used, name="corrections-used"),
    path("corpora/runs/<int:run_id>/remove/", runs.remove, name="remove-run"),
    path("corpora/runs/<int:run_id>/repeat/", runs.repeat, name="repeat"),
]
