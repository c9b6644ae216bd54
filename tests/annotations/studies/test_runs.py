import polars as pl
import pytest
from django.urls import reverse

from annotations.corpora import deletion
from annotations.jobs.models import Job
from annotations.studies import contexts, frames, tasks
from annotations.studies.forms import OptionsForm
from annotations.studies.models import Pair, Study
from annotations.studies.services import pairs, runs, studies
from scoring.errors import InputError, ModelUnavailableError
from scoring.similarity import SimilarityOptions, discover
from scoring.terminology import Concept, Edge, EdgeKind, ReleaseInfo, Terminology


@pytest.fixture
def start(researcher, release, corpus):
    def begin(**options):
        chosen = {"top": 40, "lexical": True} | options
        return studies.start_study(researcher, release, corpus, chosen, name="Kidney", population="kidney disease")

    return begin


def form_defaults(page):
    forms = (page.context["form"], page.context["options"])
    return {field.name: field.value() for form in forms for field in form if field.value() not in (None, False, "")}


def test_a_newcomer_needs_only_a_name_and_a_population(researcher, release, corpus, client_of, run_jobs):
    client, url = client_of(researcher), reverse("studies:start", args=[researcher.project_id])
    filled = {"overlap": 0, "bracket_sample": 0, "seed": 0, "method": "ours"} | form_defaults(client.get(url))
    filled |= {"name": "Kidney <b>", "population": "CKD", "lexical": "on", "top": 30}
    page = client.post(url, filled, format="multipart", follow=True)
    study = Study.objects.get()
    assert study.similarity_options == SimilarityOptions(lexical=True, top=30)
    assert "Find pairs for “Kidney &lt;b&gt;”" in page.content.decode()
    run_jobs()
    study.refresh_from_db()
    assert (study.state, study.pair_count) == ("open", 30)
    assert study.asked.startswith("Considering a patient with CKD, from")
    assert "From notes to pairs" in client.get(study.url("detail")).content.decode()


def test_the_form_gives_back_the_options_it_was_filled_with():
    like = SimilarityOptions(method="paper", groups=(), roots=("1",), note_threshold=0.5, weights={"is_a": 0.8})
    filled = OptionsForm({field.name: field.value() for field in OptionsForm(like=like)})
    assert filled.is_valid()
    assert SimilarityOptions.from_json(filled.options) == like


def test_a_study_holds_what_discovery_found(start, run_jobs, sample_terminology, researcher, client_of, api_url):
    study = start(bracket_sample=5)
    run_jobs()
    study.refresh_from_db()
    found = discover(sample_terminology, contexts.load(study), study.similarity_options)
    key = ["code_a", "code_b"]
    assert frames.scored_pairs(study).select(found.pairs.columns).sort(key).equals(found.pairs.sort(key))
    assert [bracket["sampled"] for bracket in study.brackets] == [5, 5, 5]
    assert client_of(researcher).get(api_url(study, "run")).data["funnel"][0]["notes"] == 200


def test_a_run_that_dies_shows_nothing_and_then_finishes_once(start, run_jobs, researcher, monkeypatch):
    study = start()
    with monkeypatch.context() as patch:
        patch.setattr(pairs, "publish", lambda *args, **kwargs: (_ for _ in ()).throw(OSError(28, "No space left")))
        run_jobs()
    study.refresh_from_db()
    assert (study.job.state, study.pairs.count(), Pair.objects.count()) == ("failed", 0, 40)
    runs.run_again(researcher, study)
    run_jobs()
    study.refresh_from_db()
    assert study.pair_count == Pair.objects.count() == 40


def test_without_the_model_one_click_runs_it_lexically(start, run_jobs, researcher, client_of, monkeypatch):
    def offline(terminology, counted, options, *more):
        if options.uses_model:
            raise ModelUnavailableError("The model cannot be had.")
        return discover(terminology, counted, options, *more)

    monkeypatch.setattr(tasks, "discover", offline)
    study, client = start(lexical=False), client_of(researcher)
    run_jobs()
    assert "Run without the language model" in client.get(study.url("detail")).content.decode()
    client.post(study.url("retry"), {"lexical": ""}, format="multipart")
    run_jobs()
    study.refresh_from_db()
    assert (study.state, study.model, study.options["lexical"]) == ("open", "", True)


def test_deleting_the_notes_keeps_the_study_but_no_context_words(
    start, run_jobs, researcher, owner, client_of, api_url, give_answers, sample_pairs
):
    study, client = start(), client_of(researcher)
    run_jobs()
    study.refresh_from_db()
    give_answers(study, "Ann", count=10)
    evidence = api_url(study, "pair-detail", frames.pairs(study).sort("note")["pair"][-1])
    assert client.get(evidence).data["context_words"]
    deletion.delete_corpus(owner, study.corpus)
    run_jobs()
    assert client.get(evidence).data["context_words"] == []
    assert client.get(api_url(study, "export"), {"table": "patients"}).status_code in (400, 409)
    runs.deliver(researcher, study, sample_pairs.head(20))
    run_jobs()
    study.refresh_from_db()
    assert frames.ratings(study).height == 10
    assert frames.pairs(study)["score"].count() == 40 < study.pair_count


@pytest.mark.parametrize(
    "slip",
    [{"sections_left_out": ["meds"]}, {"tags": ["disordr"]}, {"groups": ["DIZO"]}, {"note_types": ["Cardiolgy"]}],
)
def test_a_misspelt_filter_is_refused_before_any_work(start, slip):
    with pytest.raises(InputError, match="There is no"):
        start(**slip)
    assert not Study.objects.exists()


def test_a_note_type_may_be_typed_in_any_case(start, corpus):
    typed = corpus.notes().collect()["note_type"].max().swapcase()
    assert start(note_types=[typed]).similarity_options.note_types == (typed,)


def test_the_api_starts_a_study_only_on_this_projects_notes(researcher, outsider, release, corpus, client_of, join):
    body = {"name": "A", "population": "B", "release": release.pk, "corpus": corpus.pk, "options": {"top": 5}}

    def post(member, **changes):
        return client_of(member).post(reverse("api:study-list", args=[member.project_id]), body | changes)

    assert post(outsider).status_code == 400
    for changes in ({"corpus": None}, {"release": 10**30}, {"options": {"top": 0}}, {"options": {"roots": ["x"]}}):
        assert post(researcher, **changes).status_code == 400
    assert post(researcher).data["job"]["id"] == Job.objects.get().pk
    listed = client_of(join("ann", "physician")).get(reverse("api:study-list", args=[researcher.project_id]))
    assert [study["job"] for study in listed.data["results"]] == [None]


@pytest.fixture
def empty(researcher, release):
    return studies.start_study(researcher, release, None, {"lexical": True}, "list", name="Listed", population="CKD")


def test_a_list_needs_no_notes_and_each_pair_counts_once(empty, researcher, load, sample_pairs, tmp_path):
    listed = sample_pairs.head(6).select("code_a", "code_b")
    turned, same = listed.select(code_a="code_b", code_b="code_a"), listed[:1].with_columns(code_b="code_a")
    pl.concat([turned, listed[:2], same]).write_csv(tmp_path / "pairs.csv", separator=";")
    upload = load(researcher, "pairs", tmp_path / "pairs.csv", target=empty)
    empty.refresh_from_db()
    assert (upload.report["kept"], upload.left_out, empty.state) == (6, 3, "open")
    assert sorted(frames.pairs(empty)["score"]) == sorted(sample_pairs.head(6)["score"])
    assert not any(empty.folder.iterdir())


def test_imported_ratings_bring_their_pairs(empty, researcher, load, sample_pairs, tmp_path):
    rows = sample_pairs.head(4).select("code_a", "code_b")
    answers = {"rater_1": ["yes", "N", "maybe", "yes"], "rater_2": ["yes", "no", "no", None]}
    rows.hstack(pl.DataFrame(answers | {"ruling": [None, None, "no", None]})).write_csv(tmp_path / "r.csv")
    for _ in range(2):
        load(researcher, "ratings", tmp_path / "r.csv", target=empty, again=True)
    empty.refresh_from_db()
    judged = rows.join(frames.judged(empty), on=rows.columns, maintain_order="left")
    assert judged.select("verdict", "ruling").rows() == [("yes", None), ("no", None), ("no", "no"), (None, None)]
    assert (empty.ratings.count(), empty.rulings.count()) == (7, 1)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("{a},404,Cy,yes", "row 2: the pair"),
        ("{a},{a},Cy,yes", "itself"),
        ("{a},{b},Ann,no", "rated in this study: Ann"),
    ],
)
def test_a_bad_file_of_ratings_changes_nothing(rated_study, researcher, load, tmp_path, row, message):
    pair = rated_study.pairs.first()
    (tmp_path / "r.csv").write_text("code_a,code_b,rater,answer\n" + row.format(a=pair.code_a, b=pair.code_b))
    assert message in load(researcher, "ratings", tmp_path / "r.csv", target=rated_study).job.error
    assert rated_study.ratings.count() == 200


def test_the_protocol_freezes_at_the_first_rating(study, researcher, client_of, api_url, give_answers):
    client, url = client_of(researcher), api_url(study, "detail")
    assert client.patch(url, {"question": "Same?", "maybe": "no"}).data["asked"] == "Same?"
    give_answers(study, "Ann", count=1)
    for change in ({"question": "Other?"}, {"guidelines": "New"}, {"population": "x"}, {"rule": "majority"}):
        assert client.patch(url, change).status_code == 409
    client.post(study.url("settings"), {"name": "New", "raters_per_pair": 3, "overlap": 0}, format="multipart")
    study.refresh_from_db()
    assert (study.name, study.raters_per_pair, study.question, study.maybe) == ("New", 3, "Same?", "no")


def test_only_an_unrated_study_can_be_deleted(rated_study, make_study, researcher, physician, client_of, screen_of):
    unrated = make_study(5)
    screen_of(physician, unrated).next()
    assert client_of(physician).post(unrated.url("delete")).status_code == 403
    for study in (rated_study, unrated):
        client_of(researcher).post(study.url("delete"))
    assert list(Study.objects.all()) == [rated_study]


def test_a_umls_study_averages_its_paths_over_snomed_codes(researcher, make_release, client_of, run_jobs):
    links = [Edge("s0", "s1", "is a", EdgeKind.IS_A), Edge("s1", "s2", "is a", EdgeKind.IS_A)]
    snomed = make_release(Terminology.of([Concept(f"s{n}", f"s {n}") for n in range(3)], links, ReleaseInfo("rf2")))
    concepts = [Concept("C1", "one", xrefs=["SCTID:s0", "SCTID:s1"]), Concept("C2", "two", xrefs=["SCTID:s2"])]
    umls = make_release(Terminology.of(concepts, info=ReleaseInfo("rrf")))
    client, url = client_of(researcher), reverse("studies:start", args=[researcher.project_id])
    filled = {"overlap": 0, "bracket_sample": 0, "seed": 0, "method": "ours"} | form_defaults(client.get(url))
    filled |= {"name": "U", "population": "x", "source": "list", "lexical": "on"}
    client.post(url, filled | {"release": umls.pk, "snomed": snomed.pk}, format="multipart")
    study = runs.add_pairs(researcher, Study.objects.get(), [{"code_a": "C1", "code_b": "C2"}])
    run_jobs()
    pair = Pair.objects.get()
    assert pair.scores["ontological"] == pytest.approx((0.8 + 1) / 2)
    assert f"mean over paths in {snomed}" in client.get(study.url("pair", pair.pk)).text
    assert f"averaged over the concepts' codes in {snomed}" in figures_of(client, study)["methods"]


def figures_of(client, study):
    return client.get(reverse("api:figure-list", args=[study.project_id, study.pk])).json()


def test_the_methods_and_the_yields_follow_the_run(start, run_jobs, researcher, client_of):
    study = start(bracket_sample=30, top=10)
    run_jobs()
    study.refresh_from_db()
    figures, (every, distinct, *_, frequent) = figures_of(client_of(researcher), study), study.funnel
    assert distinct["notes"] < every["notes"]
    assert f"counted once, which left {distinct['notes']}." in figures["methods"]
    assert f"The {frequent['concepts']} concepts with 6 or more" in figures["methods"]
    assert [it["name"] for it in figures["accuracy"]["brackets"]] == ["main", *(it["name"] for it in study.brackets)]


def test_the_methods_tell_of_pairs_that_were_added(start, run_jobs, researcher, client_of, sample_pairs):
    study = start(top=10)
    run_jobs()
    study.refresh_from_db()
    new = sample_pairs.join(frames.scored_pairs(study), on=["code_a", "code_b"], how="anti")
    for added in (new[:4].with_columns(found_by=pl.lit("notes")), new[4:7].with_columns(pool=pl.lit("added"))):
        runs.deliver(researcher, study, added)
        run_jobs()
    methods = figures_of(client_of(researcher), study)["methods"]
    for words in ("the 10 with the best scores", "(n = 4) were added from a list", "concept groups (n = 3)"):
        assert words in methods
