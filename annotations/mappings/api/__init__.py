from rest_framework.routers import SimpleRouter

from annotations.mappings.api import curating, exchange, maps, profiles

_MAP = "maps/<int:map_id>"

router = SimpleRouter(use_regex_path=False)
router.register("maps", maps.Maps, "map")
router.register(f"{_MAP}/items", curating.Items, "map-item")
router.register(f"{_MAP}/steps", curating.Steps, "map-step")
router.register(f"{_MAP}/decisions", curating.Decisions, "map-decision")
router.register(f"{_MAP}/versions", exchange.Versions, "map-version")
router.register(f"{_MAP}/files", exchange.Files, "map-file")
router.register(f"{_MAP}/upgrades", exchange.Upgrades, "map-upgrade")
router.register(f"{_MAP}/scales", profiles.Scales, "map-scale")
router.register("assessments", profiles.AssessmentSets, "assessment-set")
router.register("word-vectors", maps.WordVectorFiles, "word-vectors")
urlpatterns = router.urls
