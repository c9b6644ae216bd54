// The workbench: what each key does.
import { api, bindKeys, toast } from "../app.js";
import { askForBulkAction, askForComment, askWhyNoTarget } from "./dialogs.js";
import { byId, counted, setup } from "./dom.js";
import { Draft } from "./draft.js";
import { ItemList, showCounts, waitsForMe } from "./list.js";
import { isIdle } from "./outbox.js";
import { drawDraft, drawItem } from "./pane.js";
import * as store from "./store.js";

const POLL_MS = 1500;
const BOUNCE_MS = 250;
const REVEAL_MS = 80;
const AHEAD = 2;

const list = new ItemList(`${store.mapUrl}items/`, show);
const tree = document.querySelector("concept-tree");
const report = (error) => toast(error.message);
let { revision, ranked } = setup;
let wanted; // the item that is on screen, or on its way there
let draft; // null while it is on its way, so that no key acts on an item that nobody has seen
let adding = false;
let revealing;
let shownAt = 0;

function redraw() {
  drawDraft(draft);
  document.querySelector("#candidates [aria-current]")?.scrollIntoView({ block: "nearest" });
  clearTimeout(revealing);
  const cursor = draft.cursor ?? Object.keys(draft.item.targets)[0];
  // Revealing clears the search, so it leaves the tree alone while the curator is in it.
  if (cursor) revealing = setTimeout(() => tree.contains(document.activeElement) || tree.reveal(cursor), REVEAL_MS);
}

function fetchAhead(options) {
  for (const row of [...list.waiting(wanted).slice(0, AHEAD), list.beside(wanted, 1)]) if (row) store.detail(row.id, options).catch(() => {});
}

async function show(id) {
  [wanted, draft] = [id, null];
  list.mark(id);
  const item = await store.detail(id).catch(report);
  if (wanted !== id || !item) return;
  [draft, shownAt] = [new Draft(item), performance.now()];
  list.update(item);
  byId("fresher").hidden = byId("refusal").hidden = byId("nothing").hidden = true;
  byId("current").hidden = false;
  drawItem(item, act);
  redraw();
  byId("item").scrollTop = 0;
  history.replaceState(null, "", `?${new URLSearchParams({ ...list.filter, item: id })}`);
  fetchAhead();
}

async function reload(id) {
  store.forgetAll();
  if (!(await list.load().catch(report))) return;
  id ??= (list.rows.find(waitsForMe) ?? list.rows[0])?.id;
  if (id) return show(id);
  [wanted, draft] = [null, null];
  [byId("current").hidden, byId("nothing").hidden] = [true, false];
}

function absorb({ items, counts }) {
  items.forEach((row) => list.update(row));
  if (counts) showCounts(counts);
}

/** Go back to the item whose change was refused, and say why above what it has become. */
async function refused(error, items) {
  store.forgetAll();
  for (const { id } of items) store.detail(id).then((item) => list.update(item), report);
  await show(items[0].id);
  if (wanted === items[0].id) Object.assign(byId("refusal"), { textContent: error.message, hidden: false });
  else report(error);
}

/** Save a decision, and move on without waiting for the server. */
function decide(items, state, editOf) {
  const [item] = items;
  const saved = (result) => {
    absorb(result);
    if (!result.step) store.detail(item.id).then((same) => list.update(same), report);
    const disputed = result.items.find((row) => row.state === "disputed");
    if (disputed) toast(`The other curator decided ${disputed.code} differently, so it waits to be reconciled.`, "info");
    else if (!next && waitsForMe(item)) toast("That was the last one in this list.", "success");
  };
  store.save(items, editOf).then(saved, (error) => refused(error, items));
  for (const { id } of items) list.update({ id, state, recheck: false, proposer: setup.me });
  const [next] = list.waiting(item.id);
  show(((waitsForMe(item) && next) || list.beside(item.id, 1) || item).id);
}

/** The state that the list shows for a decision until the server has answered. */
function outcome(settled) {
  const { state, proposer } = draft.item;
  if (setup.review === "second" && (state !== "proposed" || proposer === setup.me)) return "proposed";
  if (setup.review === "blind" && ["open", "sealed"].includes(state)) return "sealed";
  return settled;
}

/** Save a change that keeps the curator on the item, with its suggestions where they are. */
async function amend(edit) {
  const { item } = draft;
  try {
    absorb(await store.save([item], () => edit));
    const { flagged, history } = await store.detail(item.id);
    if (draft?.item !== item) return;
    if (edit.action === "reopen") show(item.id);
    else drawItem(Object.assign(item, { flagged, history }), act);
  } catch (error) {
    refused(error, [item]);
  }
}

const act = {
  approve() {
    const { item, chosen } = draft;
    const [first] = item.links;
    if (item.retired) return;
    if (chosen.size) decide(draft.items, outcome("mapped"), (each) => ({ action: "approve", targets: draft.targetsFor(each) }));
    else if (first && !first.target_code) decide(draft.items, outcome("no_map"), () => ({ action: "no_map", reason: first.no_map_reason, note: first.comment }));
    else toast("Pick a target first, or press X if there is none.", "info");
  },
  async noMap() {
    const { item, items } = draft;
    if (item.retired) return;
    const [state, earlier] = [outcome("no_map"), item.links.find((link) => !link.target_code)];
    const answer = await askWhyNoTarget(items, earlier?.no_map_reason ?? item.no_target_reason, earlier?.comment ?? "");
    if (answer) decide(items, state, () => ({ action: "no_map", ...answer }));
  },
  reject() {
    const code = draft.cursor;
    if (!code) return;
    if (draft.item.links.some((link) => link.target_code === code)) return toast("That is a target of this item. Press O to reopen it first.", "info");
    const restoring = draft.rejected.delete(code);
    if (!restoring) draft.reject(code);
    amend({ action: restoring ? "restore" : "reject", targets: [{ code }] });
    redraw();
  },
  flag() {
    draft.item.flagged = !draft.item.flagged;
    amend({ action: draft.item.flagged ? "flag" : "unflag" });
  },
  async comment() {
    const answer = await askForComment();
    if (answer?.comment.trim()) amend({ action: answer.flag ? "flag" : "comment", comment: answer.comment });
  },
  reopen: () => draft.item.links.length && amend({ action: "reopen" }),
  keep: () => draft.item.recheck && decide([draft.item], draft.item.state, () => ({ action: "keep" })),
  carry(to) {
    store.forgetAll();
    decide([draft.item], draft.item.state, () => ({ action: "carry", to }));
  },
  refresh() {
    store.forget(wanted);
    show(wanted);
  },
  siblings() {
    draft.toggleSiblings();
    drawDraft(draft);
  },
};

async function undo() {
  const allows = (step) => !step.bulk || confirm(`Undo your change to ${counted(step.item_count, "item")}?`);
  const { step, result } = await store.undo(allows);
  if (!step) toast("There is nothing to undo.", "info");
  if (!result) return;
  absorb(result);
  store.forgetAll();
  toast(`Undone: ${step.item_count > 1 ? counted(step.item_count, "item") : result.items[0].code}.`, "success");
  if (step.bulk) reload();
  else show(step.item ?? result.items[0].id);
}

async function actInBulk() {
  const { filter } = list;
  const { counts, revision } = await api(`${store.mapUrl}steps/bulk/?${new URLSearchParams(filter)}`);
  if (!Object.values(counts).some(Boolean)) return toast("This list is empty, so there is nothing to act on.", "info");
  const scope = [byId("filter").show.selectedOptions[0].text, filter.section, filter.q && `“${filter.q}”`].filter(Boolean).join(" · ");
  const answer = await askForBulkAction(counts, scope);
  if (!answer) return;
  const result = await store.saveInBulk({ ...filter, ...answer, revision });
  absorb(result);
  toast(`Changed ${counted(result.step?.item_count ?? 0, "item")}. Press Z to undo it.`, "success");
  reload();
}

async function poll() {
  const news = await api(`${store.mapUrl}items/changes/?since=${revision}`, undefined, { poll: true });
  if (!isIdle()) return; // it may be older than what the list already shows
  absorb(news);
  if (news.revision === revision && news.ranked === ranked) return;
  const reranked = news.ranked !== ranked;
  ({ revision, ranked } = news);
  store.forgetAll();
  fetchAhead({ poll: true });
  const shown = draft;
  if (!reranked || shown?.item.state !== "open") return;
  const { suggestions } = await store.detail(shown.item.id, { poll: true });
  const first = shown.candidates.find(({ code }) => !shown.rejected.has(code));
  const isNews = suggestions[0]?.code !== first?.code || (shown.rejected.size > 0 && suggestions.some(({ code }) => !shown.has(code)));
  if (draft === shown) byId("fresher").hidden = !isNews;
}

async function keepPolling() {
  if (!document.hidden) await poll().catch(() => {});
  setTimeout(keepPolling, POLL_MS);
}

// A key that bounces, or was pressed before its item appeared, must not decide that item.
let [lastKey, lastTime] = ["", 0];
document.addEventListener(
  "keydown",
  (event) => {
    const isEarly = event.timeStamp < shownAt || (event.key === lastKey && event.timeStamp - lastTime < BOUNCE_MS);
    const bounced = isEarly && ["Enter", "r", "R", "="].includes(event.key);
    [lastKey, lastTime] = [event.key, event.timeStamp];
    if (!bounced || (event.key !== "Enter" && event.target.closest("input, textarea"))) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

const onItem = (action) => (event) => draft && action(event);
const choosing = (change) =>
  onItem((event) => {
    change(event);
    redraw();
  });
const step = (by) => () => list.beside(wanted, by) && show(list.beside(wanted, by).id);
const arrow = (by) => (event) => (event.target === byId("items") ? step(by)() : choosing(() => draft.move(by))());
const search = (asWell) => () => {
  tree.focusSearch();
  adding = asWell;
};
const pick = (at) =>
  choosing(() => {
    if (draft.candidates[at]) draft.pick(draft.candidates[at].code);
    else document.querySelectorAll(".heir")[at]?.focus();
  });

const KEYS = {
  ...Object.fromEntries([..."123456789"].map((digit) => [digit, pick(digit - 1)])),
  Enter: onItem(act.approve),
  r: onItem(act.reject),
  x: onItem(act.noMap),
  f: onItem(act.flag),
  c: onItem(act.comment),
  o: onItem(act.reopen),
  s: onItem(act.siblings),
  u: onItem(act.refresh),
  "=": onItem(act.keep),
  " ": choosing(({ target }) => (target.matches("input") ? target.click() : draft.cursor && draft.toggle(draft.cursor))),
  e: choosing(({ shiftKey }) => draft.turn("relation", shiftKey ? -1 : 1)),
  p: choosing(({ shiftKey }) => draft.turn("perspective", shiftKey ? -1 : 1)),
  n: () => document.querySelector(".target.focused input")?.focus(),
  w: () => (byId("whole").ariaPressed = byId("item").classList.toggle("whole")),
  h: () => byId("history").toggleAttribute("open") && byId("history").scrollIntoView({ block: "nearest" }),
  ArrowDown: arrow(1),
  ArrowUp: arrow(-1),
  j: step(1),
  k: step(-1),
  ArrowRight: step(1),
  ArrowLeft: step(-1),
  "/": search(false),
  a: search(true),
  t: () => tree.focusTree(),
  l: () => byId("filter").q.focus(),
  b: () => actInBulk().catch(report),
  z: () => undo().catch(report),
  "?": () => byId("keys-dialog").showModal(),
};
bindKeys(KEYS);

// Shift and a digit give a sign that differs between keyboards, so this goes by the key's place.
document.addEventListener("keydown", (event) => {
  const other = event.shiftKey && !(event.key in KEYS) && draft?.candidates[event.code.replace("Digit", "") - 1];
  if (other && !event.target.closest("dialog, select, textarea, input:not([type=checkbox])")) choosing(() => draft.toggle(other.code))();
});

byId("bench").addEventListener("click", (event) => {
  const button = event.target.closest("[data-key]");
  if (button && event.detail < 2) KEYS[button.dataset.key](event);
});
// A clicked button must not keep the focus, or Enter would press it again.
byId("bench").addEventListener("mousedown", (event) => {
  if (!event.target.closest("button, summary, #items [role=option]")) return;
  event.preventDefault();
  document.activeElement.blur();
});
byId("candidates").addEventListener("click", ({ target }) => {
  const code = target.closest("li")?.code;
  if (code && !getSelection().toString()) choosing(() => (target.matches("input") ? draft.toggle(code) : draft.pick(code)))();
});
byId("targets").addEventListener("keydown", (event) => {
  if (!["Enter", "Escape"].includes(event.key)) return;
  event.stopPropagation();
  event.target.blur();
});

tree.addEventListener("focusout", () => setTimeout(() => (adding &&= tree.contains(document.activeElement))));
tree.addEventListener("concept-pick", async ({ detail: { code, active } }) => {
  const [picking, asWell] = [draft, adding || draft?.chosen.size > 1];
  if (!active) return toast(`${code} is retired, so it cannot be a target.`);
  if (!picking || picking.item.retired) return;
  draft = null;
  document.activeElement.blur();
  const concept = await api(`${store.mapUrl}items/${picking.item.id}/candidate/?${new URLSearchParams({ code })}`).catch(report);
  if (wanted !== picking.item.id) return;
  draft = picking;
  if (concept) draft.include(concept, { asWell });
  redraw();
});

let typing;
byId("filter").addEventListener("input", ({ target }) => {
  clearTimeout(typing);
  typing = setTimeout(reload, target.name === "q" ? 200 : 0);
});
byId("filter").addEventListener("keydown", (event) => {
  if (!["Enter", "Escape"].includes(event.key)) return;
  event.preventDefault();
  event.stopPropagation();
  event.target.blur();
});
byId("bench").addEventListener("change", ({ target }) => target.matches("select:hover") && target.blur());

const asked = new URLSearchParams(location.search);
for (const field of byId("filter").elements) if (asked.has(field.name)) field.value = asked.get(field.name);
byId("filter").show.value ||= "all";
showCounts(setup.counts);
await customElements.whenDefined("concept-tree");
await reload(Number(asked.get("item")) || undefined);
setTimeout(keepPolling, POLL_MS);
