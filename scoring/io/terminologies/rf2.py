"""SNOMED CT in RF2: an edition and any extensions, as Snapshot or Full."""

import re
from dataclasses import replace

import polars as pl

from scoring.errors import InputError
from scoring.io.sources import Source
from scoring.io.terminologies.draft import Draft, Reading, as_values
from scoring.io.terminologies.identity import known
from scoring.io.terminologies.rf2_files import DAMAGED_ID, components, kind_of, release_files
from scoring.terminology import EdgeKind
from scoring.terminology.groups import TAG_GROUPS
from scoring.terminology.sctid import is_rounded, is_sctid

ROOT, IS_A, PART_OF = 138875005, 116680003, 123005000
FULLY_SPECIFIED_NAME, PREFERRED = 900000000000003001, 900000000000548007
US_ENGLISH, GB_ENGLISH = 900000000000509007, 900000000000508004
_QUALIFYING, _ADDITIONAL = 900000000000225001, 900000000000227009
_UNIVERSAL = 900000000000452009  # the modifier "all": RF2 has no other way to say that a qualifier must be given
_DIALECTS = {"en-gb": GB_ENGLISH, "en-au": 32570271000036106, "en-nz": 271000210107, "en-ca": 19491000087109}
_HISTORY = {
    900000000000523009: "possibly equivalent to",
    900000000000524003: "moved to",
    900000000000525002: "moved from",
    900000000000526001: "replaced by",
    900000000000527005: "same as",
    900000000000528000: "was a",
    900000000000529008: "similar to",
    900000000000530003: "alternative",
    900000000000531004: "refers to",
    1186921001: "possibly replaced by",
    1186924009: "partially equivalent to",
}
_TAG = r" \(([^()]+)\)$"
_NEEDS_BASE = "This looks like an extension without its base: {}. Import it together with the edition that it extends."


def recognises(source: Source) -> bool:
    return bool(kind_of(source))


def read(reading: Reading) -> Draft:
    reading = replace(reading, sources=release_files(reading.sources))
    concepts = _concepts(reading)
    descriptions = _descriptions(reading, concepts["id"])
    language = _language(reading, descriptions)
    concepts = concepts.join(_tags(descriptions), on="id", how="left")
    names = _in_language(reading, descriptions, language)
    del descriptions
    concepts = concepts.join(_labels(names), on="id", how="left")
    relations = concepts.select(typeId="id", type=pl.col("label").str.to_lowercase())
    definitions = _of_known(reading, components(reading, "textdefinition"), concepts["id"], "conceptId")
    numbers = _of_known(reading, components(reading, "relationshipconcretevalues"), concepts["id"], "sourceId")
    name_field = pl.when("is_full").then(pl.lit("preferred")).otherwise(pl.lit("synonyms"))
    values = [
        as_values(names.rename({"conceptId": "code"}), name_field, "term"),
        as_values(_in_language(reading, definitions, language).rename({"conceptId": "code"}), "definitions", "term"),
        as_values(
            _named(numbers, relations).rename({"sourceId": "code"}),
            "properties",
            pl.col("value").str.strip_chars('#"'),
            pl.col("type"),
        ),
    ]
    edges = pl.concat(
        [_relationships(reading, concepts["id"], relations), _associations(reading, concepts["id"], relations)]
    )
    dates = [date for source in reading.sources for date in re.findall(r"_(\d{8})\b", source.name)]
    group = pl.col("tag").replace_strict(TAG_GROUPS, default="")
    scalars = concepts.select("active", "label", "tag", code=pl.col("id").cast(pl.String), group=group)
    info = known("SCTID", "rf2", max(dates, default=""))
    if _is_local(concepts["id"]):  # RF2 can carry any terminology; this one goes by its file's name
        info = replace(info, title="")
    return Draft(info, scalars, pl.concat(values), edges)


def full_names(reading: Reading) -> pl.DataFrame:
    """`code` and `label` from the descriptions alone, since the starts of two files tell of different concepts."""
    names = components(replace(reading, sources=release_files(reading.sources)), "description")
    return names.filter(typeId=FULLY_SPECIFIED_NAME).select(code=pl.col("conceptId").cast(pl.String), label="term")


def _concepts(reading: Reading) -> pl.DataFrame:
    if not any(kind_of(source) == "concept" for source in reading.sources):
        raise InputError(
            "The RF2 files include no sct2_Concept file. Import the whole release, and an extension with its base."
        )
    rows = components(reading, "concept")
    rows = reading.report.reject(rows, pl.lit(pl.Series(is_rounded(rows["id"].to_numpy()))), DAMAGED_ID)
    doubtful = rows["id"].filter(pl.Series(~is_sctid(rows["id"].to_numpy())))
    reading.report.warn_about("Concept ids with a wrong check digit, kept as they are", doubtful.cast(pl.String))
    return rows.select("id", "active")


def _is_local(ids: pl.Series) -> bool:
    """Whether the release lacks SNOMED CT's root, and most ids have the partition digits of a namespace."""
    return ROOT not in ids and 2 * (ids // 10 % 100 == 10).sum() > len(ids)


def _of_known(reading: Reading, rows: pl.DataFrame, ids: pl.Series, *ends: str) -> pl.DataFrame:
    for end in ends:
        reason = pl.format("It refers to the concept {}, which is not in the release.", end)
        rows = reading.report.reject(rows, ~pl.col(end).is_in(ids.implode()), reason)
    return rows


def _descriptions(reading: Reading, ids: pl.Series) -> pl.DataFrame:
    if not any(kind_of(source) == "description" for source in reading.sources):
        raise InputError(
            "The RF2 files include no sct2_Description file, so no concept has a name. Import the whole release."
        )
    rows = reading.report.reject(components(reading, "description"), pl.col("term").is_null(), "It has no term.")
    kept = _of_known(reading, rows, ids, "conceptId")
    if kept.height < rows.height / 2 and ROOT not in ids:
        raise InputError(
            _NEEDS_BASE.format(
                f"{rows.height - kept.height:,} of its {rows.height:,} names belong to concepts that it lacks"
            )
        )
    is_full = pl.col("typeId") == FULLY_SPECIFIED_NAME
    return _with_preference(reading, kept.select("id", "conceptId", "languageCode", "term", is_full=is_full))


def _with_preference(reading: Reading, descriptions: pl.DataFrame) -> pl.DataFrame:
    """The best first: preferred in the chosen dialect, then in another, then full names, and then the rest."""
    choice = reading.options.language.lower().replace("_", "-")
    dialect = int(choice) if re.fullmatch(r"[0-9]{6,18}", choice) else _DIALECTS.get(choice, US_ENGLISH)
    preferred = components(reading, "language").filter(acceptabilityId=PREFERRED)
    # A country's main reference set is larger than those it has for patients or for one profession.
    sizes = preferred["refsetId"].value_counts().sort("count", "refsetId", descending=True)
    if dialect != US_ENGLISH and dialect not in sizes["refsetId"]:
        reading.report.warn(f"The release has no language reference set for {reading.options.language}.")
    places = {refset: place for place, refset in enumerate(dict.fromkeys([dialect, *sizes["refsetId"]]))}
    place = pl.col("refsetId").replace_strict(places, return_dtype=pl.Int32)
    best = preferred.select(id="referencedComponentId", place=place).group_by("id").min()
    rank = pl.when("is_full").then(len(places)).otherwise(pl.col("place").fill_null(len(places) + 1))
    return descriptions.join(best, on="id", how="left").sort(rank, "id").drop("place")


def _language(reading: Reading, descriptions: pl.DataFrame) -> str:
    if reading.options.language.isdigit():  # a language reference set's id
        return str(descriptions["languageCode"].first() or "en")
    return reading.language(descriptions["languageCode"].drop_nulls().value_counts(sort=True)["languageCode"])


def _in_language(reading: Reading, terms: pl.DataFrame, language: str) -> pl.DataFrame:
    """Terms in other languages stay only for the concepts that have none in this one."""
    wanted = pl.col("languageCode").str.head(2) == language
    translated = terms.filter(wanted)["conceptId"].implode()
    return reading.report.skip(terms, ~wanted & pl.col("conceptId").is_in(translated), "rows in other languages")


def _tags(descriptions: pl.DataFrame) -> pl.DataFrame:
    full = descriptions.filter("is_full").sort(pl.col("languageCode") != "en", maintain_order=True)
    return full.filter(pl.col("conceptId").is_first_distinct()).select(
        id="conceptId", tag=pl.col("term").str.extract(_TAG)
    )


def _labels(names: pl.DataFrame) -> pl.DataFrame:
    label = pl.when("is_full").then(pl.col("term").str.replace(_TAG, "")).otherwise("term")
    return names.filter(pl.col("conceptId").is_first_distinct()).select(id="conceptId", label=label)


def _named(rows: pl.DataFrame, relations: pl.DataFrame) -> pl.DataFrame:
    fixed = pl.col("typeId").replace_strict({IS_A: "is a", PART_OF: "part of", **_HISTORY}, default=None)
    named = rows.join(relations, on="typeId", how="left", maintain_order="left")
    return named.with_columns(type=pl.coalesce(fixed, "type", pl.col("typeId").cast(pl.String)))


def _edges(rows: pl.DataFrame, relations: pl.DataFrame, kind: pl.Expr) -> pl.DataFrame:
    source, target = pl.col("sourceId").cast(pl.String), pl.col("destinationId").cast(pl.String)
    return _named(rows, relations).select(source=source, target=target, type="type", kind=kind)


def _relationships(reading: Reading, ids: pl.Series, relations: pl.DataFrame) -> pl.DataFrame:
    """Inferred relationships, and stated ones for the concepts that have none."""
    inferred = components(reading, "relationship")
    classified = pl.col("sourceId").is_in(inferred["sourceId"].implode())
    stated = reading.report.skip(
        components(reading, "statedrelationship"), classified, "stated relationships that are also inferred"
    )
    rows = pl.concat([inferred, stated])
    parents = rows.filter(typeId=IS_A)["destinationId"]
    absent = int((~parents.is_in(ids.implode())).sum())
    if _is_local(ids) and absent > len(parents) / 5:
        raise InputError(
            _NEEDS_BASE.format(f"{absent:,} of its {len(parents):,} parent links lead to concepts that it lacks")
        )
    if absent:
        reading.report.warn(
            f"Dangling parents, which are not in the release ({absent:,}), are among the rejected rows."
        )
    relation, characteristic = pl.col("typeId"), pl.col("characteristicTypeId")
    kind = (
        pl.when(relation == IS_A)
        .then(pl.lit(EdgeKind.IS_A.value))
        .when((relation == PART_OF) | (characteristic == _ADDITIONAL))
        .then(pl.lit(EdgeKind.ADDITIONAL.value))
        .when((characteristic == _QUALIFYING) & (pl.col("modifierId") == _UNIVERSAL))
        .then(pl.lit(EdgeKind.MANDATORY_QUALIFIER.value))
        .when(characteristic == _QUALIFYING)
        .then(pl.lit(EdgeKind.QUALIFIER.value))
        .otherwise(pl.lit(EdgeKind.ATTRIBUTE.value))
    )
    return _edges(_of_known(reading, rows, ids, "sourceId", "destinationId"), relations, kind)


def _associations(reading: Reading, ids: pl.Series, relations: pl.DataFrame) -> pl.DataFrame:
    ends = {"referencedComponentId": "sourceId", "targetComponentId": "destinationId", "refsetId": "typeId"}
    rows = components(reading, "association").rename(ends)
    of_description = (pl.col("sourceId") // 10 % 10 == 1) & ~pl.col("sourceId").is_in(ids.implode())
    rows = reading.report.skip(rows, of_description, "associations of descriptions")
    historical = pl.col("typeId").is_in(list(_HISTORY))
    kind = pl.when(historical).then(pl.lit(EdgeKind.HISTORICAL.value)).otherwise(pl.lit(EdgeKind.ADDITIONAL.value))
    return _edges(_of_known(reading, rows, ids, "sourceId", "destinationId"), relations, kind)
