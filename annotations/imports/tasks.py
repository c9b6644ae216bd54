from annotations.imports import files
from annotations.imports.kinds import find_kind
from annotations.imports.models import Import
from annotations.jobs.models import Queue
from annotations.jobs.registry import task
from annotations.jobs.run import Run
from annotations.projects import audit


@task(Queue.SHORT)
def tidy_up(run: Run, import_id: int) -> None:
    if upload := Import.objects.filter(pk=import_id).first():
        files.remove(upload)
        upload.rejected_file.unlink(missing_ok=True)
        find_kind(upload.kind).discard(upload)


@task(cleanup=tidy_up)
def load(run: Run, import_id: int) -> None:
    upload = Import.objects.get(pk=import_id)
    upload.check_target()
    run.progress("Reading the files")
    kind = find_kind(upload.kind)
    loaded = kind.load(upload, run.progress)
    upload.rejected_file.unlink(missing_ok=True)  # a restored database may use an id again
    if loaded.report.rejected:
        upload.rejected_file.parent.mkdir(exist_ok=True, mode=0o700)
        rejected = loaded.report.rejected_with_cells() if kind.keeps_rejected_cells else loaded.report.rejected_rows
        rejected.write_parquet(upload.rejected_file)
    with run.finishing():
        upload.result = loaded.publish()
        upload.report = loaded.report.summary()
        upload.save()
        counts = {"kept": loaded.report.kept, "rejected": loaded.report.rejected}
        audit.record(upload.member, "imported", upload, kind=upload.kind, **counts)
    files.remove(upload)
