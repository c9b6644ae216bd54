"""What a user can do to a release, beyond loading it."""

from django.core.exceptions import PermissionDenied
from django.db import transaction

from annotations.imports.services import forget
from annotations.jobs.services import enqueue
from annotations.projects import audit
from annotations.projects.errors import ConflictError
from annotations.projects.models import Membership, Role
from annotations.terminologies import tasks
from annotations.terminologies.models import Release

LOADERS = (Role.RESEARCHER, Role.CURATOR)


def may_delete(member: Membership, release: Release) -> bool:
    return member.has(*LOADERS) and (release.project_id == member.project_id or member.user.is_superuser)


@transaction.atomic
def delete_release(member: Membership, release: Release) -> None:
    """It is hidden at once, and a worker removes its concepts."""
    if not may_delete(member, release):
        raise PermissionDenied("Only the project that loaded a release, or the site's administrator, can delete it.")
    if not Release.objects.published().filter(pk=release.pk).select_for_update().exists():
        raise ConflictError(f"{release} has already been deleted.")
    if release.is_in_use():
        raise ConflictError(f"{release} cannot be deleted, because a study, a map or a set of notes uses it.")
    Release.objects.filter(pk=release.pk).update(published=None)
    forget(release)
    audit.record(member, "deleted release", release)
    enqueue(tasks.remove_release, member.project, f"Delete {release}", release_id=release.pk)
