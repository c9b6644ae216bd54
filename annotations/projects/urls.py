from django.urls import include, path

from annotations.projects.views import projects

app_name = "projects"

in_project = [
    path("settings/", projects.change, name="change"),
    path("people/", projects.members, name="members"),
    path("people/<int:member_id>/", projects.roles, name="roles"),
    path("invitations/<int:invitation_id>/withdraw/", projects.withdraw_invitation, name="withdraw-invitation"),
    path("audit/", projects.trail, name="trail"),
]

urlpatterns = [
    path("projects/new/", projects.create, name="create"),
    path("projects/<int:project_id>/", include(in_project)),
    path("join/<str:secret>/", projects.join, name="join"),
]
