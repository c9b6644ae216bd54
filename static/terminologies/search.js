// Search as you type: the combobox inside the picker and the tree.
import { api } from "../app.js";

const PAUSE_MS = 60;

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export const announce = (source, name, detail) => source.dispatchEvent(new CustomEvent(name, { detail, bubbles: true }));
export const retiredBadge = (concept) => (concept.active ? "" : element("span", "badge warning", "Retired"));

const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const WORD = /([\p{L}\p{N}]+)/u;
const wordsOf = (text) => fold(text).split(WORD).filter((_, at) => at % 2);

/** `name`, with the words that begin like a typed one marked. */
function marked(name, typed) {
  const words = wordsOf(typed);
  return name.split(WORD).map((part) => (words.some((word) => fold(part).startsWith(word)) ? element("mark", "", part) : part));
}

/** Of a long name, such as an item's whole question, only the part around the first marked word. */
function excerpt(parts, reach = 20) {
  const from = Math.max(0, parts.findIndex((part) => part.tagName) - reach / 2);
  const to = from + 2 * reach;
  return parts.length <= 2 * reach ? parts : [from ? "…" : "", ...parts.slice(from, to), to < parts.length ? "…" : ""];
}

export class Search {
  #hits = [];
  #at = -1;
  #latest = Promise.resolve();
  #typings = 0;

  /**
   * `host` holds the combobox, its listbox and a status. `chosen` is called with a concept, and `moved` too if given.
   * While `settled()` holds, Enter is left to the form.
   */
  constructor(host, { chosen, moved = () => {}, settled = () => false }) {
    const [input, list, status] = ["combobox", "listbox", "status"].map((role) => host.querySelector(`[role=${role}]`));
    Object.assign(this, { host, input, list, status, chosen, moved, settled });
    input.addEventListener("input", () => (this.#latest = this.#look()));
    input.addEventListener("keydown", (event) => this.#press(event));
    list.addEventListener("mousedown", (event) => event.preventDefault()); // the box keeps the focus
    list.addEventListener("click", ({ target }) => this.#choose([...list.children].indexOf(target.closest("li"))));
  }

  get isOpen() {
    return !this.list.hidden;
  }

  close() {
    this.#typings++;
    this.#hits = [];
    this.list.hidden = true;
    this.input.ariaExpanded = "false";
    this.input.removeAttribute("aria-activedescendant");
  }

  async #look() {
    const typed = this.input.value.trim().slice(0, 200);
    if (!typed) return this.close();
    const typing = ++this.#typings;
    await new Promise((resume) => setTimeout(resume, PAUSE_MS));
    if (typing !== this.#typings) return;
    let nothing = `Nothing matches “${typed}”.`;
    const hits = await api(`${this.host.dataset.release}search/?${new URLSearchParams({ q: typed })}`).catch((error) => {
      nothing = error.message;
      return [];
    });
    if (typing !== this.#typings) return;
    this.#hits = hits;
    const empty = Object.assign(element("li", "", nothing), { role: "option", ariaDisabled: "true" });
    this.list.replaceChildren(...(hits.length ? hits.map((hit, at) => this.#option(hit, at, typed)) : [empty]));
    this.list.hidden = false;
    this.input.ariaExpanded = "true";
    this.status.textContent = hits.length ? `${hits.length} matching` : nothing;
    this.#move(0);
  }

  #option({ concept, matched }, at, typed) {
    const tag = concept.tag ? element("span", "muted small", concept.tag) : "";
    const label = element("span", "", ...marked(concept.label, typed));
    const option = element("li", "", element("div", "", label, tag, retiredBadge(concept), element("span", "code", concept.code)));
    const labelExplains = wordsOf(typed).every((word) => wordsOf(concept.label).some((own) => own.startsWith(word)));
    if (!labelExplains && ![concept.label, concept.code].includes(matched)) {
      option.append(element("span", "muted small", "matches “", ...excerpt(marked(matched, typed)), "”"));
    }
    return Object.assign(option, { id: `${this.list.id}-${at}`, role: "option" });
  }

  #move(to) {
    if (!this.#hits.length) return this.input.removeAttribute("aria-activedescendant");
    this.#at = (to + this.#hits.length) % this.#hits.length;
    [...this.list.children].forEach((option, at) => (option.ariaSelected = String(at === this.#at)));
    const option = this.list.children[this.#at];
    this.input.setAttribute("aria-activedescendant", option.id);
    option.scrollIntoView({ block: "nearest" });
    this.moved(this.#hits[this.#at].concept);
  }

  #choose(at) {
    const hit = this.#hits[at];
    if (!hit) return;
    this.close();
    this.chosen(hit.concept);
  }

  #press(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && this.isOpen) this.#move(this.#at + step);
    else if (event.key === "Enter" && !this.settled()) this.#latest.then(() => this.#choose(this.#at)); // a quick typist is ahead of the list
    else return;
    event.preventDefault();
  }
}
