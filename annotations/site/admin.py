"""The Django admin only looks: every change goes through a service, which checks it and records it.

Scores, ratings and decisions are left out, so that an administrator who also rates stays blind.
"""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from annotations.jobs.models import Job
from annotations.projects.models import AuditEvent, Membership, Project, User

site = admin.site
site.site_header = site.site_title = "simweb records"


class ReadOnlyAdmin(admin.ModelAdmin[Any]):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(User)
class UserAdmin(ReadOnlyAdmin):
    list_display = fields = ("username", "name", "email", "is_active", "is_superuser", "last_login")
    search_fields = ["username", "name", "email"]


@admin.register(Project)
class ProjectAdmin(ReadOnlyAdmin):
    list_display = ["name", "created"]
    search_fields = ["name"]


@admin.register(Membership)
class MembershipAdmin(ReadOnlyAdmin):
    list_display = ["user", "project", "is_physician", "is_curator", "is_researcher", "is_owner"]
    list_filter = ["project"]


@admin.register(AuditEvent)
class AuditEventAdmin(ReadOnlyAdmin):
    list_display = ["time", "project", "user", "action", "subject"]
    list_filter = ["project", "action"]
    list_select_related = ["project", "user"]
    search_fields = ["subject", "user__username"]


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin):
    list_display = ["title", "project", "state", "stage", "worker", "tries", "created"]
    list_filter = ["state", "queue"]
    search_fields = ["title"]
