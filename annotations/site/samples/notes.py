"""Synthetic notes about invented patients of a kidney service."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from itertools import islice
from pathlib import Path
from random import Random
from typing import NamedTuple

from annotations.site.samples.files import write_csv
from annotations.site.samples.wording import KINDS, Problem, Topic, names_of, phrases, problems

COUNT, LENGTH = 1200, 1500
OVERHEAD = 400  # characters of headings and closing lines, and of the last summary's overrun
FIRST_DAY = date(2022, 1, 3)
TELEPHONE = "Telephone encounter"
FOOTER = "Synthetic sample note."
TELEPHONE_SHARE, COPIED_SHARE, BLAND_SHARE = 0.1, 0.02, 0.25
RAISED = {"diagnoses": 0.75, "symptoms": 0.35, "signs": 0.6, "results": 0.5}  # the chance that a visit brings one up

# Each note type's headings for the story, the examination, the results and the plan.
HEADINGS = {
    "Nephrology consult": ("HISTORY OF PRESENT ILLNESS", "PHYSICAL EXAMINATION", "LABORATORY DATA", "IMPRESSION"),
    "Clinic note": ("History of Present Illness", "Physical Exam", "Labs", "Assessment and Plan"),
    "Dialysis note": ("Subjective", "Objective", "Labs", "Assessment and Plan"),
    "Admission note": ("HISTORY OF PRESENT ILLNESS", "PHYSICAL EXAMINATION", "RESULTS", "ASSESSMENT AND PLAN"),
}


class Note(NamedTuple):
    note_id: str
    patient: str
    date: str
    note_type: str
    text: str


class _Patient:
    """Keeps the same problems, diagnoses, medicines and family from note to note."""

    def __init__(self, random: Random, length: int, extra_terms: Sequence[str]) -> None:
        self.random, self.length, self.extra_terms = random, length, extra_terms
        stages = problems("stages")
        self.stage = random.choices(stages, [stage.share for stage in stages])[0]
        self.sex = random.choice(("woman", "man"))
        self.born = FIRST_DAY - timedelta(days=random.randrange(42 * 365, 86 * 365))
        self.problems = [self.stage]
        self.problems += self._draw("conditions")
        self.topics = [topic for problem in self.problems for topic in problem.topics]
        self.diagnoses = {topic: self._choose_concept(topic) for topic in self.topics if topic.kind == "diagnoses"}
        self.medications = [drug.fill(random) for problem in self.problems for drug in problem.medications]
        self.family = self._phrase("family", random.choice(names_of(random.choice(phrases("inherited")).fill(random))))
        self.social = self._phrase("social")

    def visits(self) -> Iterator[tuple[date, str, str]]:
        random = self.random
        day, previous = FIRST_DAY + timedelta(days=random.randrange(500)), None
        for _ in range(random.randint(2, 7)):
            day += timedelta(days=random.randint(7, 90))
            if previous and random.random() < TELEPHONE_SHARE:
                yield day, TELEPHONE, " ".join([*(line.sentence(random) for line in phrases("telephone")), FOOTER])
                continue
            if not previous or random.random() > COPIED_SHARE:
                previous = self._visit(day, first=not previous)
            yield day, *previous

    def _visit(self, day: date, first: bool) -> tuple[str, str]:
        random = self.random
        episodes = self._draw("episodes")[:1]
        acute = [topic for episode in episodes for topic in episode.topics]
        topics = acute + [
            topic for topic in self.topics if topic is self.topics[0] or random.random() < RAISED[topic.kind]
        ]
        said: dict[str, list[str]] = {kind: [] for kind in KINDS}
        for topic in topics:
            said[topic.kind].append(self._describe(topic, 0 if topic in acute else BLAND_SHARE))

        note_type = self._note_type(episodes, first)
        story, examination, results, plan = HEADINGS[note_type]
        history = [random.choice(names) for names in self.diagnoses.values()]
        opening = f"{(day - self.born).days // 365}-year-old {self.sex} with {' and '.join(history[:2])}."
        labs = " ".join(problem.labs.fill(random) for problem in (self.stage, *episodes)).strip()
        advice = [line.sentence(random) for line in random.sample(phrases("counseling"), 2)]
        sections = {
            story: " ".join([opening, *(said["symptoms"] or ["Feels much as usual."]), *self._extras(2)]),
            "Interval History": "",
            "Past Medical History": "\n".join(f"- {name}" for name in history) if first or acute else "",
            "Medications": "\n".join(f"- {drug}" for drug in self.medications),
            "Family History": self.family if first else "",
            "Social History": self.social if first else "",
            "Review of Systems": self._denials(" ".join(line for kind in KINDS for line in said[kind])),
            examination: " ".join([self._phrase("vitals"), self._phrase("examination"), *said["signs"]]),
            results: " ".join([labs, *said["results"]]),
            plan: "\n".join(f"{number}. {line}" for number, line in enumerate(said["diagnoses"], start=1)),
        }
        room = self.length * random.uniform(0.7, 1.3) - sum(map(len, sections.values())) - OVERHEAD
        sections["Interval History"] = self._earlier_visits(day, room)
        blocks = [f"{name.upper() if story.isupper() else name}:\n{text}" for name, text in sections.items() if text]
        return note_type, "\n\n".join([*blocks, " ".join(advice), FOOTER])

    def _note_type(self, episodes: list[Problem], first: bool) -> str:
        if any(episode.name in ("dehydration", "bacteremia", "encephalopathy") for episode in episodes):
            return "Admission note"
        if self.stage.name == "dialysis":
            return "Dialysis note"
        return "Nephrology consult" if first else "Clinic note"

    def _describe(self, topic: Topic, bland_share: float = BLAND_SHARE) -> str:
        random = self.random
        name = random.choice(self.diagnoses.get(topic) or self._choose_concept(topic))
        if random.random() < bland_share:
            return self._phrase(topic.kind, name)
        return random.choice(topic.sentences).sentence(random, name)

    def _denials(self, said: str) -> str:
        """Denies a few symptoms that the note has not named, under any of their names."""
        said = said.lower()
        problem_list = self.random.sample([*problems("conditions"), *problems("episodes")], 4)
        denied = [
            self.random.choice(topic.names[0])
            for problem in problem_list
            for topic in problem.topics
            if topic.kind == "symptoms"
            and problem not in self.problems
            and not any(name.lower() in said for names in topic.names for name in names)
        ]
        return self._phrase("denial", " or ".join(list(dict.fromkeys(denied))[:2])) if denied else ""

    def _earlier_visits(self, day: date, room: float) -> str:
        """Dated summaries, which bring a note to about its length."""
        random, lines = self.random, []
        while room > 0:
            day -= timedelta(days=random.randint(20, 70))
            remarks = [self._describe(topic) for topic in random.sample(self.topics, min(3, len(self.topics)))]
            lines.append(" ".join([f"{day}:", self.stage.labs.fill(random), *remarks, *self._extras(2)]))
            room -= len(lines[-1]) + 1
        return "\n".join(lines)

    def _extras(self, count: int) -> list[str]:
        terms = self.random.choices(self.extra_terms, k=count) if self.extra_terms else []
        return [self._phrase("extra", term) for term in terms]

    def _draw(self, group: str) -> list[Problem]:
        traits, drawn = {self.sex, *(problem.name for problem in self.problems)}, []
        for problem in problems(group):
            if problem.befalls(traits, self.random):
                traits.add(problem.name)
                drawn.append(problem)
        return drawn

    def _choose_concept(self, topic: Topic) -> list[str]:
        """Writers favour a topic's first concepts."""
        return topic.names[int(len(topic.names) * self.random.random() ** 1.3)]

    def _phrase(self, purpose: str, subject: str = "") -> str:
        return self.random.choice(phrases(purpose)).sentence(self.random, subject)


def generate_notes(
    count: int = COUNT, seed: int = 0, *, length: int = LENGTH, extra_terms: Iterable[str] = ()
) -> Iterator[Note]:
    """Notes of roughly `length` characters (about 1,200 at the least), a patient at a time.

    `extra_terms` are further names to mention, in sentences that say nothing about them.
    """
    random, terms = Random(seed), list(extra_terms)
    visits = (
        (f"P{patient:05}", day.isoformat(), note_type, text)
        for patient in range(1, count + 1)
        for day, note_type, text in _Patient(random, length, terms).visits()
    )
    for number, visit in enumerate(islice(visits, count), start=1):
        yield Note(f"N{number:06}", *visit)


def write_notes(
    path: Path, count: int = COUNT, seed: int = 0, *, length: int = LENGTH, extra_terms: Iterable[str] = ()
) -> Path:
    """Write `generate_notes` as CSV."""
    return write_csv(path, Note._fields, generate_notes(count, seed, length=length, extra_terms=extra_terms))
