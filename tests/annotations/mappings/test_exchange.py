import pytest

from annotations.mappings import steps, visibility
from annotations.mappings.models import Decision
from scoring.io.maps import EXPORTS


@pytest.fixture
def decided(bench):
    bench.do("B0200", "approve", {"code": "b230", "relation": "exact", "note": '=1+1, "quoted" <b>'}, "e125")
    bench.do("B0100", "no_map", reason="hc", note="A condition")
    bench.do("B0600", "reject", "b230")
    bench.bulk("approve", q="C0")
    return bench


@pytest.fixture
def bring(load, curator, tmp_path):
    """Read a map file into a map, and return the address of that file."""

    def read(bench, name, content):
        (tmp_path / name).write_bytes(content)
        upload = load(curator, "map", tmp_path / name, target=bench.map)
        assert upload.result, upload.job.error
        return f"files/{upload.result.pk}/"

    return read


def apply(bench, file, **choices):
    return bench.post(f"{file}apply/", **{"revision": bench.get()["revision"], **choices})


def test_a_round_trip_changes_nothing_in_any_format(decided, bring, make_map, bench_of, curator):
    approved = {link for link in visibility.shared_links(decided.map) if link.status == "approved"}
    copy = bench_of(curator, make_map())
    for key, export in EXPORTS.items():
        content = decided.client.get(f"{decided.url}export/", {"format": key}).getvalue()
        file = bring(decided, f"map{export.suffix}", content)
        assert {row["outcome"] for row in decided.get(f"{file}difference/")["results"]} == {"same"}, key
        assert apply(decided, file, overwrite=True).json() == {"step": None}
        if export.holds == "approved":
            step = apply(copy, bring(copy, f"map{export.suffix}", content)).json()["step"]
            assert set(visibility.shared_links(copy.map)) == approved, key
            assert copy.undo(step).status_code == 200


def test_an_import_shows_the_difference_and_keeps_every_decision(decided, bring):
    count = Decision.objects.count()
    file = bring(decided, "links.csv", b"source_code,target_code\nB0200,b210\nB1000,b210\n")
    outcomes = {row["code"]: row["outcome"] for row in decided.get(f"{file}difference/")["results"]}
    assert (outcomes, Decision.objects.count()) == ({"B0200": "different", "B1000": "new"}, count)
    assert "Differs" in decided.client.get(decided.map.imports.get().get_absolute_url()).text
    apply(decided, file)
    assert [decided.targets(code) for code in ("B0200", "B1000", "B0100")] == [["b230", "e125"], ["b210"], [None]]
    assert decided.codes(show="no_perspective") == ["B1000"]
    assert apply(decided, file, overwrite=True, revision=0).status_code == 409
    step = apply(decided, file, overwrite=True).json()["step"]
    assert decided.targets("B0200") == ["b210"]
    decided.undo(step)
    assert decided.targets("B0200") == ["b230", "e125"]


def test_an_import_is_no_way_round_review(make_map, bench_of, curator, bring):
    bench = bench_of(curator, make_map(review="second"))
    apply(bench, bring(bench, "links.csv", b"source_code,target_code\nB0200,b230\n"))
    assert (bench.item("B0200")["state"], bench.exported()) == ("proposed", [])
    assert bench.send("B0200", "confirm").status_code == 400


@pytest.mark.parametrize("review", ["none", "second"])
def test_a_large_file_goes_in_a_step_at_a_time(make_map, bench_of, curator, bring, monkeypatch, review):
    monkeypatch.setattr(steps, "MAX_ITEMS", 2)
    bench = bench_of(curator, make_map(review=review))
    file = bring(bench, "links.csv", b"source_code,target_code\nB0100,b230\nB0200,b230\nB1000,b210\n")
    page = bench.map.imports.get().get_absolute_url()
    rest = bench.client.post(page, {"revision": 0}, format="multipart", follow=True)
    assert rest.context["counts"] == {"new": 1, "different": 0, "same": 2}
    assert apply(bench, file, overwrite=True).json()["step"]["item_count"] == 1
    assert apply(bench, file, overwrite=True).json() == {"step": None}


def test_a_published_version_never_changes(bench):
    assert bench.post("versions/").status_code == 400
    bench.do("B0200", "approve", "b230")
    assert bench.post("versions/", note="First").json()["number"] == 1
    assert bench.post("versions/").status_code == 409
    frozen = bench.get("versions/1/export/")
    bench.do("B0200", "approve", "e125")
    bench.client.patch(bench.url, {"title": "Renamed"})
    assert bench.post("versions/").json()["number"] == 2
    assert bench.get("versions/1/export/") == frozen != bench.get("versions/2/export/")
