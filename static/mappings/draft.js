// What the curator is about to approve for the item on screen.
import { setup } from "./dom.js";

const codesOf = (links) => links.map((link) => link.target_code).filter(Boolean);
export const isNewTarget = ({ side, kind }) => side === "target" && kind === "added";

function turned(choices, value, by) {
  const values = Object.keys(choices);
  return values.at((values.indexOf(value) + by) % values.length);
}

export class Draft {
  /** By code: {relation, perspective, note}. The first is the main target. */
  chosen = new Map();
  siblings = new Set();

  constructor(item) {
    this.item = item;
    const retired = item.notices.filter(({ side }) => side === "target");
    const replacements = retired.flatMap((old) => old.replacements.map(({ code, reason }) => ({ code, why: `May replace ${old.code}: ${reason}` })));
    const added = item.notices.filter(isNewTarget).map(({ code }) => ({ code, why: "New in this release" }));
    const blind = item.blind_decisions.flatMap(({ curator, links }) => codesOf(links).map((code) => ({ code, why: `Chosen by ${curator}` })));
    const own = codesOf(item.links).map((code) => ({ code }));
    const disputed = item.state === "disputed" ? blind.map((each) => ({ ...item.suggestions.find(({ code }) => code === each.code), ...each })) : [];
    const all = item.retired ? [] : [...disputed, ...replacements, ...(item.recheck ? own : []), ...added, ...item.suggestions, ...blind, ...own];
    this.candidates = all.filter(({ code }, at) => item.targets[code]?.active && all.findIndex((other) => other.code === code) === at);
    this.rejected = new Set(codesOf(item.rejections));

    for (const link of item.links) if (this.has(link.target_code)) this.#take(link.target_code, link);
    this.cursor = this.chosen.keys().next().value ?? this.candidates[0]?.code;
    if (item.state === "open" && !item.no_target && this.cursor) this.#take(this.cursor);
  }

  has(code) {
    return this.candidates.some((candidate) => candidate.code === code);
  }

  #take(code, link) {
    const { item } = this;
    link ??= [...item.links, ...item.blind_decisions.flatMap(({ links }) => links)].find((each) => each.target_code === code);
    const { relation, perspective } = { ...item.targets[code], ...link };
    this.chosen.set(code, { relation, perspective, note: link?.comment ?? "" });
  }

  /** Make it the only target. */
  pick(code) {
    this.cursor = code;
    for (const other of this.chosen.keys()) if (other !== code) this.chosen.delete(other);
    if (!this.chosen.has(code)) this.#take(code);
  }

  toggle(code) {
    this.cursor = code;
    if (!this.chosen.delete(code)) this.#take(code);
  }

  /** A single target follows the cursor; several stay as they are. */
  move(by) {
    const next = this.candidates[this.candidates.findIndex(({ code }) => code === this.cursor) + by];
    if (next && this.chosen.size === 1 && this.chosen.has(this.cursor) && !this.rejected.has(next.code)) this.pick(next.code);
    else if (next) this.cursor = next.code;
  }

  /** Take in a concept that the curator found. */
  include(concept, { asWell }) {
    this.item.targets[concept.code] = concept;
    if (!this.has(concept.code)) this.candidates.push({ code: concept.code, why: "Found by you" });
    if (!asWell) this.pick(concept.code);
    else if (!this.chosen.has(concept.code)) this.toggle(concept.code);
  }

  /** It stays in its place, struck out, so that the numbers keep their meaning. */
  reject(code) {
    this.rejected.add(code);
    const wasAlone = this.chosen.delete(code) && !this.chosen.size;
    const next = this.candidates.find((other) => !this.rejected.has(other.code) && !this.chosen.has(other.code));
    if (next && wasAlone) this.pick(next.code);
    else if (next) this.cursor = next.code;
  }

  get focused() {
    return this.chosen.get(this.cursor) ?? [...this.chosen.values()].at(-1);
  }

  turn(field, by) {
    const choices = field === "relation" ? setup.relations : setup.perspectives;
    if (this.focused?.[field]) this.focused[field] = turned(choices, this.focused[field], by);
  }

  toggleSiblings() {
    const open = this.item.siblings.filter(({ state }) => state === "open");
    this.siblings = new Set(this.siblings.size ? [] : open.map(({ id }) => id));
  }

  /** A sibling that asks for something else, such as a goal, keeps its own perspective. */
  #perspectiveFor(other, choice) {
    if (other.perspective === this.item.perspective) return choice.perspective;
    return other.perspective === "performance" ? "" : other.perspective; // the server fills in the usual one for the target
  }

  /** The item and its ticked siblings. */
  get items() {
    return [this.item, ...this.item.siblings.filter(({ id }) => this.siblings.has(id))];
  }

  targetsFor(other) {
    return [...this.chosen].map(([code, choice]) => ({ ...choice, code, perspective: this.#perspectiveFor(other, choice) }));
  }
}
