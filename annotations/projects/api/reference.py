from django.utils.decorators import method_decorator
from django.views.decorators.cache import cache_page
from drf_spectacular.views import SpectacularAPIView


@method_decorator(cache_page(24 * 3600), "get")
class SchemaView(SpectacularAPIView):
    """The schema is the same for everyone who is signed in, and is slow to build."""
