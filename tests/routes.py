"""Every route of the site, read from the URL configuration, so that a test cannot forget a new one."""

from dataclasses import dataclass

from django.urls import URLResolver, get_resolver, reverse


@dataclass(frozen=True)
class Route:
    name: str
    parameters: tuple[str, ...]
    view: object

    @property
    def in_project(self):
        return "project_id" in self.parameters

    @property
    def methods(self):
        """The roles that each method admits; None outside a project."""
        if actions := getattr(self.view, "actions", None):
            roles, special = getattr(self.view.cls, "roles", None), getattr(self.view.cls, "action_roles", {})
            return {method: special.get(action, roles) for method, action in actions.items() if method != "head"}
        return dict.fromkeys(["get", "post"], getattr(self.view, "roles", None))

    def url(self, values):
        return reverse(self.name, kwargs={name: values[name] for name in self.parameters})


def routes(resolver=None, namespace="", parameters=()):
    for entry in (resolver or get_resolver()).url_patterns:
        named = (*parameters, *entry.pattern.regex.groupindex)
        if not isinstance(entry, URLResolver):
            yield Route(f"{namespace}{entry.name}", named, entry.callback)
        elif entry.namespace != "admin":
            yield from routes(entry, f"{namespace}{entry.namespace}:" if entry.namespace else namespace, named)
