import io

import openpyxl
import polars as pl
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotations.site import samples
from annotations.studies import exports, frames
from annotations.studies.services import groups, rating, studies
from annotations.studies.summaries import by_project
from scoring.similarity import SimilarityOptions, score_pairs

MARKUP = "<script>alert(1)</script>"


def downloaded(response):
    assert response.status_code == 200, response.data
    return b"".join(response.streaming_content)


@pytest.fixture
def codes(sample_pairs):
    return sorted(set(sample_pairs["code_a"]))[:4]


@pytest.fixture
def chain(make_study, sample_terminology, give_answers, codes):
    """A–B is accepted, B–C is accepted thanks to a maybe, C–D is disputed, and A–C is not in the study."""
    listed = pl.DataFrame({"code_a": codes[:3], "code_b": codes[1:]})
    study = make_study(score_pairs(listed, sample_terminology, None, SimilarityOptions(lexical=True)))
    pairs = study.pairs.order_by("code_a")
    give_answers(study, "Ann", dict(zip(pairs, ["yes", "maybe", "yes"], strict=True)))
    give_answers(study, "Bo", dict(zip(pairs, ["yes", "yes", "no"], strict=True)))
    return study


def test_a_ruling_settles_a_dispute_and_leaves_the_ratings(chain, curator, researcher, client_of, api_url):
    client, before = client_of(curator), frames.ratings(chain)
    [dispute] = client.get(api_url(chain, "dispute-list")).data["results"]
    assert [it["answer"] for it in dispute["ratings"]] == ["yes", "no"]
    assert "scores" not in dispute
    url = api_url(chain, "dispute-detail", dispute["id"])
    assert client_of(researcher).put(url, {"answer": "yes"}).status_code == 403
    client.post(chain.url("rule", dispute["id"]), {"answer": "yes", "comment": "Same"}, format="multipart")
    assert client.get(api_url(chain, "dispute-list"), {"ruled": False}).data["count"] == 0
    chain.refresh_from_db()
    assert frames.ratings(chain).equals(before)
    client.put(url, {"answer": None})
    assert client.get(api_url(chain, "dispute-list"), {"ruled": False}).data["count"] == 1
    assert chain.rulings.count() == 2


def test_a_group_grows_once_its_missing_pair_is_accepted(
    chain, codes, researcher, physician, client_of, api_url, run_jobs, give_answers
):
    client, url = client_of(researcher), api_url(chain, "group-list")
    [group] = client.get(url).data["results"]
    assert (sorted(group["codes"]), group["rests_on_maybe"]) == (codes[:2], False)
    assert rating.take_pairs(physician, chain).upcoming == []
    assert client.post(api_url(chain, "missing-list")).status_code == 202
    run_jobs()
    chain.refresh_from_db()
    added = chain.pairs.get(pool="added")
    assert (added.code_a, added.code_b) == (codes[0], codes[2])
    assert len(rating.take_pairs(physician, chain).upcoming) == 1
    for name in ("Ann", "Bo"):
        give_answers(chain, name, {added: "yes"})
    [group] = client.get(url).data["results"]
    assert (sorted(group["codes"]), group["rests_on_maybe"]) == (codes[:3], True)


def test_chaining_is_a_choice_and_shows_what_it_assumes(chain, researcher):
    [group] = groups.grouping(studies.change_study(researcher, chain, chain_groups=True)).groups
    assert (len(group.codes), group.unrated) == (3, 1)


def test_an_edited_group_stands_until_it_is_reset(chain, codes, researcher, client_of, api_url):
    client, url = client_of(researcher), api_url(chain, "group-list")
    form = {"name": "Mine", "codes": codes[:2], "add": codes[3], "merged": "on"}
    client.post(f"{chain.url('group')}?code={codes[0]}", form, format="multipart")
    [group] = client.get(url).data["results"]
    assert (group["name"], len(group["codes"]), group["unrated"]) == ("Mine", 3, 2)
    for bad in ({"name": "Mine", "codes": [codes[2]]}, {"name": "X", "codes": codes}, {"name": "X", "codes": ["?"]}):
        assert client.post(url, bad).status_code == 400
    client.put(api_url(chain, "group-detail", group["id"]), {"name": "Mine", "codes": codes[:2], "merged": False})
    assert downloaded(client.get(api_url(chain, "export"), {"table": "groups"})).count(b"\n") == 1
    client.delete(api_url(chain, "group-detail", group["id"]))
    assert [it["id"] for it in client.get(url).data["results"]] == [None]


def test_the_table_sorts_and_filters_by_any_measure(rated_study, researcher, client_of, api_url):
    client, query = client_of(researcher), {"measure": "lin", "least": 0.5, "sort": "-wup", "page_size": 200}
    expected = [pair.scores for pair in rated_study.pairs if (pair.scores["lin"] or 0) >= 0.5]
    found = client.get(api_url(rated_study, "pair-list"), query).data["results"]
    assert [row["scores"]["wup"] for row in found] == sorted((it["wup"] for it in expected), reverse=True)
    page = client.get(rated_study.url("pairs"), query)
    assert page.context["listing"].rows.height == len(expected) > 0
    assert client.get(api_url(rated_study, "pair-list"), {"outcome": "waiting"}).data["count"] == 20
    assert client.get(rated_study.url("pairs"), {"ids": f"{found[0]['id']}"}).context["listing"].rows.height == 1
    for bad in ({"measure": "note"}, {"least": "nan"}, {"ids": "1,x"}):
        assert client.get(rated_study.url("pairs"), bad).status_code == 400


@pytest.mark.parametrize("table", ["ratings", "wide"])
def test_exported_ratings_import_unchanged(rated_study, researcher, client_of, api_url, load, tmp_path, table):
    file = tmp_path / "ratings.csv"
    file.write_bytes(downloaded(client_of(researcher).get(api_url(rated_study, "export"), {"table": table})))
    copy = studies.start_study(
        researcher, rated_study.release, None, {"lexical": True}, "list", name="B", population="B"
    )
    load(researcher, "ratings", file, target=copy)
    copy.refresh_from_db()
    assert exports.Tables(copy).consensus().equals(exports.Tables(rated_study).consensus())


def test_simulated_raters_are_marked_everywhere(study, join, researcher, client_of, api_url, give_answers):
    robot, client = join("robot", "physician"), client_of(researcher)
    robot.user.is_simulated = True
    assert "are simulated" not in client.get(study.url("pairs")).content.decode()
    give_answers(study, robot, count=3)
    assert "are simulated" in client.get(study.url("pairs")).content.decode()
    for table in ("ratings", "wide", "consensus", "groups"):
        response = client.get(api_url(study, "export"), {"table": table})
        assert "simulated" in response["Content-Disposition"]
        assert b"simulated" in downloaded(response)


def test_users_text_stays_text(make_study, join, client_of, api_url, screen_of):
    study = make_study(1, name=MARKUP, guidelines=MARKUP, population=MARKUP)
    reader, pair = join("reader", "researcher", "curator"), study.pairs.get()
    for name, answer, comment in (("ann", "yes", MARKUP), ("bo", "no", "=1+1")):
        screen = screen_of(join(name, "physician"), study)
        screen.answer(screen.first(), answer, comment=comment)
        assert not any(MARKUP in screen.client.get(study.url(page)).content.decode() for page in ("rate", "answers"))
    groups.save_group(reader, study, MARKUP, [pair.code_a, pair.code_b])
    client, pages = client_of(reader), ("detail", "settings", "pairs", "disputes", "groups", "exports")
    for url in (*map(study.url, pages), study.url("pair", pair.pk), study.url("rule", pair.pk)):
        page = client.get(url).content.decode()
        assert "&lt;script&gt;" in page
        assert MARKUP not in page
    assert b"'=1+1" in downloaded(client.get(api_url(study, "export"), {"table": "ratings"}))
    sheet = openpyxl.load_workbook(io.BytesIO(downloaded(client.get(api_url(study, "export")))))["Ratings"]
    assert {(cell.value, cell.data_type) for cell in sheet["G"][1:]} == {(MARKUP, "s"), ("=1+1", "s")}
    assert sheet["A2"].value == pair.code_a


def test_counts_leave_out_denials_and_relatives_and_keep_everyone(
    make_corpus, find, make_study, release, researcher, client_of, api_url
):
    texts = ["She has nausea.", "Vomiting and nausea.", "Vomiting today.", "Denies nausea.", "Her mother had vomiting."]
    corpus = make_corpus(texts)
    study, client = make_study(3, corpus=corpus, mention_run=find(corpus, release)), client_of(researcher)
    groups.save_group(researcher, study, "Sick", [samples.code_of("Nausea"), samples.code_of("Vomiting")])

    def table(name):
        return pl.read_csv(downloaded(client.get(api_url(study, "export"), {"table": name})))

    assert table("patients").rows() == [("p1", 1), ("p2", 2), ("p3", 1), ("p4", 0), ("p5", 0)]
    assert table("notes").columns == ["note_id", "Sick"]
    assert table("coverage").select("best_alone", "merged", "gain").row(0) == (2, 3, 1)
    assert "+1" in client.get(study.url("coverage")).content.decode()


def test_queries_do_not_grow_with_the_rows(make_study, join, researcher, client_of, give_answers):
    ann, bo, counts = join("ann", "physician"), join("bo", "physician"), []
    for size in (40, 200):
        study = make_study(size)
        for seed, member in enumerate([ann, bo]):
            give_answers(study, member, seed=seed)
        visits = [(researcher, study.url(page)) for page in ("detail", "pairs", "disputes", "groups")]
        visits += [(ann, study.url("answers")), (ann, reverse("studies:index", args=[study.project_id]))]
        clients = [(client_of(member), url) for member, url in visits]
        assert all(client.get(url).status_code == 200 for client, url in clients)
        with CaptureQueriesContext(connection) as queries:
            for client, url in clients:
                client.get(url)
        counts.append(
            sum("django_session" not in query["sql"] and "SAVEPOINT" not in query["sql"] for query in queries)
        )
    assert counts[0] == counts[1] > 0


def test_an_unrated_study_has_every_page_and_export(study, researcher, client_of, api_url):
    client = client_of(researcher)
    for page in ("pairs", "disputes", "groups", "group", "exports", "settings"):
        assert client.get(study.url(page)).status_code == 200
    for table in (*exports.available(study), "workbook"):
        assert downloaded(client.get(api_url(study, "export"), {"table": table}))
    like = client.get(reverse("studies:start", args=[study.project_id]), {"like": study.pk})
    assert "The same pairs as" in like.content.decode()


def test_the_home_page_offers_rating_only_while_pairs_need_it(make_study, physician, give_answers):
    study = make_study(4)
    give_answers(study, "Ann")
    assert [(it.action, it.done, it.total) for it in by_project([physician])[physician.project_id]] == [
        ("Rate pairs", 0, 4)
    ]
    give_answers(study, "Bo")
    assert [it.action for it in by_project([physician])[physician.project_id]] == [""]
