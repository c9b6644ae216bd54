import json

import pytest

from scoring.io.terminologies import load_terminology


def test_counts_and_rejected_rows(simweb, tmp_path):
    table = tmp_path / "t.csv"
    table.write_text("Nr,label,parent,synonyms\n1,Kidney,,Ren\n2,Cortex,1,\n1.09E+15,Lost,,\n")
    status, out, err = simweb("inspect", table, "--column", "code=Nr", "--rejected", tmp_path / "rejected.tsv")
    expected = {"format": "table", "concepts": 2, "inactive": 0, "names": 3, "relations": 1, "rejected_rows": 1}
    assert status == 0
    assert expected.items() <= json.loads(out).items()
    assert "t.csv, row 4" in err
    assert (tmp_path / "rejected.tsv").read_text().splitlines()[1].startswith("t.csv\t4\t")


def test_a_missing_file_gets_one_message(simweb, tmp_path):
    status, out, err = simweb("inspect", tmp_path / "absent.obo")
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert "absent.obo" in err


@pytest.mark.parametrize(
    ("name", "concepts", "prefix"),
    [
        ("snomed-2015-subset.zip", 9_446, "SCTID"),
        ("snomed-2021-layout.zip", 1_960, "SCTID"),
        ("umls-sample.zip", 2_204, "UMLS"),
        ("hpo-2025.obo.gz", 19_034, "HP"),
        ("medic-2017.obo.gz", 11_865, "MESH"),
        ("icf.owl", 1_495, "ICF"),
        ("icf-simplified.owl", 1_495, "ICF"),
        ("icf-german.claml.xml", 1_495, "ICF"),
        ("mds-2019", 1_247, "MDS"),
    ],
)
def test_real_releases(simweb, reference_data, name, concepts, prefix):
    counts = json.loads(simweb("inspect", reference_data / "terminologies" / name)[1])
    assert (counts["concepts"], counts["prefix"], counts["rejected_rows"]) == (concepts, prefix, 0)


def test_two_publishers_give_the_icf_the_same_tree(reference_data):
    owl, claml = (
        load_terminology(reference_data / "terminologies" / name) for name in ("icf.owl", "icf-german.claml.xml")
    )
    assert owl.codes == claml.codes
    assert owl.edges.equals(claml.edges)
