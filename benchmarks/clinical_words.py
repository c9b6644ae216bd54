"""Made-up clinical terms: common words are real, rare ones are built from parts, and draws follow Zipf's law."""

import itertools
import re

import numpy as np
import polars as pl


def _words(text: str) -> list[str]:
    return [word.replace("_", " ") for word in text.split()]


def _joined(*parts: str) -> list[str]:
    return ["".join(pieces) for pieces in itertools.product(*map(str.split, parts))]


_ROOTS = (
    "nephr cardi hepat gastr enter col arthr oste my neur derm angi bronch pneum cyst encephal rhin ot laryng "
    "pharyng thyr aden lymph splen pancreat cholecyst proct hyster orchi retin kerat chondr myel phleb pyel ureter "
    "urethr mast"
)
_SYLLABLES = "al ber cor dan el fen gar hol ir jan kel lor mar nor os pel ros sten tal ul ver wil zan"
_VOCABULARY = {
    "site": _words(
        "skin lung heart kidney liver knee hip chest abdomen back neck eye hand foot shoulder brain colon stomach "
        "breast bladder spine femur ankle wrist elbow ear nose throat pelvis prostate uterus ovary thyroid pancreas "
        "spleen esophagus duodenum rectum gallbladder aorta coronary_artery carotid_artery mitral_valve retina "
        "cornea tibia humerus radius skull mandible tongue larynx trachea pleura ureter urethra cervix testis "
        "lymph_node bone_marrow spinal_cord finger toe thumb forearm thigh scalp eyelid tonsil appendix "
        "adrenal_gland lumbar_vertebra"
    )
    + _joined("sub supra infra peri para retro inter", _ROOTS, "ium ula"),
    "part": _words(
        "wall artery vein nerve muscle tendon ligament mucosa lobe capsule duct surface branch fascia joint"
    ),
    "side": _words(
        "left right upper lower anterior posterior medial lateral proximal distal superficial deep bilateral"
    ),
    "lesion": _words(
        "pain disorder injury infection fracture neoplasm swelling inflammation ulcer cyst abscess hemorrhage "
        "stenosis mass laceration carcinoma obstruction edema atrophy hypertrophy burn contusion tenderness "
        "weakness deformity dislocation fistula polyp necrosis fibrosis thrombosis embolism aneurysm hernia rupture "
        "calculus numbness"
    ),
    "disease": _words(
        "hypertension diabetes_mellitus anemia asthma pneumonia fever cough nausea vomiting headache depression "
        "anxiety dyspnea diarrhea fatigue obesity seizure stroke sepsis heart_failure renal_failure dementia rash "
        "dizziness gout"
    )
    + _joined(_ROOTS, "itis osis opathy algia oma omegaly osclerosis orrhagia omalacia oplasia ectasia olithiasis"),
    "quality": _words(
        "acute chronic congenital primary secondary malignant benign recurrent severe mild traumatic open closed "
        "idiopathic familial diffuse localized postoperative bacterial viral neonatal juvenile progressive ischemic "
        "allergic toxic atypical persistent metastatic hereditary drug-induced intermittent partial complete"
    ),
    "action": _words(
        "excision repair biopsy examination removal drainage incision reconstruction radiography ultrasonography "
        "injection replacement transplantation aspiration fixation endoscopy dilation ligation resection suture"
    ),
    "operation": _joined(_ROOTS, "ectomy otomy ostomy oplasty oscopy ography opexy orrhaphy olysis"),
    "way": _words("percutaneous open laparoscopic endoscopic total partial radical diagnostic emergency revision"),
    "drug": _words("aspirin insulin lisinopril metformin warfarin heparin morphine prednisone furosemide penicillin")
    + _joined(_SYLLABLES, _SYLLABLES, "olol pril statin mycin azole umab idine oxacin"),
    "form": _words("oral_tablet oral_capsule injection oral_solution cream eye_drops patch suppository inhaler"),
    "dose": [
        f"{amount} {unit}" for amount in (10, 5, 20, 50, 100, 25, 1, 2, 250, 500, 40, 75) for unit in ("mg", "mcg")
    ],
    "genus": _joined(_SYLLABLES, _SYLLABLES, "ococcus ella obacter omyces ovirus"),
    "species": _joined(_SYLLABLES, "ensis icus osa ii atum"),
    "name": [word.capitalize() for word in _joined(_SYLLABLES, _SYLLABLES, "son berg ini ley")],
    "measure": _words("level size function volume pressure rate length color score range_of_motion temperature"),
    "device": _words("catheter prosthesis stent implant needle splint tube clamp electrode graft dressing"),
}

_SUBTYPES = ["{quality}", "{name} type", "{side}"]

# Other words for the same thing, from which synonyms are made.
REWORDINGS = {
    "neoplasm": "tumor",
    "disorder": "disease",
    "hemorrhage": "bleeding",
    "excision": "surgical removal",
    "injury": "trauma",
    "edema": "oedema",
    "radiography": "X-ray",
    "carcinoma": "cancer",
    "calculus": "stone",
    "stenosis": "narrowing",
    "congenital": "inborn",
    "due to": "caused by",
    "structure": "region",
    "oral": "by mouth",
}


def draw(values: list[str] | pl.Series, count: int, random: np.random.Generator) -> pl.Series:
    """The value of rank r comes with a chance in proportion to 1 / (r + 2)."""
    weights = 1 / (np.arange(len(values)) + 3)
    return pl.Series(values).gather(random.choice(len(values), count, p=weights / weights.sum()))


def terms(templates: list[str], count: int, random: np.random.Generator) -> pl.Series:
    """`count` different terms from templates such as "{lesion} of {site}", the shortest first."""
    found = pl.Series([], dtype=pl.String)
    for _ in range(6):
        drawn = []
        for template in templates:
            slots = re.findall(r"{(\w+)}", template)
            words = [pl.lit(draw(_VOCABULARY[slot], 3 * count // len(templates) + 1, random)) for slot in slots]
            drawn.append(pl.select(pl.format(re.sub(r"{\w+}", "{}", template), *words)).to_series())
        found = pl.concat([found, pl.concat(drawn).shuffle(seed=count)]).unique(maintain_order=True)
        if len(found) >= count:
            break
        templates = [f"{template}, {random.choice(_SUBTYPES)}" for template in templates]
    else:
        raise ValueError(f"The templates give fewer than {count:,} terms.")
    return found.head(count).to_frame("term").sort(pl.col("term").str.len_chars(), "term").to_series()
