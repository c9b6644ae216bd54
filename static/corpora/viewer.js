// Moves between a note's mentions and shows their candidates. Only the server cuts text by offsets.
import { bindKeys } from "../app.js";
import { askMeaning } from "./correction.js";

const viewer = document.getElementById("viewer");
const spans = JSON.parse(document.getElementById("span-data").textContent);
const addButton = document.getElementById("add-mention");
let current = null;

const shownText = () => viewer.querySelector(".note-text:not([hidden])");
const marks = () => [...shownText().querySelectorAll(".mention")];
const spansOf = (mark) => mark.dataset.spans.split(" ").map((position) => spans[position]);
const linkedOffset = () => Number(location.hash.match(/^#at-(\d+)$/)?.[1] ?? -1);
const markNear = (offset) => marks().find((mark) => Number(mark.dataset.end) > offset) ?? marks().at(-1);

/** A copy of a template with text in its slots. A fact that has no value is left out. */
function filled(id, values, actions) {
  const element = document.getElementById(id).content.firstElementChild.cloneNode(true);
  for (const slot of element.querySelectorAll("[data-slot]")) {
    slot.textContent = values[slot.dataset.slot];
    if (slot.matches("dd") && !slot.textContent) slot.hidden = slot.previousElementSibling.hidden = true;
  }
  for (const button of element.querySelectorAll("[data-act]")) {
    const action = actions[button.dataset.act];
    action ? button.addEventListener("click", action) : button.remove();
  }
  return element;
}

function candidateItem(span, candidate) {
  const { code, chosen, removed_by: rule } = candidate;
  const scores = ["ed", "ds"].filter((name) => candidate[name] !== null);
  const values = {
    ...candidate,
    fate: chosen ? "Chosen" : rule ? "Removed" : "Outscored",
    source: candidate.source || viewer.dataset.terminology,
    scores: scores.map((name) => `${name.toUpperCase()} ${candidate[name].toFixed(2)}`).join(" · "),
    context: ["negated", "uncertain", "family"].filter((name) => candidate[name]).join(", "),
    rule: rule ? `${rule[0].toUpperCase()}${rule.slice(1)}. ${candidate.reason}` : "",
  };
  const item = filled("candidate-template", values, {
    choose: !chosen && (() => askMeaning(span, { candidate })),
  });
  item.querySelector("a").href = `${viewer.dataset.concepts}${encodeURIComponent(code)}/`;
  item.querySelector(".badge").classList.toggle("success", chosen);
  return item;
}

const correct = (span) => askMeaning(span, { candidate: span.candidates.find(({ chosen }) => chosen) });
const never = (span) => askMeaning(span, { never: true });

function spanSection(span) {
  const section = filled("span-template", span, { correct: () => correct(span), never: () => never(span) });
  section.querySelector("ol").append(...span.candidates.map((candidate) => candidateItem(span, candidate)));
  return section;
}

/** Only one mention is a tab stop, so that Tab goes from it straight to its candidates. */
function makeTabStop(mark) {
  for (const other of viewer.querySelectorAll(".mention[tabindex='0']")) other.tabIndex = -1;
  if (mark) mark.tabIndex = 0;
}

function select(mark) {
  if (!mark) return;
  current?.removeAttribute("aria-current");
  (current = mark).setAttribute("aria-current", "true");
  makeTabStop(mark);
  document.getElementById("spans").replaceChildren(...spansOf(mark).map(spanSection));
  history.replaceState(null, "", `#at-${mark.dataset.start}`);
  mark.focus();
}

function step(by) {
  const all = marks();
  select(all.includes(current) ? all[all.indexOf(current) + by] : markNear(linkedOffset()));
}

function show(view) {
  sessionStorage.noteView = view;
  for (const part of viewer.querySelectorAll("[data-view]")) part.hidden = part.dataset.view !== view;
  for (const button of viewer.querySelectorAll("[data-shows]")) button.ariaPressed = button.dataset.shows === view;
  makeTabStop(marks()[0]);
  if (current) select(markNear(Number(current.dataset.start)));
}

/** Counted from the mark before it, whose offset the server gave. */
function offsetOf(range) {
  const mark = marks().findLast((other) => range.comparePoint(other, 0) < 0);
  const lead = new Range();
  lead.setStart(mark ?? shownText(), 0);
  lead.setEnd(range.startContainer, range.startOffset);
  return Number(mark?.dataset.start ?? 0) + [...lead.toString()].length;
}

function addMention() {
  const selection = getSelection();
  const inNote = [selection.anchorNode, selection.focusNode].every((node) => shownText().contains(node));
  const typed = { text: "", start: Number(current?.dataset.start ?? 0) };
  askMeaning(inNote ? { text: selection.toString(), start: offsetOf(selection.getRangeAt(0)) } : typed);
}

viewer.addEventListener("click", ({ target }) => {
  if (target.dataset.shows) show(target.dataset.shows);
  else if (target.dataset.spans && getSelection().isCollapsed) select(target);
});
viewer.addEventListener("keydown", (event) => {
  const by = { ArrowRight: 1, ArrowLeft: -1, Enter: 0, " ": 0 }[event.key];
  if (!event.target.dataset.spans || by === undefined || event.altKey || event.shiftKey) return;
  event.preventDefault();
  by && event.target === current ? step(by) : select(event.target);
});
addButton?.addEventListener("click", addMention);

const follow = (relation) => () => document.querySelector(`a[rel=${relation}]`)?.click();
bindKeys({
  j: () => step(1),
  k: () => step(-1),
  v: () => show(shownText().dataset.view === "chosen" ? "candidates" : "chosen"),
  n: follow("next"),
  p: follow("prev"),
  ...(addButton && {
    a: addMention,
    c: () => current && correct(spansOf(current)[0]),
    x: () => current && never(spansOf(current)[0]),
  }),
});

show(sessionStorage.noteView ?? "chosen");
// A link may lead to words that are no mention, or no longer one. The keys then carry on from there.
select(marks().find(({ dataset }) => Number(dataset.start) <= linkedOffset() && linkedOffset() < Number(dataset.end)));
