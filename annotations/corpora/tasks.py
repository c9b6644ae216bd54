from annotations.corpora import finding
from annotations.corpora.models import MentionRun
from annotations.jobs.registry import task
from annotations.jobs.run import Run


@task()
def find_concepts(run: Run, run_id: int) -> None:
    finding.complete(run, MentionRun.objects.get(pk=run_id))
