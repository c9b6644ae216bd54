"""Every measure, in the order in which it is shown. To add one, write a function of `Pairs` and give it a line here."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from scoring.similarity.measures import combined, definitions, hierarchy, names, notes
from scoring.similarity.measures.embedding import closeness, embedding
from scoring.similarity.measures.information import from_corpus, intrinsic, jiang_conrath, lin, resnik
from scoring.similarity.measures.ontological import ontological
from scoring.similarity.measures.opposites import opposites
from scoring.similarity.pairs import Concepts, Pairs, Scores


class Family(StrEnum):
    OURS = "ours"
    PAPER = "paper"
    PAPER_AVERAGE = "paper's average"
    BASELINE = "baseline"


class Need(StrEnum):
    NOTES = "notes"
    MODEL = "model"


@dataclass(frozen=True)
class Measure:
    name: str
    compute: Callable[[Pairs], Scores]
    family: Family
    title: str
    explanation: str
    needs: frozenset[Need] = frozenset()
    higher_is_similar: bool = True

    def applies_to(self, concepts: Concepts) -> bool:
        met = {Need.NOTES: concepts.contexts is not None, Need.MODEL: concepts.options.uses_model}
        return all(met[need] for need in self.needs)


_NOTES, _MODEL = frozenset({Need.NOTES}), frozenset({Need.MODEL})
_OURS, _PAPER, _AVERAGE, _BASELINE = Family

# fmt: off
_TABLE = (
    Measure("score", combined.score, _OURS, "Score",
            "The overall score that ranks the pairs. Under the paper's method it is the mean of the paper's three."),
    Measure("note", notes.note, _PAPER, "Note context",
            "How alike the sentences around the two concepts are in these notes.", _NOTES),
    Measure("ontological", ontological, _PAPER, "Ontological",
            "How short and how strong the best path between the concepts is, over every kind of relation."),
    Measure("definitional", definitions.definitional, _PAPER, "Definitional",
            "The share of the shorter concept's name and definition words that the other has too."),
    Measure("note_tfidf", notes.note_tfidf, _PAPER, "Note context (tf-idf)",
            "Note context exactly as the paper weighs it, whatever the run's method. Its averages use this.", _NOTES),
    Measure("note_ontological", combined.average(ontological), _AVERAGE, "Note + ontological",
            "The mean of the paper's note and ontological measures.", _NOTES),
    Measure("note_definitional", combined.average(definitions.definitional), _AVERAGE, "Note + definitional",
            "The mean of the paper's note and definitional measures.", _NOTES),
    Measure("hybrid", combined.hybrid, _AVERAGE, "Paper's hybrid",
            "The mean of the paper's note, ontological and definitional measures, or of the last two without notes."),
    Measure("embedding", embedding, _BASELINE, "Embedding",
            "How close a language model puts the two concepts' names and definitions.", _MODEL),
    Measure("closeness", closeness, _OURS, "Closeness",
            "The embedding, judged against the concepts' nearest neighbours in the notes; 0.5 is as close as they are.",
            _MODEL),
    Measure("wording", names.wording, _OURS, "Wording",
            "How much of each concept's name is in the other's names and definition; rare words count more."),
    Measure("same_notes", notes.same_notes, _OURS, "Same notes",
            "Of the notes that say that the patient has the rarer concept, the share that say so of both.", _NOTES),
    Measure("ancestry", hierarchy.ancestry, _OURS, "Ancestry",
            "1 if one concept is the other's parent, 1/2 for a grandparent, and so on; otherwise 0."),
    Measure("siblings", hierarchy.siblings, _OURS, "Siblings",
            "1 if the concepts share a parent and neither is a kind of the other."),
    Measure("co_mention", notes.co_mention, _OURS, "Mentioned together",
            "The share of the rarer concept's sentences that name both. Writers list things that differ.",
            _NOTES, higher_is_similar=False),
    Measure("inclusion", notes.inclusion, _OURS, "Context inclusion",
            "How far one concept's context words are among the other's, as if it were a kind of the other.", _NOTES),
    Measure("opposites", opposites, _OURS, "Opposites",
            "1 if the names hold opposites, such as left and right, or hyper- and hypo-.", higher_is_similar=False),
    Measure("path", hierarchy.path, _BASELINE, "Path",
            "One over the number of concepts on the shortest is-a path."),
    Measure("cdist", hierarchy.cdist, _BASELINE, "Conceptual distance",
            "The number of concepts on the shortest is-a path. Lower is more similar.", higher_is_similar=False),
    Measure("lch", hierarchy.lch, _BASELINE, "Leacock-Chodorow",
            "The shortest is-a path, scaled by the depth of the hierarchy."),
    Measure("wup", hierarchy.wup, _BASELINE, "Wu-Palmer",
            "How deep the nearest common ancestor lies, relative to the two concepts."),
    Measure("nam", hierarchy.nam, _BASELINE, "Al-Mubaid-Nguyen",
            "The is-a path's length times how general the common ancestor is. Lower is more similar.",
            higher_is_similar=False),
    Measure("lesk", definitions.lesk, _BASELINE, "Lesk",
            "Phrases shared by the definitions of the concepts and their parents; longer ones count much more."),
    Measure("resnik", partial(resnik, intrinsic), _BASELINE, "Resnik",
            "How specific the best common ancestor is, judged by how few concepts lie below it."),
    Measure("lin", partial(lin, intrinsic), _BASELINE, "Lin",
            "How specific the best common ancestor is, as a share of how specific the two concepts are."),
    Measure("jiang_conrath", partial(jiang_conrath, intrinsic), _BASELINE, "Jiang-Conrath",
            "How little detail is lost in replacing both concepts by their best common ancestor."),
    Measure("resnik_corpus", partial(resnik, from_corpus), _BASELINE, "Resnik (corpus)",
            "Resnik's measure, where a concept is specific if these notes rarely mention it.", _NOTES),
    Measure("lin_corpus", partial(lin, from_corpus), _BASELINE, "Lin (corpus)",
            "Lin's measure, where a concept is specific if these notes rarely mention it.", _NOTES),
    Measure("jiang_conrath_corpus", partial(jiang_conrath, from_corpus), _BASELINE, "Jiang-Conrath (corpus)",
            "Jiang and Conrath's measure, where a concept is specific if these notes rarely mention it.", _NOTES),
)
# fmt: on
MEASURES = {measure.name: measure for measure in _TABLE}
