import polars as pl
import pytest
from django.apps import apps

from annotations.projects.models import AuditEvent
from scoring.terminology import Concept, Terminology

RESIDENT = "Quillfeather-77"


@pytest.fixture
def assessed(published_map, researcher, load, tmp_path):
    file = tmp_path / "ward.csv"
    file.write_text(f"resident,B0200,B1000\n{RESIDENT},2,1\n=Second<b>,0,1\nThird,-,1\n,1,1\n")
    return load(researcher, "assessments", file, target=published_map).result


def address(assessments):
    return f"/api/projects/{assessments.map.project_id}/assessments/{assessments.pk}/"


def test_a_profile_is_traced_to_answers_and_each_look_is_audited(assessed, researcher, client_of):
    client, url = client_of(researcher), address(assessed)
    rows = {row["resident"]: row for row in client.get(f"{url}residents/").json()["results"]}
    assert [(rows[name]["categories"], rows[name]["unknown"]) for name in (RESIDENT, "=Second<b>", "Third")] == [
        (1, 0),
        (0, 0),
        (0, 1),
    ]
    number = rows[RESIDENT]["number"]
    [problem] = client.get(f"{url}residents/{number}/").json()["problems"]
    assert (problem["category"], problem["qualifier"], problem["answers"][0]["item"]) == ("b230", 2, "B0200")
    assert [row["item"] for row in client.get(f"{url}unused/").json()["results"]] == ["B1000"]
    for path in ("export/", f"residents/{number}/export/"):
        assert pl.read_csv(client.get(url + path).getvalue())["resident"].to_list() == [RESIDENT]
    assert client.get(f"{url}export/?format=xlsx").getvalue().startswith(b"PK")
    assert client.get(f"{url}residents/4/").status_code == 404
    page = assessed.get_absolute_url()
    assert "=Second&lt;b&gt;" in client.get(page).text
    assert "Moderate" in client.get(f"{page}{number}/").text
    assert "no approved link" in client.get(f"{page}unused/").text
    assert {"listed profiles", "opened profile", "exported"} <= set(AuditEvent.objects.values_list("action", flat=True))


def test_a_scale_is_classified_once_and_an_item_overrides_it(assessed, curator, researcher, bench_of, run_jobs):
    bench, reader = bench_of(curator, assessed.map), bench_of(researcher, assessed.map).client
    scale = next(each for each in bench.get("scales/")["results"] if "B0200" in each["scale"]["items"])

    def problems():
        assert reader.post(f"{address(assessed)}build/").status_code == 202
        run_jobs()
        return [
            row["resident"] for row in reader.get(f"{address(assessed)}residents/").json()["results"] if row["problem"]
        ]

    page = f"{assessed.map.url('scales')}{scale['scale']['key']}/"
    assert bench.client.post(page, {"version": 0, "answer-0": "problem"}, format="multipart").status_code == 302
    assert "classified differently" in reader.get(assessed.get_absolute_url()).text
    assert problems() == [RESIDENT]
    assert bench.post("scales/", item="B0200", rules=[], version=0).status_code == 409
    assert bench.post("scales/", item="B0200", rules=[], version=scale["versions"]["B0200"]).status_code == 201
    assert problems() == ["=Second<b>"]
    assert len(list((assessed.folder / "profiles").iterdir())) == 1
    skipped = [{"answer": "-", "finding": "problem"}]
    assert bench.post("scales/", scale=scale["scale"]["key"], rules=skipped, version=0).status_code == 400


def test_only_researchers_see_profiles_and_only_owners_delete(
    assessed, client_of, curator, researcher, owner, outsider
):
    url, page = address(assessed), assessed.get_absolute_url()
    private = [url + path for path in ("residents/", "residents/1/", "residents/1/export/", "unused/", "export/")]
    for member, status in ((curator, 403), (owner, 403), (outsider, 404)):
        client = client_of(member)
        assert {client.get(each).status_code for each in [*private, page, f"{page}1/"]} == {status}
    assert [client_of(each).delete(url).status_code for each in (curator, researcher, outsider)] == [403, 403, 404]


def test_deleting_a_set_leaves_nothing_of_its_residents(
    assessed, client_of, researcher, owner, settings, run_jobs, django_capture_on_commit_callbacks
):
    url = address(assessed)
    client_of(researcher).get(f"{url}residents/2/")
    client_of(researcher).post(f"{url}build/")
    assert "Delete" in client_of(owner).get(f"/projects/{owner.project_id}/maps/").text
    with django_capture_on_commit_callbacks(execute=True):
        assert client_of(owner).delete(url).status_code == 204
    run_jobs()
    assert {file.relative_to(settings.DATA_DIR).parts[0] for file in settings.DATA_DIR.rglob("*.*")} == {"releases"}
    assert not any(RESIDENT in str(list(model._base_manager.values())) for model in apps.get_models())


def test_a_number_is_classified_by_ranges(make_map, make_release, bench_of, curator):
    ends = [{"code": "00", "text": "Minimum value"}, {"code": "15", "text": "Maximum value"}]
    bench = bench_of(curator, make_map(make_release(Terminology.of([Concept("q1", "Memory score", answers=ends)]))))
    scale = next(each["scale"] for each in bench.get("scales/")["results"] if each["scale"]["bounds"])
    low, high = (f"{end:g}" for end in scale["bounds"])
    page = f"{bench.map.url('scales')}{scale['key']}/"
    whole = {"version": 0, "from-0": low, "to-0": high, "range-0": "problem-2"}
    assert "its meaning" in bench.client.post(page, whole | {"range-0": ""}, format="multipart").text
    overlap = {"from-1": high, "range-1": "no_problem"}
    assert "overlap" in bench.client.post(page, whole | overlap, format="multipart").text
    assert bench.client.post(page, whole, format="multipart").status_code == 302
    assert bench.client.get(page).context["form"].initial["to-0"] == high
