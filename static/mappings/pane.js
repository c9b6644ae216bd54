// The middle pane: the item, its candidates, and what Enter will approve.
import { byId, code, counted, fill, h, key, setup } from "./dom.js";
import { isNewTarget } from "./draft.js";

const TONES = { mapped: "success", no_map: "success", proposed: "info", sealed: "info", disputed: "warning" };
const MAX_NUMBERED = 9;
const SHORT_WORDING = 240;

const badge = (text, tone) => h(tone ? `span.badge.${tone}` : "span.badge", {}, text);
const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
const fact = (name, values) => values?.length > 0 && [h("dt", {}, name), h("dd", {}, values.join("; "))];

function sentence(relation, source, target) {
  const parts = setup.relations[relation].sentence.split(/“\{(source|target)\}”/);
  return parts.map((part, at) => (at % 2 ? h("q", {}, { source, target }[part]) : h("span", {}, part)));
}

function said(link) {
  if (!link.target_code) return ["No target", link.no_map_reason && ` (${setup.reasons[link.no_map_reason].toLowerCase()})`];
  const how = [setup.relations[link.relation].label, link.perspective].filter(Boolean).join(", ").toLowerCase();
  return [code(link.target_code), ` ${link.target_label} `, h("span.muted", {}, `(${how})`)];
}

const statements = (links) => links.map((link) => h("div", {}, said(link), link.comment && h("span.muted", {}, ` “${link.comment}”`)));

function standing({ links, state, blind_decisions: pair }) {
  const [first] = links;
  const by = first && [first.author && `By ${first.author}`, first.reviewer && `reviewed by ${first.reviewer}`, first.bulk && "in bulk"];
  return [
    first && h(`div.notice.${TONES[state]}`, {}, statements(links), h("div.small.muted", {}, by.filter(Boolean).join(", "))),
    state === "disputed" && h("div.notice.warning.pair", {}, pair.map((each) => h("div", {}, h("strong", {}, each.curator), statements(each.links)))),
  ];
}

function notice(item, { kind, side, code: changed, old_label: old, new_label: label, differences, replacements }, act) {
  const what = side === "source" ? "This item" : [code(changed), ` ${old || label}`];
  const verb = { retired: " was retired.", reworded: " was reworded.", added: " is new in this release." }[kind];
  const heirs = item.retired && kind === "retired" && side === "source" && item.links.length ? replacements : [];
  return h(
    "div.notice.warning.stack.tight",
    {},
    h("div", {}, what, verb),
    differences.map(({ field, old, new: now }) => h("div.small", {}, h("span.muted", {}, `${field}: `), h("del", {}, old), " ", h("ins", {}, now))),
    heirs.map((heir, at) => h("button.button.heir", { onclick: () => act.carry(heir.code) }, key(at + 1), "Carry the decision to", code(heir.code), heir.label)),
  );
}

/** A long question opens with instructions that many items share, so its end is what shows at first. */
function wording(text) {
  const ownStart = text.length > SHORT_WORDING ? text.slice(0, -SHORT_WORDING / 2).lastIndexOf(". ") + 1 : 0;
  return h("p", {}, ownStart > 0 && [h("span.if-brief.muted", {}, "…"), h("span.if-whole.muted", {}, text.slice(0, ownStart))], text.slice(ownStart));
}

/** Of a sibling's label, the words that the item's does not start with. */
function difference(label, other) {
  const [own, words] = [label.split(" "), other.split(" ")];
  return words.slice(Math.max(0, words.findIndex((word, at) => word !== own[at]))).join(" ");
}

function itemFacts(concept) {
  return h(
    "dl.facts.small",
    {},
    fact("Also called", concept.other_names),
    !concept.wording && fact("Kind of", concept.parents.map(({ label }) => label)),
    concept.frequency !== null && fact("Frequency", [concept.frequency.toLocaleString()]),
    concept.properties.map(({ name, value }) => fact(name, [value])),
  );
}

export function drawItem(item, act) {
  const { concept } = item;
  const answers = concept?.answers.filter((answer) => !["-", "^"].includes(answer.code)) ?? [];
  fill("item-section", item.section);
  fill("item-code", item.code);
  fill("item-label", item.label);
  fill("item-badges", item.flagged && badge("⚑ Flagged", "warning"), badge(setup.states[item.state], TONES[item.state]));
  fill(
    "item-facts",
    concept?.wording && concept.wording !== item.label && wording(concept.wording),
    concept?.definitions.map((text) => h("p.definition", {}, text)),
    concept && itemFacts(concept),
    answers.length > 0 && h("p.answers", {}, answers.map((answer) => h("span", {}, code(answer.code), `\u00a0${answer.text} `))),
  );
  const reason = setup.reasons[item.no_target_reason];
  const newTargets = item.notices.filter(isNewTarget).length;
  fill(
    "item-standing",
    item.notices.filter((each) => !isNewTarget(each)).map((each) => notice(item, each, act)),
    newTargets > 0 && h("p.notice.warning", {}, `This release adds ${counted(newTargets, "concept")} that may suit it better, listed below.`),
    standing(item),
    item.state === "open" && item.no_target && h("p.notice", {}, "This item probably has no target", reason && ` (${reason.toLowerCase()})`, ". Press ", key("X"), " to say so."),
  );
  byId("keep").hidden = !item.recheck;
  byId("keep").lastChild.textContent = item.retired ? "Let it go" : item.links.length ? "Keep as it is" : "Mark as seen";
  for (const id of ["approve", "reject", "no-map"]) byId(id).hidden = item.retired;
  byId("reopen").hidden = item.retired || !item.links.length;
  byId("flag").ariaPressed = item.flagged;
  drawHistory(item.history);
}

function drawHistory(history) {
  byId("history").hidden = !history.length;
  fill("history-count", history.length);
  const entry = (each) =>
    h(
      "li",
      {},
      h("div", {}, h("strong", {}, each.curator), ` ${each.action.toLowerCase()} `, each.bulk && badge("In bulk"), each.blind && badge("Blind"), h("time.muted", {}, when(each.time))),
      each.what && h("div", {}, each.what),
      each.comment && h("blockquote", {}, each.comment),
      each.what && each.offered.length > 0 && h("div.muted", {}, `Offered: ${each.offered.join(", ")}`),
    );
  fill("history-entries", history.map(entry));
  const comment = history.find((each) => each.comment);
  fill("item-comment", comment && h("blockquote.small", {}, h("strong", {}, `${comment.curator}: `), comment.comment));
}

function confidence({ confidence, confident }) {
  if (confidence == null) return null;
  const bar = h("span.bar", {}, h("span", { style: `width: ${confidence * 100}%` }));
  const title = `The chance that it is right${confident ? ". Rows marked like this are right at least nine times in ten." : ""}`;
  return h(confident ? "span.confidence.confident" : "span.confidence", { title }, confident && "Confident", bar, h("span", {}, `${Math.round(confidence * 100)}%`));
}

function candidate(draft, each, at) {
  const concept = draft.item.targets[each.code];
  const isCursor = each.code === draft.cursor;
  const tick = h("input", { type: "checkbox", checked: draft.chosen.has(each.code), ariaLabel: `Link to ${concept.label}`, tabIndex: -1 });
  const row = h(
    "li",
    { code: each.code, ariaCurrent: isCursor ? "true" : null },
    at < MAX_NUMBERED ? key(at + 1) : h("span"),
    h("div.title", {}, code(each.code), h("strong", {}, concept.label), !setup.toIcf && concept.tag && badge(concept.tag), draft.rejected.has(each.code) && badge("Rejected", "error"), each.why && h("span.why", { title: each.why }, each.why)),
    confidence(each) ?? h("span"),
    tick,
    isCursor &&
      h(
        "div.more",
        {},
        concept.definitions.map((text) => h("p", {}, text)),
        h("dl.facts", {}, fact("Includes", concept.inclusions), fact("Excludes", concept.exclusions), fact("Also called", concept.other_names), !setup.toIcf && fact("Kind of", concept.parents.map(({ label }) => label))),
      ),
  );
  row.classList.toggle("rejected", draft.rejected.has(each.code));
  return row;
}

function chooser(label, choices, value, change) {
  const options = Object.entries(choices).map(([choice, text]) => h("option", { value: choice, selected: choice === value }, text.label ?? text));
  return h("select", { ariaLabel: label, onchange: ({ target }) => change(target.value) }, options);
}

function chosenTarget(draft, code, choice) {
  const { label } = draft.item.targets[code];
  const words = h("p.sentence", {}, sentence(choice.relation, draft.item.label, label));
  const relate = (relation) => words.replaceChildren(...sentence((choice.relation = relation), draft.item.label, label));
  const view = (perspective) => (choice.perspective = perspective);
  const isFocused = choice === draft.focused;
  const hint = (name) => Object.assign(key(name), { style: isFocused ? "" : "visibility: hidden" });
  const note = { placeholder: "Note for exports", ariaLabel: `Note on ${label}`, value: choice.note, maxLength: 4000 };
  return h(
    isFocused ? "div.target.focused" : "div.target",
    {},
    words,
    h(
      "div.row",
      {},
      [hint("E"), chooser(`Relation of ${label}`, setup.relations, choice.relation, relate)],
      setup.toIcf && [hint("P"), chooser(`Perspective on ${label}`, setup.perspectives, choice.perspective, view)],
      [hint("N"), h("input.grow", { ...note, oninput: ({ target }) => (choice.note = target.value) })],
    ),
  );
}

function drawSiblings(draft) {
  const { siblings } = draft.item;
  const box = (other) => {
    const change = ({ target }) => draft.siblings[target.checked ? "add" : "delete"](other.id);
    const tick = h("input", { type: "checkbox", checked: draft.siblings.has(other.id), disabled: other.state !== "open", onchange: change });
    const own = other.perspective !== draft.item.perspective && other.perspective;
    const about = other.state === "open" ? own : setup.states[other.state].toLowerCase();
    return h("label.check", { title: `${other.code} ${other.label}` }, tick, h("span.name", {}, difference(draft.item.label, other.label)), about && badge(about));
  };
  byId("siblings").hidden = !siblings.some(({ state }) => state === "open");
  fill("sibling-list", siblings.map(box));
}

function prompt({ item, candidates }) {
  if (item.retired) return "The new release no longer has this item. Its decision stays in its history.";
  if (item.links.length && !item.links[0].target_code) return ["Enter keeps “no target”. Pick a suggestion to change that."];
  return [candidates.length > 0 && ["Pick a target with ", key(1), "–", key(Math.min(candidates.length, MAX_NUMBERED)), ", "], "search with ", key("/"), ", or press ", key("X"), " if there is none."];
}

export function drawDraft(draft) {
  const { item } = draft;
  fill("candidates", draft.candidates.map((each, at) => candidate(draft, each, at)));
  const unlisted = item.rejections.filter((link) => !draft.has(link.target_code));
  fill("rejected", unlisted.length > 0 && ["Rejected earlier: ", unlisted.map((link) => `${link.target_code} ${link.target_label}`).join("; ")]);
  fill("targets", draft.chosen.size ? [...draft.chosen].map((each) => chosenTarget(draft, ...each)) : h("p.muted.prompt", {}, prompt(draft)));
  drawSiblings(draft);
  byId("approve").lastChild.textContent = item.state === "proposed" && item.proposer !== setup.me ? "Confirm" : "Approve";
  byId("reject").lastChild.textContent = draft.rejected.has(draft.cursor) ? "Restore" : "Reject";
}
