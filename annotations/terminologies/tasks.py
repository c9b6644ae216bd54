from annotations.jobs.registry import task
from annotations.jobs.run import Run
from annotations.terminologies import storage
from annotations.terminologies.models import Release


@task()
def remove_release(run: Run, release_id: int) -> None:
    if release := Release.objects.filter(pk=release_id, published=None).first():
        run.progress("Removing concepts")
        storage.remove(release)
