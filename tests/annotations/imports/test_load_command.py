import pytest
from django.core.management import call_command

from annotations.imports.management.commands import load
from annotations.terminologies.models import Release
from scoring.errors import InputError


@pytest.fixture
def command(run_jobs, monkeypatch, capsys):
    """The jobs run while the command waits."""
    monkeypatch.setattr(load, "sleep", lambda seconds: run_jobs())

    def run(*arguments):
        call_command("load", "terminology", *map(str, arguments))
        return capsys.readouterr()

    return run


def test_it_reads_in_place_waits_and_reports(researcher, codes, command, uploaded_files):
    out, err = command(codes, "--project", "kidney PROJECT", "--name", "Symptoms", "--wait")
    assert "Imported: Symptoms\nRows read: 3; kept: 2; rejected: 1." in out
    assert "Rejected row 4 of symptoms.csv" in out
    assert "No worker is running" in err
    assert codes.exists()
    assert not uploaded_files()
    assert "Not queued" in command(codes, "--project", researcher.project_id).out
    assert Release.objects.count() == 1


def test_it_takes_columns_and_options(researcher, tmp_path, command):
    (tmp_path / "a.txt").write_text("Nr|Wort\n1|Übelkeit\n", encoding="cp1252")
    corrections = ["--column", "code=Nr", "--column", "label=Wort", "--option", "encoding=cp1252"]
    command(tmp_path / "a.txt", "--project", researcher.project_id, "--wait", *corrections)
    assert Release.objects.get().concepts.get().label == "Übelkeit"


def test_it_says_what_is_missing(researcher, curator, physician, codes, tmp_path, command):
    (tmp_path / "none.csv").write_text("code,label\n,Fever\n")
    project = ["--project", researcher.project_id]
    for arguments, message in [
        ([codes, "--project", "Liver"], "The projects are: .*Kidney project"),
        ([codes, *project], "--user.*researcher, curator"),
        ([codes, *project, "--user", "physician"], "--user"),
        ([tmp_path / "gone.zip", *project, "--user", "curator"], "no file or folder"),
        ([tmp_path / "none.csv", *project, "--user", "curator", "--wait"], "has no concepts"),
    ]:
        with pytest.raises(InputError, match=message):
            command(*arguments)
