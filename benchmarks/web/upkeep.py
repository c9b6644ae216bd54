"""Restarting, backing up, restoring, checking and deleting."""

from benchmarks.measure import Timing, timed_command
from benchmarks.web.live import empty_database

FEATURE = "Upkeep"
RESTART_SECONDS = 2.5


def back_up(live):
    folder, file = live.site.data.parent, live.site.data.with_name("backup.zip")
    for line in (["check-data"], ["backup", file]):
        timing = timed_command(*line, "--data", live.site.data, **live.site.variables)
        live.table.add(FEATURE, f"`simweb {line[0]}`", timing)
    with empty_database() as variables:
        timing = timed_command("restore", file, "--data", folder / "restored", **variables)
    live.table.add(FEATURE, "`simweb restore`", timing, cell=f"{timing}, of {file.stat().st_size / 1e6:,.0f} MB")


def delete(live):
    known = live.known
    for work, person, url in [
        ("Delete the assessments", live.owner, f"assessments/{known['set_id']}/"),
        ("Delete the notes", live.owner, f"corpora/{known['corpus_id']}/"),
        ("Delete a release", live.researcher, f"releases/{known['spare_release_id']}/"),
    ]:
        with live.job(FEATURE, work):
            person.call("DELETE", url)


def restart(live):
    timing = Timing(by_cpu=False)
    for _ in range(2):
        live.site.stop()
        with timing.run():
            live.site.start()
    live.server = live.site.processes[0]
    timing.peak = live.server.memory_info().rss
    live.table.add(FEATURE, "`simweb serve`, restarted", timing, RESTART_SECONDS)
