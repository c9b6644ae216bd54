"""How forms are bound and drawn."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.forms import BaseForm
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, QueryDict

from scoring.errors import InputError


class Renderer(TemplatesSetting):
    form_template_name = "components/form.html"
    field_template_name = "components/field.html"


def posted(request: HttpRequest) -> QueryDict | None:
    """The data to bind a form to: none on a GET."""
    return request.POST if request.method == "POST" else None


@contextmanager
def errors_into(form: BaseForm) -> Iterator[None]:
    """Show a service's refusal above the form, and keep what the user typed."""
    try:
        yield
    except InputError as error:
        form.add_error(None, str(error))
