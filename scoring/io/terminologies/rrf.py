"""The UMLS Metathesaurus, or RxNorm, in Rich Release Format. Only MRCONSO is needed. It is filtered as it streams."""

import re
from collections.abc import Iterator

import polars as pl

from scoring.errors import InputError
from scoring.io.sources import Source
from scoring.io.terminologies.draft import Draft, Reading, as_values, primary_language
from scoring.io.terminologies.flat import flat_rows
from scoring.io.terminologies.identity import known
from scoring.io.text import opening, read_lines
from scoring.terminology import EDGE_SCHEMA, EdgeKind
from scoring.terminology.concepts import TRADE_NAME_OF
from scoring.terminology.groups import TYPE_GROUPS

# Each file's fields, and the last that every row fills.
_FILES = {
    "MRCONSO": ("code LAT TS LUI STT SUI ISPREF AUI SAUI SCUI SDUI SAB TTY CODE STR SRL SUPPRESS CVF", "SUPPRESS"),
    "MRREL": ("code AUI1 STYPE1 REL other AUI2 STYPE2 RELA RUI SRUI SAB SL RG DIR SUPPRESS CVF", "SAB"),
    "MRSTY": ("code TUI STN STY ATUI CVF", "STY"),
    "MRDEF": ("code AUI ATUI SATUI SAB DEF SUPPRESS CVF", "SUPPRESS"),
}
_FILE_NAME = re.compile(r"(?:MR|RXN)(CONSO|REL|STY|DEF)(?![A-Z])", re.IGNORECASE)
_ATOM = re.compile(r"C\w\d{6}\|[A-Z]{3}\|[PSps]\|")
_LANGUAGES = {
    "ar": "ARA", "cs": "CZE", "da": "DAN", "de": "GER", "el": "GRE", "en": "ENG", "es": "SPA", "et": "EST", "eu": "BAQ",
    "fi": "FIN", "fr": "FRE", "he": "HEB", "hr": "SCR", "hu": "HUN", "it": "ITA", "ja": "JPN", "ko": "KOR", "lv": "LAV",
    "nl": "DUT", "no": "NOR", "pl": "POL", "pt": "POR", "ru": "RUS", "sv": "SWE", "tr": "TUR", "uk": "UKR", "zh": "CHI",
}  # fmt: skip
_PREFERRED_TYPES = ["PN", "PT", "MH", "NM", "IN", "BN"]
_UPWARD = ["PAR", "RB"]  # the second concept is the first's parent, or broader than it


def _kind(source: Source) -> str:
    named = _FILE_NAME.match(source.name)
    if named and "|" in opening(source):
        return f"MR{named[1].upper()}"
    return "MRCONSO" if _ATOM.match(opening(source)) else ""


def recognises(source: Source) -> bool:
    return bool(_kind(source))


def accompanies(source: Source) -> bool:
    return source.name.lower().startswith("semgroups")


def read(reading: Reading) -> Draft:
    if not any(_kind(source) == "MRCONSO" for source in reading.sources):
        raise InputError("The UMLS files include no MRCONSO.RRF, which holds the concepts and their names.")
    names, xrefs = _atoms(reading)
    concepts = names.filter(pl.col("code").is_first_distinct()).select("code", label="STR", source="SAB")
    codes = concepts["code"]
    types = _gather(reading, "MRSTY", codes, "TUI", "STY")
    types = types.with_columns(group=pl.col("TUI").replace_strict(_groups(reading), default=""))
    # A concept with several types is a disorder if any of them says so, since studies select disorders by group.
    main_types = types.sort(pl.col("group") != "DISO", maintain_order=True).filter(pl.col("code").is_first_distinct())
    values = [
        as_values(names, pl.when("is_preferred").then(pl.lit("preferred")).otherwise(pl.lit("synonyms")), "STR"),
        as_values(xrefs, "xrefs", "xref"),
        as_values(types, "properties", "STY", pl.lit("semantic type")),
        as_values(
            _gather(reading, "MRDEF", codes, "DEF"),
            "definitions",
            pl.col("DEF").str.replace_all(r"</?[a-z]{1,6}(?: [^<>]*)?>", " "),
        ),
    ]
    concepts = concepts.join(main_types.select("code", "group", tag="STY"), on="code", how="left")
    versions = [version for source in reading.sources for version in re.findall(r"\b20\d\dA[A-D]\b", str(source.path))]
    is_rxnorm = all(source.name.upper().startswith("RXN") for source in reading.sources if _kind(source))
    info = known("RXNORM" if is_rxnorm else "UMLS", "rrf", max(versions, default=""))
    return Draft(info, concepts, pl.concat(values), _edges(reading, codes))


def _blocks(reading: Reading, kind: str) -> Iterator[pl.DataFrame]:
    """The file's unsuppressed rows. An empty block comes first, so that a missing file needs no care."""
    fields, last = _FILES[kind]
    yield pl.DataFrame(schema=dict.fromkeys(fields.split(), pl.String))
    for source in reading.sources:
        if _kind(source) == kind:
            for block in flat_rows(reading, source, "|", fields.split(), last):
                suppressed = pl.col("SUPPRESS") != "N" if "SUPPRESS" in block else pl.lit(False)
                yield reading.report.skip(block, suppressed, "suppressed rows")


def _from_sources(reading: Reading, block: pl.DataFrame) -> pl.DataFrame:
    if not reading.options.sources or "SAB" not in block:
        return block
    wanted = pl.col("SAB").is_in([source.upper() for source in reading.options.sources])
    return reading.report.skip(block, ~wanted, "rows from other sources")


def _of_kept(reading: Reading, block: pl.DataFrame, codes: pl.Series, *ends: str) -> pl.DataFrame:
    kept = pl.all_horizontal(pl.col(end).is_in(codes.implode()).fill_null(False) for end in ends)
    return reading.report.skip(_from_sources(reading, block), ~kept, "rows about concepts that are not kept")


def _gather(reading: Reading, kind: str, codes: pl.Series, *fields: str) -> pl.DataFrame:
    return pl.concat(
        _compact(_of_kept(reading, block, codes, "code").select("code", *fields)) for block in _blocks(reading, kind)
    )


def _compact(frame: pl.DataFrame) -> pl.DataFrame:
    """A copy of the texts, since a filtered column keeps the whole block that it was cut from in memory."""
    return frame.with_columns(pl.col(pl.String) + "")


def _atoms(reading: Reading) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Names, with each concept's own first, and source codes. SNOMED CT's codes are kept whatever the filters."""
    language = primary_language(reading.options.language) or "en"
    vocabulary, term_type = pl.col("SAB"), pl.col("TTY")
    is_own = (pl.col("TS") == "P") & (pl.col("STT") == "PF") & (pl.col("ISPREF") == "Y")
    # RxNorm marks no name as a concept's own. It is the one from RxNorm itself that is no synonym.
    is_own = is_own.fill_null((vocabulary == "RXNORM") & ~term_type.is_in(["SY", "TMSY", "PSN", "ET"]))
    is_preferred = (is_own | term_type.is_in(_PREFERRED_TYPES)).fill_null(False)
    xref = pl.format("{}:{}", vocabulary, "CODE").alias("xref")
    names, xrefs = [], []
    for block in _blocks(reading, "MRCONSO"):
        xrefs.append(
            block.filter(vocabulary.str.starts_with("SNOMEDCT")).select("code", xref).unique(maintain_order=True)
        )
        other_language = pl.col("LAT").fill_null("") != _LANGUAGES.get(language, language.upper())
        kept = _from_sources(reading, reading.report.skip(block, other_language, "rows in other languages"))
        kept = reading.report.skip(kept, pl.col("STR").is_null() | pl.col("code").is_null(), "rows without a name")
        rank = pl.when(is_own).then(0).when(is_preferred).then(1).otherwise(2)
        names.append(_compact(kept.select("code", "STR", "SAB", is_preferred=is_preferred, rank=rank)))
        xrefs.append(kept.filter(pl.col("CODE") != "NOCODE").select("code", xref).unique(maintain_order=True))
    return pl.concat(names).sort("rank", maintain_order=True), pl.concat(xrefs).drop_nulls()


def _groups(reading: Reading) -> dict[str, str]:
    lines = (line.split("|") for source in reading.sources if accompanies(source) for line in read_lines(source))
    return TYPE_GROUPS | {fields[2]: fields[0] for fields in lines if len(fields) >= 4}


def _edges(reading: Reading, codes: pl.Series) -> pl.DataFrame:
    """A row says how its second concept relates to its first, and most relations stand once in each direction."""
    broad, exact = pl.col("REL"), pl.col("RELA").fill_null("")
    is_trade_name = exact.is_in(["tradename_of", "has_tradename"])
    is_part = exact.is_in(["part_of", "has_part"])
    is_ranked = broad.is_in([*_UPWARD, "CHD", "RN"])
    relation = (
        pl.when(is_trade_name).then(pl.lit(TRADE_NAME_OF))
        .when(is_part).then(pl.lit("part of"))
        .when(broad.is_in(["PAR", "CHD"]) | exact.is_in(["isa", "inverse_isa"])).then(pl.lit("is a"))
        .when(is_ranked).then(pl.lit("narrower than"))
        .when((broad == "RO") & (exact != "")).then(exact.str.replace_all("_", " "))
    )  # fmt: skip
    from_first = pl.when(is_trade_name | is_part).then(exact.str.starts_with("has_")).otherwise(broad.is_in(_UPWARD))
    kind = (
        pl.when(pl.col("type") == "is a").then(pl.lit(EdgeKind.IS_A.value))
        .when(is_trade_name | is_part | is_ranked).then(pl.lit(EdgeKind.ADDITIONAL.value))
        .otherwise(pl.lit(EdgeKind.ATTRIBUTE.value))
    )  # fmt: skip
    frames = []
    for block in _blocks(reading, "MRREL"):
        unused = pl.col("type").is_null() | (pl.col("code") == pl.col("other"))
        used = reading.report.skip(block.with_columns(type=relation), unused, "sibling, synonym and untyped relations")
        edges = _of_kept(reading, used, codes, "code", "other").select(
            source=pl.when(from_first).then("code").otherwise("other"),
            target=pl.when(from_first).then("other").otherwise("code"),
            type="type",
            kind=kind,
            is_inverse=(pl.col("DIR").fill_null("") != "Y").cast(pl.Int8) * 2
            + (~exact.str.starts_with("has_")).cast(pl.Int8),
        )
        frames.append(_compact(edges.unique(maintain_order=True)))
    edges = pl.concat(frames).sort("is_inverse", maintain_order=True)
    # Of an attribute and its inverse, keep the direction that the source asserts.
    pair = [pl.min_horizontal("source", "target"), pl.max_horizontal("source", "target").alias("second"), "kind"]
    asserted = pl.col("source") == pl.col("source").first().over(pair)
    return edges.filter((pl.col("kind") != EdgeKind.ATTRIBUTE.value) | asserted).select(EDGE_SCHEMA.names())
