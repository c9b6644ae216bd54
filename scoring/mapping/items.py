"""How a questionnaire item is read: its topic and the parts of it, its own wording, its answers and its section."""

import re

import polars as pl

from scoring.mapping import texts
from scoring.mapping.families import is_framing, topics
from scoring.mapping.words import tidy

_CLAUSE_BREAK = re.compile(r"(?i)[,;/?]|\b(?:or|and|such as|like|including|because|when|while|without|for example)\b")
SHARED_SENTENCE = 4  # a sentence under this many topics is an instruction


def own_wording(wordings: pl.Series, topic: list[str]) -> list[str]:
    """Each wording without the sentences that it shares with other topics, such as coding instructions."""
    split = pl.col("text").str.replace_all(r"([.?]\"?) +([A-Z\-])", "$1\n$2").str.split("\n")
    sentences = pl.DataFrame({"text": wordings, "topic": topic}).with_row_index().with_columns(split)
    marked = sentences.explode("text", empty_as_null=False).with_columns(
        own=pl.col("topic").n_unique().over("text") < SHARED_SENTENCE
    )
    joined = marked.group_by("index", maintain_order=True).agg(pl.col("text").filter("own").str.join(" "))
    return [": ".join(parts)[: texts.MAX_CHARACTERS] for parts in topics(joined["text"].to_list())]


def _clauses(parts: list[str]) -> list[str]:
    found = (clause.strip() for part in parts for clause in _CLAUSE_BREAK.split(part))
    return [clause for clause in found if len(clause) > 2 and not is_framing(clause)]


def _answers(answers: list[dict[str, str]]) -> str:
    return "; ".join(a["text"] for a in answers if a["code"].isalnum() and not is_framing(a["text"]))[:160]


def views(items: pl.DataFrame, vocabulary: pl.Series) -> pl.DataFrame:
    """A row per item. `vocabulary` holds texts whose words may explain the items' abbreviations.

    `wording` begins with the `topic`, so an item that has none is scored on the same scale.
    `detail` is the last part of the topic, and `parts` lists every part, clause and synonym.
    """
    fuller = pl.when(pl.col("wording") != "").then("wording").otherwise(pl.col("definitions").list.first())
    plain = items.select(tidy(pl.col("label").str.slice(0, texts.MAX_CHARACTERS)), wording=tidy(fuller.fill_null("")))
    expand = texts.expander(vocabulary, plain["wording"])
    parts = topics([expand(label) for label in plain["label"]])
    topic = [": ".join(pieces) for pieces in parts]
    wording = zip(topic, own_wording(plain["wording"], topic), strict=True)
    return pl.DataFrame(
        {
            "topic": topic,
            "detail": [pieces[-1] for pieces in parts],
            "wording": [f"{short}. {long}" if long and long != short else short for short, long in wording],
            "answers": [_answers(answers) for answers in items["answers"].to_list()],
            "section": items["section"].str.replace(r"^\w{1,3}: ", ""),
            "parts": [
                list(dict.fromkeys([*pieces, *_clauses(pieces), *synonyms]))
                for pieces, synonyms in zip(parts, items["synonyms"].to_list(), strict=True)
            ],
        }
    )
