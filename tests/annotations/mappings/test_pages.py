import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from sklearn.metrics import roc_auc_score

from annotations.mappings import suggestions
from annotations.mappings.models import Map, MapImport, Upgrade
from annotations.mappings.summaries import by_project
from scoring.errors import InputError, ModelUnavailableError

PAGES = ("workbench", "dashboard", "exports", "upgrades", "scales", "settings")


@pytest.fixture
def start(client_of, researcher, mds_release, icf_release):
    def post(**choices):
        usual = {"review": "none", "method": "ours", "top": 5, "mmr_lambda": 0.9}
        form = {"source": mds_release.pk, "target": icf_release.pk, **usual, **choices}
        return client_of(researcher).post(f"/projects/{researcher.project_id}/maps/new/", form, format="multipart")

    return post


def test_without_the_model_one_click_suggests_from_words(start, client_of, researcher, run_jobs, monkeypatch):
    def unavailable():
        raise ModelUnavailableError("The model cannot be had.")

    monkeypatch.setattr(suggestions, "load_encoder", unavailable)
    client, address = client_of(researcher), start().url
    run_jobs()
    assert "Suggest from words only" in client.get(address).text
    client.post(f"{address}suggest/", {"using": "words"}, format="multipart")
    run_jobs()
    map = Map.objects.get()
    assert client.get(address).url == map.url("dashboard")
    assert {len(item.suggestions.rows) for item in map.items.select_related("suggestions")} == {5}
    client.post(map.url("remove"))
    assert not Map.objects.exists()


def test_the_start_form_says_what_is_wrong(start, mds_release):
    assert "two different releases" in start(target=mds_release.pk).text
    assert "has no concept" in start(root="nonsense").text
    assert not Map.objects.exists()


def test_the_papers_method_reads_an_uploaded_word2vec_file(start, client_of, load, researcher, run_jobs, tmp_path):
    (tmp_path / "words.txt").write_text("2 2\nhearing 1 0\nseeing 0 1\n")
    (tmp_path / "wrong.txt").write_text("no vectors")
    assert "not a word2vec file" in load(researcher, "word-vectors", tmp_path / "wrong.txt").job.error
    start(method="paper", word_vectors=load(researcher, "word-vectors", tmp_path / "words.txt").result.pk)
    run_jobs()
    assert Map.objects.get().items.get(code="B0200").suggestions.rows[0]["code"] == "b230"
    vectors = Map.objects.get().word_vectors
    address = f"/api/projects/{researcher.project_id}/word-vectors/{vectors.pk}/"
    assert client_of(researcher).delete(address).status_code == 409
    client_of(researcher).post(Map.objects.get().url("remove"))
    assert client_of(researcher).delete(address).status_code == 204


def test_roles(icf_map, bench_of, curator, researcher, physician, outsider):
    def statuses(member):
        bench = bench_of(member, icf_map)
        pages = [bench.client.get(icf_map.url(page)).status_code for page in PAGES]
        step = bench.post("steps/", edits=[{"item": "B0200", "action": "flag", "version": 0}])
        return [*pages, bench.client.get(f"{bench.url}export/").status_code, step.status_code]

    assert statuses(researcher) == [403, *[200] * 6, 403]
    assert (set(statuses(physician)), set(statuses(outsider)), set(statuses(curator))) == ({403}, {404}, {200})
    elsewhere = f"/api/projects/{outsider.project_id}/maps/{icf_map.pk}/items/"
    assert bench_of(outsider, icf_map).client.get(elsewhere).status_code == 404


def test_the_dashboard_measures_what_was_offered_before_the_decision(bench, run_jobs):
    codes = bench.codes()[:14]
    offers = {code: bench.item(code)["suggestions"] for code in codes}
    picks = {code: offers[code][0 if number < 9 else 1]["code"] for number, code in enumerate(codes[:12])}
    for code in codes[9:12]:
        bench.do(code, "reject", offers[code][0]["code"])
    for code in codes[:9]:
        bench.do(code, "approve", picks[code])
    for code in codes[12:]:
        bench.do(code, "no_map", reason="nc")
    run_jobs()
    for code in codes[9:12]:
        bench.do(code, "approve", picks[code])
    bench.bulk("approve")

    figures = bench.get("dashboard/")
    accuracy = figures["accuracy"]
    assert (accuracy["relevant"]["value"], accuracy["items_with_one"]["value"]) == (12 / 70, 12 / 14)
    assert [each["value"] for each in accuracy["by_rank"]] == [0.75, 0.25, 0, 0, 0]
    judged = [(row["code"] == picks.get(code), row["confidence"]) for code in codes for row in offers[code]]
    assert accuracy["auc"]["value"] == pytest.approx(roc_auc_score(*zip(*judged, strict=True)))
    assert sum(row["mapped"] for row in figures["sections"]) == 12 + figures["in_bulk"]
    assert sum(chapter["items"] for chapter in figures["reach"]) == figures["counts"]["mapped"]


def test_queries_do_not_grow_with_decisions_and_markup_stays_text(bench, icf_map):
    bench.client.patch(bench.url, {"title": "<script>{{ 7 }}</script>"})
    addresses = [*map(icf_map.url, PAGES), *(bench.url + path for path in ("items/", "decisions/", "export/"))]

    def queries():
        counts = []
        for address in addresses:
            with CaptureQueriesContext(connection) as captured:
                response = bench.client.get(address)
            assert b"<script>{{" not in response.getvalue() or address.endswith("export/")
            counts.append(len(captured))
        return counts

    bench.do("B0200", "approve", "b230")
    few = queries()
    bench.bulk("approve")
    assert queries() == few


def test_settings_assignment_and_publishing_work_from_their_pages(bench, icf_map, curator, run_jobs):
    def post(page, **form):
        return bench.client.post(icf_map.url(page), form, format="multipart")

    residual = next(concept.code for concept in icf_map.target.concepts.all() if concept.residual)
    assert post("settings", title="Ward map", review="none", residuals="on").status_code == 302
    run_jobs()
    bench.do("B0200", "approve", residual)
    assert post("assign", section=bench.item("B0200")["section"], curator=curator.user_id).status_code == 204
    assert "B0200" in bench.codes(show="assigned")
    assert post("exports", note="First").status_code == 302
    assert "Nothing has changed" in post("exports").text
    assert "Ward map" in bench.get("versions/1/export/")
    assert post("remove").status_code == 409


def test_a_map_learns_from_another(bench, icf_map, make_map, release):
    bench.do("B0200", "approve", "d450")
    assert make_map(learn_from=[icf_map]).items.get(code="B0200").suggestions.rows[0]["code"] == "d450"
    with pytest.raises(InputError, match="other terminologies"):
        make_map(target=release, learn_from=[icf_map])


def test_sections_sets_files_and_upgrades_can_be_searched(assessment_set, client_of, join):
    client, map = client_of(join("both", "curator", "researcher")), assessment_set.map
    MapImport.objects.create(map=map, title="ward.csv", source=map.source, target=map.target, links=[])
    Upgrade.objects.create(map=map, side="source", old=map.source, new=map.target)
    pages = {
        map.url("dashboard"): "hearing",
        map.url("files"): "ward",
        map.url("upgrades"): map.target.title,
        reverse("mappings:sets", args=[map.project_id]): assessment_set.title,
    }
    for url, word in pages.items():
        assert "1–1 of 1" in client.get(url, {"q": word}).text, url
        assert "Nothing matches" in client.get(url, {"q": "xylophone"}).text, url


def test_maps_get_names_of_their_own_and_each_its_own_counts(make_map, curator, bench_of):
    plain, blind = make_map(), make_map(review="blind")
    for map in (plain, blind):
        bench_of(curator, map).do("B0200", "approve", "b230")
    summaries = by_project([curator])[curator.project_id]
    assert [(each.title, each.done) for each in summaries] == [(f"{plain} (2)", 0), (plain.title, 1)]
