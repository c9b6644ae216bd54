import polars as pl
from django.db import transaction

from annotations.studies import frames, history, raters
from annotations.studies.models import Study


def test_frames_hold_what_the_rows_hold(rated_study):
    pairs, ratings = frames.pairs(rated_study), frames.ratings(rated_study)
    for pair in rated_study.pairs[:5]:
        row = pairs.filter(pair=pair.pk).row(0, named=True)
        assert {name: row[name] for name in rated_study.measures} == pair.scores
    stored = rated_study.ratings.values_list("pair", "rater__name", "answer", "rated_at")
    assert ratings.select("pair", "rater", "answer", "rated_at").rows() == list(stored)
    assert frames.judged(rated_study)["similar"].count() == 100


def test_ratings_follow_the_revision_that_the_caller_holds(rated_study, give_answers):
    earlier = Study.objects.get(pk=rated_study.pk)
    assert history.read(earlier).rows.height == 200
    give_answers(rated_study, "Outsider", count=7)
    assert (history.read(rated_study).rows.height, history.read(earlier).rows.height) == (207, 200)


def test_a_new_process_reads_the_same_from_a_checkpoint(rated_study, join, screen_of, monkeypatch):
    monkeypatch.setattr(history, "CHECKPOINT_EVERY", 101)
    screen = screen_of(join("cy", "physician"), rated_study)
    first, second, *_ = screen.next().data["upcoming"]
    for given in ((first, "yes"), (second, "no"), (first, None), (second, "maybe")):
        screen.answer(*given, change=True)
        rated_study.refresh_from_db()
        kept = history.read(rated_study)
    history._read.clear()
    assert pl.read_parquet(history.checkpoint(rated_study)).height == 202
    assert history.read(rated_study).standing.rows() == kept.standing.rows()
    assert (kept.rows.height, kept.standing.filter(rater="Cy")["answer"].to_list()) == (204, ["maybe"])


def test_a_study_with_no_pairs_has_empty_frames(researcher, release):
    study = Study.objects.create(project=researcher.project, created_by=researcher.user, release=release)
    assert frames.judged(study).is_empty()


def test_neither_id_nor_number_follows_the_score(make_study, sample_pairs):
    study = make_study(sample_pairs.sort("score"))
    assert abs(frames.pairs(study).select("pair", "score").corr()[0, 1]) < 0.15


def test_a_revision_that_rolls_back_hides_no_later_rating(rated_study, join, screen_of):
    with transaction.atomic():
        raters.revise(doomed := raters.locked(rated_study))
        history.read(doomed)
        transaction.set_rollback(True)
    screen = screen_of(join("cy", "physician"), rated_study)
    screen.answer(screen.first(), "yes")
    rated_study.refresh_from_db()
    assert rated_study.revision == doomed.revision
    assert history.read(rated_study).rows.height == 201
