from django.urls import include, path
from rest_framework.routers import SimpleRouter

from annotations.projects.api import accounts, projects

site = SimpleRouter(use_regex_path=False)
site.register("tokens", accounts.Tokens, "token")
site.register("people", accounts.People, "person")
site.register("projects", projects.Projects, "project")

project = SimpleRouter(use_regex_path=False)
project.register("members", projects.Members, "member")
project.register("invitations", projects.Invitations, "invitation")
project.register("audit", projects.Trail, "audit")

urlpatterns = [
    path("me/", accounts.Me.as_view(), name="me"),
    *site.urls,
    path(
        "projects/<int:project_id>/", projects.OneProject.as_view({"get": "retrieve", "put": "update"}), name="project"
    ),
    path("projects/<int:project_id>/", include(project.urls)),
]
