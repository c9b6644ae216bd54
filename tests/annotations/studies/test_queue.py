import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.db.models import Count, F, Q

from annotations.projects.errors import ConflictError
from annotations.studies import frames, history, raters, summaries
from annotations.studies.models import Assignment, Rating
from annotations.studies.services import rating, studies


def work(member, study, count=None, answer="yes"):
    """Answer `count` pairs, or all, and return their assignments' ids."""
    queue, done = rating.take_pairs(member, study), []
    while queue.upcoming and len(done) != count:
        done.append(queue.upcoming[0])
        queue = rating.rate(member, study, done[-1], answer)
    return done


def held(member):
    return list(Assignment.objects.filter(rater__user=member.user).values_list("pair__number", flat=True))


def assert_books_balance(study):
    counted = study.pairs.annotate(taken=Count("assignments", filter=~Q(assignments__answer="skip")))
    assert not counted.exclude(taken=F("claims")).exists()
    assert not counted.filter(number__gte=study.overlap, taken__gt=study.raters_per_pair).exists()
    for rater in study.raters.all():
        assert rater.done == rater.assignments.exclude(answer="").count()
        assert rater.skipped == rater.assignments.filter(answer="skip").count()


def test_raters_share_a_block_each_in_their_own_order_and_sides(study, join):
    ann, bo = join("ann", "physician"), join("bo", "physician")
    for member in (ann, bo):
        rating.take_pairs(member, study)
    assert sorted(held(ann)) == sorted(held(bo)) == list(range(50))
    assert held(ann) != held(bo)
    assert 20 < Assignment.objects.filter(swapped=True).count() < 80


def test_a_third_rater_gets_the_pairs_that_still_need_one(study, join):
    for name in ("ann", "bo"):
        rating.take_pairs(join(name, "physician"), study)
    rating.take_pairs(third := join("cy", "physician"), study)
    assert sorted(held(third)) == list(range(50, 100))


def test_an_overlap_is_shared_and_the_rest_divided(make_study, join):
    study = make_study(60, raters_per_pair=1, overlap=8)
    team = [join(name, "physician") for name in ("ann", "bo", "cy")]
    for member in team:
        rating.take_pairs(member, study)
    seen = Counter(number for member in team for number in held(member))
    assert seen == {number: 3 if number < 8 else 1 for number in range(60)}


def test_the_queue_ends_when_every_pair_is_answered(make_study, physician):
    study = make_study(55)
    assert len(set(work(physician, study))) == 55
    queue = rating.take_pairs(physician, study)
    assert (queue.rater.done, queue.total, queue.upcoming) == (55, 55, [])


def test_a_late_raters_total_is_what_the_others_have_left(make_study, join):
    study, team = make_study(70), [join(name, "physician") for name in ("ann", "bo", "cy")]
    work(team[0], study)
    work(team[1], study, 1, "skip")
    assert summaries.standing(team[2], study).total == rating.take_pairs(team[2], study).total == 21
    assert summaries.ratings_given(study, raters.team(study)) == (70, 140)


def test_a_large_studys_total_is_estimated_from_a_sample(make_study, physician, give_answers, monkeypatch):
    monkeypatch.setattr(rating, "SURVEYED", 10)
    study = make_study(200, raters_per_pair=1)
    give_answers(study, "Outsider", count=80)
    assert summaries.standing(physician, study).total == 120


def test_a_rating_records_what_was_shown_and_for_how_long(make_study, physician, screen_of):
    screen = screen_of(physician, make_study(5, show_path=False))
    card = screen.next().data["pairs"][0]
    assert card["path"] is None
    assert "<svg" not in card["html"]
    reply = screen.answer(card["id"], "maybe", seconds=4.2, comment="Depends", flagged=card["left"]["code"]).data
    assert reply["done"] == 1
    assert reply["pairs"][0]["id"] != card["id"]
    saved = Rating.objects.get()
    assert (saved.answer, saved.seconds, saved.path_shown, saved.comment) == ("maybe", 4.2, False, "Depends")
    assert saved.flagged == card["left"]["code"] == (saved.pair.code_b if saved.swapped else saved.pair.code_a)


def test_a_retry_adds_nothing_even_after_an_undo_or_a_pause(study, physician, researcher, screen_of):
    screen, key = screen_of(physician, study), uuid.uuid4().hex
    first = screen.first()
    screen.answer(first, "yes", key=key)
    assert screen.answer(first, None).data["upcoming"][0] == first
    studies.set_state(researcher, study, "paused")
    assert screen.answer(first, "yes", key=key).data["done"] == 0
    assert list(study.ratings.values_list("answer", flat=True)) == ["yes", ""]
    assert screen.answer(first, "no").data["details"] == {"state": "paused"}


def test_a_second_tab_cannot_overwrite_an_answer_but_a_review_can(study, physician, screen_of):
    screen = screen_of(physician, study)
    first = screen.first()
    assert [screen.answer(first, answer).status_code for answer in ("yes", "yes", "no")] == [200, 200, 409]
    assert screen.answer(first, "no", change=True).data["done"] == 1
    study.refresh_from_db()
    assert history.read(study).rows["answer"].to_list() == ["yes", "no"]
    assert frames.ratings(study)["answer"].to_list() == ["no"]


def test_nobody_answers_or_reads_another_raters_pair(study, physician, join, screen_of, api_url):
    theirs, other = screen_of(physician, study).first(), screen_of(join("bo", "physician"), study)
    assert other.answer(theirs, "yes").status_code == 404
    assert other.client.get(api_url(study, "queue-detail", theirs)).status_code == 404
    assert other.client.get(study.url("answer", theirs)).status_code == 404


@pytest.mark.parametrize(
    "body", [{"answer": "perhaps"}, {"seconds": "NaN"}, {"seconds": -1}, {"comment": "a\0"}, {"flagged": "1"}]
)
def test_a_bad_answer_is_refused(make_study, physician, screen_of, body):
    screen = screen_of(physician, make_study(3))
    assert screen.answer(screen.first(), **{"answer": "yes"} | body).status_code == 400
    assert not Rating.objects.exists()


def test_a_skipped_pair_goes_to_another_rater(make_study, join):
    study, ann, bo = make_study(3, raters_per_pair=1), join("ann", "physician"), join("bo", "physician")
    [skipped] = work(ann, study, 1, "skip")
    rating.rate(ann, study, skipped, None)
    assert rating.take_pairs(bo, study).upcoming == []
    rating.rate(ann, study, skipped, "skip")
    assert len(rating.take_pairs(bo, study).upcoming) == 1
    with pytest.raises(ConflictError, match="taken over"):
        rating.rate(ann, study, skipped, "yes", change=True)
    assert_books_balance(study)


def test_a_removed_rater_keeps_their_answers_and_hands_over_the_rest(make_study, join, researcher, screen_of):
    study, ann, bo = make_study(12, raters_per_pair=1), join("ann", "physician"), join("bo", "physician")
    work(ann, study, 4)
    assert work(bo, study) == []
    studies.set_rater(researcher, study, ann.user_id, rates=False)
    assert screen_of(ann, study).next().status_code == 403
    assert len(work(bo, study, 5)) == 5
    studies.set_rater(researcher, study, ann.user_id, rates=True)
    assert screen_of(ann, study).next().data["upcoming"] == []
    loads = [(it.assigned, it.answered, it.skipped, it.open) for it in raters.team(study)]
    assert loads == [(4, 4, 0, 0), (8, 5, 0, 3)]
    assert_books_balance(study)


def test_practice_pairs_come_from_outside_the_study(study, physician, client_of, api_url):
    practice = client_of(physician).get(api_url(study, "queue-practice")).data
    codes = [sorted([card["left"]["code"], card["right"]["code"]]) for card in practice]
    assert len(codes) == 3
    assert not any(study.pairs.filter(code_a=a, code_b=b).exists() for a, b in codes)


def test_rating_loads_no_graph(study, physician, screen_of, monkeypatch, django_assert_max_num_queries):
    screen = screen_of(physician, study)
    monkeypatch.delattr(type(study.release), "terminology")
    first = screen.first()
    with django_assert_max_num_queries(22):
        assert "path-diagram" in screen.answer(first, "yes").data["pairs"][0]["html"]


def test_racing_raters_and_tabs_lose_and_duplicate_nothing(transactional_db, make_study, join):
    study = make_study(110)
    team = [join(f"rater{number}", "physician") for number in range(5)]

    def tab(member):
        """Two tabs of each rater send the same answers, as two tabs with one outbox do."""
        acknowledged, queue = set(), rating.take_pairs(member, study)
        while queue.upcoming:
            first = queue.upcoming[0]
            queue = rating.rate(member, study, first, "no" if first % 9 else "skip", uuid.UUID(int=first))
            acknowledged.add(uuid.UUID(int=first))
        connection.close()
        return acknowledged

    with ThreadPoolExecutor(10) as pool:
        acknowledged = set().union(*pool.map(tab, team * 2))
    assert sorted(study.ratings.values_list("key", flat=True)) == sorted(acknowledged)
    assert len(acknowledged) >= 220
    assert not Assignment.objects.filter(answer="").exists()
    assert_books_balance(study)
    study.refresh_from_db()
    assert history.read(study).rows.height == len(acknowledged)
