from rest_framework.routers import SimpleRouter

from annotations.corpora.api.corpora import Cooccurrences, Corpora, Corrections, Explanations, Notes
from annotations.corpora.api.runs import MentionRuns

router = SimpleRouter(use_regex_path=False)
router.register("corpora", Corpora, "corpus")
router.register("corpora/<int:corpus_id>/notes", Notes, "note")
router.register("mention-runs", MentionRuns, "mention-run")
router.register("explanations", Explanations, "explanation")
router.register("corrections", Corrections, "correction")
router.register("cooccurrences", Cooccurrences, "cooccurrence")
urlpatterns = router.urls
