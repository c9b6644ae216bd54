from annotations.jobs.registry import task
from annotations.jobs.run import Run
from annotations.terminologies import storage
from annotations.terminologies.models import Release


@task()
def remove_release(run: Run, release_id: int) -> None:
    release = Release.objects.filter(pk=release_id, published=None).first()
    if release and release.is_in_use():  # a study was started on it at the very moment that it was deleted
        storage.publish(release)
    elif release:
        run.progress("Removing concepts")
        storage.remove(release)
