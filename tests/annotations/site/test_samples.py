import csv
import re
import zipfile
from collections import Counter, defaultdict
from itertools import combinations
from random import Random
from statistics import mean

import pytest
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from annotations.site import samples
from annotations.site.samples.concepts import concepts
from annotations.site.samples.raters import verdicts
from scoring.io.terminologies import read_terminology
from scoring.terminology import Concept, Edge, EdgeKind, Terminology

# Verhoeff's published tables, against which the samples' arithmetic is checked.
PRODUCTS = (
    "0123456789 1234067895 2340178956 3401289567 4012395678 5987604321 6598710432 7659821043 8765932104 9876543210"
)
PERMUTATIONS = "0123456789 1576283094 5803796142 8916043527 9453126870 4286573901 2793806415 7046913258"


def passes_verhoeff(code):
    check = 0
    for place, digit in enumerate(reversed(code)):
        check = int(PRODUCTS.split()[check][int(PERMUTATIONS.split()[place % 8][int(digit)])])
    return check == 0


def read_cleanly(path):
    terminology, report = read_terminology(path)
    assert (report.rejected, report.warnings) == (0, [])
    return terminology


@pytest.fixture(scope="module")
def kidney(tmp_path_factory):
    return read_cleanly(samples.write_terminology(tmp_path_factory.mktemp("rf2")))


@pytest.fixture(scope="module")
def mds(tmp_path_factory):
    return read_cleanly(samples.write_mds(tmp_path_factory.mktemp("mds")))


@pytest.fixture(scope="module")
def icf(tmp_path_factory):
    return read_cleanly(samples.write_icf(tmp_path_factory.mktemp("icf")))


@pytest.fixture(scope="module")
def notes():
    return list(samples.generate_notes())


@pytest.fixture(scope="module")
def contexts(notes):
    """For each finding with over five mentions, the concepts in its sentences, by a plain longest match."""
    label_of = {name.lower(): c.label for c in concepts().values() for name in (c.label, *c.synonyms)}
    names = re.compile(rf"\b(?:{'|'.join(sorted(label_of, key=len, reverse=True))})\b")
    counts, around = Counter(), defaultdict(Counter)
    for sentence in re.split(r"\. |\n", "\n".join(note.text for note in notes).lower()):
        found = {label_of[name] for name in names.findall(sentence)}
        counts.update(found)
        for label in found:
            around[label].update(found - {label})
    return {
        samples.code_of(label): around[label]
        for label, count in counts.items()
        if count > 5 and concepts()[label].tag in ("finding", "disorder")
    }


@pytest.mark.parametrize("write", [samples.write_terminology, samples.write_icf])
def test_terminologies_repeat_byte_for_byte(write, tmp_path):
    assert write(tmp_path / "a").read_bytes() == write(tmp_path / "b").read_bytes()


def test_rf2_ids_are_unique_with_valid_check_digits(tmp_path):
    with zipfile.ZipFile(samples.write_terminology(tmp_path)) as archive:
        files = [archive.read(name).decode() for name in archive.namelist() if "sct2_" in name]
    ids = [line.split("\t")[0] for file in files for line in file.splitlines()[1:]]
    assert passes_verhoeff("2363")
    assert not passes_verhoeff("2364")
    assert len(set(ids)) == len(ids) > 1000
    assert all(map(passes_verhoeff, ids))


def test_terminology_has_the_kinds_of_edge_and_defines_its_concepts(kidney):
    active = [kidney[code] for code in kidney.codes if kidney[code].active]
    assert 280 <= len(active) < len(kidney)
    assert all(concept.definitions and concept.tag for concept in active)
    # RF2 has no refinability, so a reader need not tell a mandatory qualifier from any other.
    assert set(kidney.edges["kind"]) >= set(EdgeKind) - {EdgeKind.MANDATORY_QUALIFIER}
    assert {concept.label for concept in active if "RA" in concept.names} == {
        "Rheumatoid arthritis",
        "Refractory anemia",
    }


@pytest.mark.parametrize("write", [samples.write_notes, samples.write_assessments])
def test_the_seed_decides_what_is_generated(write, tmp_path):
    first, again, other = (write(tmp_path / "out.csv", 30, seed).read_bytes() for seed in (1, 1, 2))
    assert first == again != other


def test_notes_file_holds_the_generated_notes(tmp_path):
    with samples.write_notes(tmp_path / "notes.csv", 25, 3).open(encoding="utf-8", newline="") as file:
        assert [samples.Note(**row) for row in csv.DictReader(file)] == list(samples.generate_notes(25, 3))


def test_notes_vary_and_say_that_they_are_synthetic(notes):
    assert len({note.note_id for note in notes}) == 1200
    assert len({note.note_type for note in notes}) == 5
    visits = [note.text for note in notes if note.note_type != "Telephone encounter"]
    assert 0 < len(visits) - len(set(visits)) < 50  # copied forward
    assert all(note.text.endswith("Synthetic sample note.") and not set("{}@|") & set(note.text) for note in notes)


def test_length_and_further_terms_can_be_chosen():
    long = list(samples.generate_notes(300, length=3000, extra_terms=["arachnodactyly"]))
    assert 2500 < mean(len(note.text) for note in long) < 3300
    assert sum("arachnodactyly" in note.text.lower() for note in long) > 250


def test_contexts_tell_similar_concepts_apart_imperfectly(contexts):
    assert len(contexts) >= 150
    vectors = TfidfTransformer().fit_transform(DictVectorizer().fit_transform(contexts.values()))
    cosines, codes = (vectors @ vectors.T).toarray(), list(contexts)
    # A study rates the closest pairs, so those are the ones to tell apart.
    pairs = sorted(combinations(range(len(codes)), 2), key=cosines.__getitem__)[-800:]
    similar = [frozenset((codes[a], codes[b])) in verdicts() for a, b in pairs]
    assert 0.75 < roc_auc_score(similar, [cosines[pair] for pair in pairs]) < 0.9


def test_two_raters_agree_substantially_but_not_fully():
    pairs = [sorted(pair) for pair in verdicts()]
    codes, random = [samples.code_of(label) for label in concepts()], Random(0)
    pairs += [random.sample(codes, 2) for _ in range(500)]
    first, second = ([samples.simulated_answer(seed, a, b) for a, b in pairs] for seed in (1, 2))
    assert 0.62 < cohen_kappa_score(first, second) < 0.78
    assert first == [samples.simulated_answer(1, b, a) for a, b in pairs]


def usual_answer(*pair):
    return Counter(samples.simulated_answer(seed, *pair) for seed in range(25)).most_common(1)[0][0]


@pytest.mark.parametrize(
    ("a", "b", "answer"),
    [("Fatigue", "Tiredness", "yes"), ("Fatigue", "Malaise", "maybe"), ("Hyperkalemia", "Hypokalemia", "no")],
)
def test_raters_follow_the_table(a, b, answer):
    assert usual_answer(samples.code_of(a), samples.code_of(b)) == answer


def test_raters_judge_other_terminologies_by_names_and_parents():
    labels = {"0": "Limb pain", "1": "Acute leg pain", "2": "Chronic leg pain", "3": "Arm pain", "4": "Cough"}
    other = Terminology.of([Concept(*entry) for entry in labels.items()], [Edge(child, "0") for child in "123"])
    assert [usual_answer("1", code, other) for code in "0234"] == ["yes", "no", "maybe", "no"]
    with pytest.raises(ValueError, match="pass their terminology"):
        samples.simulated_answer(1, "0", "1")


def test_decisions_link_sample_items_to_sample_categories(mds, icf):
    decisions = samples.curator_decisions()
    assert all(decision.item in mds for decision in decisions)
    assert all(decision.target in icf for decision in decisions if decision.predicate)
    assert {decision.no_map_reason for decision in decisions if decision.target is None} == {"nc", "pf", "hc"}


def test_icf_keeps_its_tree_and_rubrics(icf):
    assert icf.info.prefix == "ICF"
    assert "d4500" in {icf.codes[row] for row in icf.scope(["d450-d469"]).nonzero()[0]}
    assert all((icf["b144"].definitions, icf["b144"].inclusions, icf["b144"].exclusions, icf["b1449"].residual))


def test_assessments_use_each_items_own_answers(mds, tmp_path):
    with samples.write_assessments(tmp_path / "assessments.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert set(rows[0]) == {"resident", *mds.codes}
    for code in mds.codes:
        if allowed := {answer["code"] for answer in mds[code].answers}:
            assert {row[code] for row in rows} <= allowed | {"^", "-"}
    admitted, discharged = (mean(int(row[c]) for row in rows if row[c] != "-") for c in ("GG0170J1", "GG0170J3"))
    assert admitted < discharged


def test_codes_are_real(mds, icf, reference_data):
    for sample, name in ((mds, "mds-2019/itm_mstr.csv"), (icf, "icf-german.claml.xml")):
        real, _ = read_terminology(reference_data / "terminologies" / name)
        assert set(sample.codes) <= set(real.codes)
