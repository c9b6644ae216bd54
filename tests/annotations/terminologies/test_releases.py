import networkx as nx
import pytest
from django.db.models import PROTECT
from django.urls import reverse

from annotations.imports.models import Import
from annotations.terminologies import services, storage
from annotations.terminologies.models import Concept, Release
from scoring.errors import InputError
from scoring.terminology import Concept as Entry
from scoring.terminology import Terminology


@pytest.fixture
def loaded(researcher, load, tmp_path):
    (tmp_path / "a.csv").write_text("code,label\nA,Fever\n,Cough\n")
    return lambda: load(researcher, "terminology", tmp_path / "a.csv")


@pytest.mark.parametrize("sample", ["sample_terminology", "sample_mds", "sample_icf"])
def test_rows_say_what_the_files_say(request, make_release, sample):
    terminology = request.getfixturevalue(sample)
    release = make_release(terminology)
    graph = nx.MultiDiGraph()
    graph.add_nodes_from(terminology.codes)
    graph.add_edges_from((a, b, {"type": type_, "kind": kind}) for a, b, type_, kind in terminology.edges.rows())
    concepts = list(release.concepts.order_by("pk"))
    assert [concept.code for concept in concepts] == terminology.codes
    for concept in concepts:
        entry = vars(terminology[concept.code])
        assert {name: getattr(concept, name) for name in entry}.items() <= entry.items()
        outward = [*concept.parents, *concept.attributes, *concept.history]
        expected = [(b, terminology[b].label) for _, b in graph.out_edges(concept.code)]
        assert sorted((other["code"], other["label"]) for other in outward) == sorted(expected)
        children = [a for a, _, kind in graph.in_edges(concept.code, data="kind") if kind == "is_a"]
        assert sorted(concept.children) == sorted(children)
    assert release.concept_count + release.retired_count == len(terminology)
    assert release.terminology().concepts.equals(terminology.concepts)
    assert Release.objects.get(pk=release.pk).terminology() is release.terminology()


def test_text_that_looks_like_json_is_kept(make_release):
    names = ['x,"synonyms":[]', '","wording":"', "back\\slash\\", "null"]
    release = make_release(Terminology.of([Entry("A", "Fever", synonyms=names)]))
    assert release.concepts.get().synonyms == names


def test_a_column_of_prose_is_refused_as_codes(make_release):
    with pytest.raises(InputError, match="column of codes"):
        make_release(Terminology.of([Entry("x" * 501, "Fever")]))


def test_a_release_is_hidden_until_it_is_published(researcher, client_of, private_data_dir):
    release = storage.store(Terminology.of([Entry("A", "Fever")]), "Half loaded")
    client, project = client_of(researcher), researcher.project_id
    assert "Half loaded" not in client.get(reverse("terminologies:index", args=[project])).text
    for name in ("terminologies:release", "api:release-detail", "api:release-search", "api:concept-list"):
        assert client.get(reverse(name, args=[project, release.pk])).status_code == 404


def test_deleting_removes_everything_and_frees_the_file(
    researcher, client_of, loaded, run_jobs, django_capture_on_commit_callbacks
):
    upload = loaded()
    release = upload.result
    with django_capture_on_commit_callbacks(execute=True):
        client_of(researcher).post(reverse("terminologies:delete", args=[researcher.project_id, release.pk]))
    assert not Release.objects.published().exists()
    assert not upload.rejected_file.exists()
    again = loaded().result
    assert list(Release.objects.all()) == [again]
    assert Concept.objects.get().release == again
    assert not release.folder.exists()
    assert "since been deleted" in client_of(researcher).get(Import.objects.last().get_absolute_url()).text


def test_only_the_loading_project_deletes(researcher, physician, outsider, client_of, loaded):
    release = loaded().result

    def delete(member, project_id):
        return client_of(member).delete(reverse("api:release-detail", args=[project_id, release.pk])).status_code

    assert delete(physician, physician.project_id) == delete(outsider, outsider.project_id) == 403
    assert delete(outsider, researcher.project_id) == 404
    assert delete(researcher, researcher.project_id) == 204


def test_a_release_in_use_stays(researcher, loaded, monkeypatch):
    release = loaded().result
    # Any row that protects a release counts. Its own concepts stand in for a higher app's study.
    monkeypatch.setattr(Concept._meta.get_field("release").remote_field, "on_delete", PROTECT)
    with pytest.raises(InputError, match="cannot be deleted"):
        services.delete_release(researcher, release)
    assert Release.objects.published().exists()
