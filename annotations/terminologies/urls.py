from django.urls import path, register_converter
from django.urls.converters import StringConverter

from annotations.terminologies import views


class CodeConverter(StringConverter):
    regex = r"[\s\S]+"  # a user's table may have any character in a code


register_converter(CodeConverter, "code")

app_name = "terminologies"
urlpatterns = [
    path("terminologies/", views.index, name="index"),
    path("terminologies/<int:release_id>/", views.release, name="release"),
    path("terminologies/<int:release_id>/card/", views.card, name="card"),
    path("terminologies/<int:release_id>/compare/", views.compare, name="compare"),
    path("terminologies/<int:release_id>/delete/", views.delete, name="delete"),
    path("terminologies/<int:release_id>/concepts/<code:code>/", views.concept, name="concept"),
]
