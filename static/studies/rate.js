// The rating screen. It holds the next pairs ready, so an answer shows the next one at once and is saved behind it.

import { api, bindKeys, toast } from "../app.js";
import { Outbox } from "./outbox.js";

const SETTLE_MS = 200; // nobody reads a pair this fast, so a key pressed sooner was meant for the one before
const USUAL_SECONDS = 8;
const WORDS = { yes: "Yes", maybe: "Maybe", no: "No", skip: "Skipped" };

const $ = (id) => document.getElementById(id);
const setup = JSON.parse($("setup").textContent);
const kept = (name) => JSON.parse(localStorage.getItem(`${setup.store}:${name}`));
const keep = (name, value) => localStorage.setItem(`${setup.store}:${name}`, JSON.stringify(value));

const named = ({ label, code }) => `${label} (${code})`; // two concepts may share a label

const cards = new Map();
const undoable = [];
const practice = kept("practised") ? [] : (setup.practice ?? []);
let practised = 0;
let server = null; // its last word on the queue
let review = setup.review;
let shown = null;
let shownAt = 0;
let hiddenAt = 0;

const wanted = () => ({ ahead: setup.review ? 0 : setup.ahead, held: [...cards.keys()].filter((id) => queue().open.includes(id)) });
const outbox = new Outbox(setup.store, {
  send: (entry, options) => api(`${setup.queue}${entry.id}/answer/`, { ...entry, ...wanted() }, options),
  refresh: (options) => api(`${setup.queue}next/`, wanted(), options),
  received(reply) {
    server = reply;
    for (const card of reply.pairs) if (!cards.has(card.id)) cards.set(card.id, card);
  },
  refused(entry, error) {
    undoable.splice(0, Infinity, ...undoable.filter((card) => card.id !== entry.id));
    Object.assign($("refused"), { textContent: `Not saved. ${error.message}`, hidden: false });
  },
  changed: draw,
});

/** The queue as it will be once the outbox is empty. */
function queue() {
  let [open, done] = [server?.upcoming ?? [], server?.done ?? 0];
  for (const { id, answer } of outbox.entries) {
    const others = open.filter((other) => other !== id);
    done += Number(open.includes(id)) - Number(!answer);
    open = answer ? others : [id, ...others];
  }
  return { open, done };
}

const isPractice = () => practised < practice.length;
const isStopped = () => [403, 404, 409].includes(outbox.error?.status);

function current() {
  if (isStopped()) return null;
  if (setup.review) return review;
  return isPractice() ? practice[practised] : (cards.get(queue().open[0]) ?? null);
}

// Drawing

function draw() {
  const card = current();
  if (card !== shown) {
    [shown, shownAt] = [card, performance.now()];
    // The server has drawn the card, and escaped its text.
    $("pair").replaceChildren(document.createRange().createContextualFragment(card?.html ?? ""));
    $("pair").dataset.id = card?.id ?? "";
    $("announce").textContent = card ? `${card.left.label}, and ${card.right.label}` : "";
    scrollTo(0, 0);
  }
  const finished = !card && !outbox.error && !outbox.entries.length && server;
  if (finished && setup.review && $("refused").hidden) return location.assign(setup.answers);
  $("finished").hidden = !finished || Boolean(setup.review);
  $("waiting").hidden = Boolean(card || finished || outbox.error?.status);
  $("waiting").textContent = outbox.error ? "More pairs come once the connection is back." : "Getting your next pair…";
  $("practice").hidden = !card || !isPractice();
  $("practice-count").textContent = `Practice pair ${practised + 1} of ${practice.length}.`;
  for (const button of document.querySelectorAll("[data-answer], [data-remark]")) button.disabled = !card;
  for (const button of document.querySelectorAll("[data-answer]")) {
    button.classList.toggle("chosen", Boolean(review) && review.answer === button.dataset.answer);
  }
  $("undo").disabled = !undoable.length || isStopped();
  drawRemark();
  drawProgress();
  drawSaving();
}

function drawRemark() {
  const flagged = [shown?.left, shown?.right].find((concept) => concept && concept.code === shown.flagged);
  const parts = [flagged && `Flagged as wrong: ${named(flagged)}.`, shown?.comment && `“${shown.comment}”`];
  const text = parts.filter(Boolean).join(" ");
  Object.assign($("remark"), { textContent: `${text} This is saved with your answer.`, hidden: !text });
}

function drawProgress() {
  if (!server) return;
  const { done } = queue();
  const total = Math.max(server.total, done);
  const pace = (kept("pace") ?? []).sort((a, b) => a - b);
  const minutes = Math.ceil(((total - done) * (pace.length < 5 ? USUAL_SECONDS : pace[pace.length >> 1])) / 60);
  const left = minutes < 120 ? `${minutes} min` : `${Math.round(minutes / 60)} hours`;
  $("count").textContent = `${done.toLocaleString("en")} of ${total.toLocaleString("en")}`;
  $("minutes").textContent = minutes ? `about ${left} left` : "";
  Object.assign($("progress"), { max: total || 1, value: done });
}

function drawSaving() {
  const { error, entries } = outbox;
  const unsaved = `${entries.length} answer${entries.length === 1 ? "" : "s"}`;
  $("saving").textContent = !entries.length ? (server?.done ? "✓ Saved" : "") : error ? `${unsaved} not saved yet` : "Saving…";
  $("saving").classList.toggle("late", Boolean(error && entries.length));
  $("trouble").hidden = !error;
  if (!error) return;
  const cause = { 401: "You have been signed out.", 404: "This pair is no longer in your queue." }[error.status];
  const safe = entries.length ? ` This browser keeps your ${unsaved}, and keeps trying.` : "";
  $("trouble-text").textContent = (cause ?? error.message) + safe;
  $("sign-in").hidden = error.status !== 401;
  $("discard").hidden = !entries.length || !isStopped();
}

// Acting

function answer(choice) {
  const card = shown;
  const milliseconds = performance.now() - shownAt;
  if (!card || milliseconds < SETTLE_MS) return;
  const button = document.querySelector(`[data-answer="${choice}"]`);
  button.animate([{ background: "var(--accent)", color: "var(--on-accent)" }, {}], 260);
  if (isPractice()) {
    if (++practised === practice.length) endPractice();
  } else {
    const { id, comment, flagged, path_shown } = card;
    const seconds = Math.round(milliseconds) / 1000;
    outbox.add({ id, answer: choice, comment, flagged, path_shown, seconds, change: Boolean(review) });
    if (review) review = null;
    else undoable.push(card);
    keep("pace", [...(kept("pace") ?? []), seconds].slice(-30));
    $("last").textContent = `${WORDS[choice]}: ${card.left.label} · ${card.right.label}`;
    $("refused").hidden = true;
  }
  draw();
}

function endPractice() {
  practised = practice.length;
  keep("practised", true);
  $("last").textContent = "Practice is over. Your answers count from here on.";
  draw();
}

function undo() {
  if ($("undo").disabled) return toast("There is nothing to undo here. Change earlier answers under “My answers”.", "info");
  const card = undoable.pop();
  outbox.add({ id: card.id, answer: null });
  $("last").textContent = "Undone. Answer this pair again.";
  draw();
}

function openRemark(focus) {
  if (!shown) return;
  const { elements } = $("remark-form");
  for (const side of ["left", "right"]) {
    $(`flag-${side}`).value = shown[side].code;
    $(`flag-${side}-label`).textContent = named(shown[side]);
  }
  elements.flagged.value = shown.flagged;
  $("flag-none").checked = !shown.flagged;
  elements.comment.value = shown.comment;
  $("remark-dialog").showModal();
  (focus === "flag" ? $("remark-form").querySelector(":checked") : elements.comment).focus();
}

$("remark-form").addEventListener("submit", ({ target: { elements } }) => {
  if (shown) Object.assign(shown, { comment: elements.comment.value.trim(), flagged: elements.flagged.value });
  draw();
});
$("remark-form").elements.comment.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  event.target.form.requestSubmit();
});

document.addEventListener("click", ({ target }) => {
  const { answer: choice, remark } = target.closest("button")?.dataset ?? {};
  if (choice) answer(choice);
  if (remark) openRemark(remark);
});
$("undo").addEventListener("click", undo);
$("end-practice").addEventListener("click", endPractice);
$("discard").addEventListener("click", () => confirm("Discard the oldest unsaved answer?") && outbox.discard());
bindKeys({
  y: () => answer("yes"),
  m: () => answer("maybe"),
  n: () => answer("no"),
  s: () => answer("skip"),
  c: () => openRemark("comment"),
  f: () => openRemark("flag"),
  z: undo,
  "?": () => $("help").showModal(),
});

// Time in another tab is not time spent on the pair, and the queue may have moved on there.
document.addEventListener("visibilitychange", () => {
  if (document.hidden) hiddenAt = performance.now();
  else shownAt += performance.now() - Math.max(hiddenAt, shownAt);
});
addEventListener("focus", () => outbox.refresh());
addEventListener("beforeunload", (event) => {
  if (outbox.entries.length && outbox.error?.status !== 401) event.preventDefault();
});

draw();
outbox.flush();
