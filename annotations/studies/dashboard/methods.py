"""A methods paragraph for a paper, from the settings that a study really ran with."""

from collections.abc import Iterator

import polars as pl

from annotations.studies import frames
from annotations.studies.dashboard.choices import title_of
from annotations.studies.models import LISTED, Pool, Study
from scoring.stats.accuracy import METHOD, AccuracyFigures
from scoring.stats.agreement import AgreementFigures
from scoring.stats.learned import LEARNED


def _notes(study: Study) -> Iterator[str]:
    options, (every, distinct, *_, filtered, frequent) = study.similarity_options, study.funnel
    yield f"Concepts of {study.release} were found in {every['notes']:,} clinical notes."
    if distinct["notes"] < every["notes"]:
        yield f"Identical texts were counted once, which left {distinct['notes']:,}."
    if options.sections_left_out:
        yield f"These sections were left out: {', '.join(options.sections_left_out)}."
    yield (
        f"After filtering by kind of concept and note type, {filtered['mentions']:,} mentions of "
        f"{filtered['concepts']:,} concepts remained."
    )
    if study.source == Study.Source.NOTES:
        yield f"The {frequent['concepts']:,} concepts with {options.min_mentions} or more mentions were paired."


def _candidates(study: Study) -> Iterator[str]:
    pairs = frames.scored_pairs(study)
    chosen = pairs.filter(pl.col("pool") != Pool.ADDED)
    if study.source == Study.Source.LIST:
        yield f"The {chosen.height:,} pairs of {study.release} concepts came from a list."
    elif study.compared:
        kept = chosen.filter(pl.col("pool") == Pool.MAIN, pl.col("found_by") != LISTED).height
        cut = study.note_threshold
        among = "" if cut is None else f", among those with a note-context cosine of at least {cut:.2f}"
        yield f"Of {study.compared:,} possible pairs, the {kept:,} with the best scores were kept{among}."
    for bracket in study.brackets:
        yield "A random {sampled:,} of the {size:,} pairs in the bracket “{name}” were added.".format(**bracket)
    if study.source == Study.Source.NOTES and (listed := chosen.filter(found_by=LISTED).height):
        yield f"Further pairs (n = {listed:,}) were added from a list."
    if added := pairs.height - chosen.height:
        yield f"Pairs that were added to complete concept groups (n = {added:,}) were left out of the accuracy figures."


def _scoring(study: Study) -> Iterator[str]:
    options = study.similarity_options
    if options.method == "paper":
        yield "A pair's score was the mean of its note, ontological and definitional similarities, where defined."
    else:
        model = f"with the embedding model {study.model}" if study.model else "without an embedding model"
        yield f"Pairs were scored by simweb's default method, {model}."
    by_weight = sorted(options.weights.items(), key=lambda item: (-item[1], item[0]))
    weights = ", ".join(f"{kind.replace('is_a', 'is-a').replace('_', ' ')} {weight:g}" for kind, weight in by_weight)
    yield f"Ontological paths used the edge weights {weights}, less {options.step_penalty:g} for each further step."
    if study.snomed:
        yield f"They were averaged over the concepts' codes in {study.snomed}, where both had any."
    yield f"The random seed was {options.seed}."


def _rating(study: Study, agreement: AgreementFigures) -> Iterator[str]:
    yield (
        f"Raters (n = {len(agreement.raters)}) gave {agreement.ratings:,} answers of yes, no or maybe to the question "
        f"“{study.asked}”"
    )
    ratings = frames.ratings(study).select("rater_id", "path_shown")
    outsiders = pl.col("rater_id").is_in(list(study.raters.filter(user=None).values_list("pk", flat=True)))
    if shown := set(ratings.filter(~outsiders)["path_shown"].unique()) - {None}:
        diagram = {1: "with" if True in shown else "without", 2: "for some pairs with"}[len(shown)]
        yield (
            f"In simweb they saw definitions and synonyms, {diagram} a path diagram, in random order, "
            "blind to the scores and to each other."
        )
    if imported := ratings.filter(outsiders).height:
        yield f"{'Some' if imported < ratings.height else 'The'} ratings were made elsewhere and imported."
    if study.has_simulated_raters:
        yield "The raters include simulated ones, so these figures say nothing about people."


def methods_paragraph(study: Study, agreement: AgreementFigures, accuracy: AccuracyFigures) -> str:
    pool = "main pool" if accuracy.pool == Pool.MAIN else "bracket samples"
    sentences = list(_notes(study)) if study.funnel else []
    sentences += [*_candidates(study), *_scoring(study), *_rating(study, agreement), str(accuracy.policy)]
    if accuracy.policy != study.policy:
        sentences.append("This is a sensitivity analysis: another policy was set before rating began.")
    sentences += [
        f"Accuracy was measured on the {accuracy.pairs:,} such pairs of the {pool}, of which {accuracy.similar:,} were "
        f"similar, and each measure was tested against “{title_of(accuracy.reference)}”.",
        METHOD,
    ]
    if LEARNED in accuracy.measures:
        sentences.append(
            "A logistic regression on all measures was evaluated out of fold, with no concept shared between training "
            "and test pairs."
        )
    return " ".join(sentences)
