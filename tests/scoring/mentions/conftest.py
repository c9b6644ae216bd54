import polars as pl
import pytest

from scoring.mentions import Corrections, Finder, MentionOptions, find_mentions
from scoring.terminology import Concept, Edge, Terminology

# A concept's code is its label, so that tests read plainly. After it come its synonyms.
CLINICAL = """
    Fever | Cough | Nausea | Vomiting | Pain | Chest pain | Abdominal pain | Weakness | Asthma | Edema | Anemia
    Rash | Seizure | Stroke | Breast cancer | Colon cancer | Hypertension | Diabetes mellitus | Pneumonia | Allergy
    Upper limb weakness | Lower limb weakness | Long fingers | Long toes | Wide nasal bridge | Webbed neck
    Kidney failure | Kidney stone | Arteritis | Intoeing | Hypotonia | Scarring | Hepatosplenomegaly | Irrigation
    Microcephaly | Abnormal lip morphology | Umbilical hernia | Small umbilicus | Intestinal hypoplasia | Disease
    Cleft lip | Cleft palate | Lip pit | Hemophilia A | Hemophilia | Type 2 diabetes mellitus | Meniere disease
    E. coli infection | In labor | Tenderness | Coma | Joint swelling | Morning stiffness | Pallor | Fatigue
    Acute lymphoblastic leukemia; ALL | Filum terminale lipoma; LFT
    Rheumatoid arthritis; RA | Refractory anemia; RA
"""


def build(listing, edges=()):
    entries = [entry.strip().split("; ") for line in listing.strip().splitlines() for entry in line.split("|")]
    concepts = [Concept(label, label, synonyms=synonyms) for label, *synonyms in entries]
    return Terminology.of(concepts, [Edge(*edge) for edge in edges])


@pytest.fixture(scope="session")
def make_terminology():
    return build


@pytest.fixture(scope="session")
def clinical():
    return build(CLINICAL)


@pytest.fixture(scope="session")
def finder(clinical):
    return Finder(clinical)


@pytest.fixture(scope="session")
def as_notes():
    def frame(*texts):
        ids = [f"n{number}" for number in range(len(texts))]
        return pl.DataFrame({"note_id": ids, "text": list(texts)}, {"note_id": pl.String, "text": pl.String})

    return frame


@pytest.fixture(scope="session")
def find(finder, as_notes):
    """The mentions of some texts. Keywords are `MentionOptions`."""

    def run(*texts, terminology=None, corrections=None, cooccurrence=None, **options):
        chosen = finder
        if terminology or corrections or options:
            chosen = Finder(terminology or finder.terminology, MentionOptions(**options), corrections or Corrections())
        return pl.concat(find_mentions(as_notes(*texts), chosen, cooccurrence))

    return run


@pytest.fixture(scope="session")
def codes(find):
    return lambda *texts, **options: find(*texts, **options)["code"].to_list()
