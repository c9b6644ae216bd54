"""Tags and filters that every template has."""

from typing import Any

from django import template
from django.template import Context
from django.urls import reverse

from annotations.projects.pages.listing import Listing

register = template.Library()


@register.simple_tag(takes_context=True)
def project_url(context: Context, name: str, *args: object) -> str:
    """Like `url`, for a route of the current project."""
    return reverse(name, args=[context["project"].pk, *args])


@register.inclusion_tag("components/tab.html", takes_context=True)
def tab(context: Context, title: str, name: str, *args: object, exact: bool = False) -> dict[str, Any]:
    """A link to a route of the current project, marked as current on that page and, unless `exact`, those below it."""
    url, here = project_url(context, name, *args), context["request"].path
    return {"title": title, "url": url, "current": here == url if exact else here.startswith(url)}


@register.inclusion_tag("components/sort_header.html", takes_context=True)
def sort_header(context: Context, listing: Listing[Any], key: str, title: str, numeric: bool = False) -> dict[str, Any]:
    """A table heading that sorts by `key`. Numbers sort largest first."""
    order = {key: "ascending", f"-{key}": "descending"}.get(listing.sort)
    descending = order == "ascending" if order else numeric
    target = f"-{key}" if descending else key
    return {"title": title, "order": order, "target": target, "numeric": numeric}


@register.filter
def percent(share: float | None, digits: int = 0) -> str:
    return "–" if share is None else f"{share:.{digits}%}"
