from rest_framework.routers import SimpleRouter

from annotations.terminologies.api.releases import Concepts, Releases

router = SimpleRouter(use_regex_path=False)
router.register("releases", Releases, "release")
router.register("releases/<int:release_id>/concepts", Concepts, "concept")
urlpatterns = router.urls
