// The left pane. Rows change their marks as they are decided, but none moves or leaves until the filter changes.
import { api } from "../app.js";
import { byId, code, counted, fill, h, setup } from "./dom.js";

const PAGE_SIZE = 1000;

export const waitsForMe = (row) =>
  row.recheck || ["open", "disputed"].includes(row.state) || (row.state === "proposed" && row.proposer !== setup.me);

export function showCounts({ settled, total, proposed, sealed, disputed }) {
  const waiting = proposed + sealed + disputed;
  fill("progress-text", h("strong", {}, settled.toLocaleString()), ` of ${total.toLocaleString()} decided`, waiting > 0 && `, ${waiting.toLocaleString()} waiting`);
  Object.assign(byId("progress"), { max: total, value: settled });
}

export class ItemList {
  rows = [];
  #url;
  #byId = new Map();
  #more = false;
  #loading;
  #loads = 0;
  #box = byId("items");

  constructor(url, choose) {
    this.#url = url;
    this.#box.addEventListener("click", ({ target }) => {
      const row = target.closest("[role=option]")?.row;
      if (row) choose(row.id);
    });
    this.#box.addEventListener("scroll", () => {
      if (this.#box.scrollHeight - this.#box.scrollTop < 3 * this.#box.clientHeight) this.extend();
    });
  }

  get filter() {
    return Object.fromEntries(new FormData(byId("filter")));
  }

  async #fetch(after) {
    const load = this.#loads;
    const page = await api(`${this.#url}?${new URLSearchParams({ ...this.filter, page_size: PAGE_SIZE, ...(after && { after }) })}`);
    if (load !== this.#loads) return false;
    if (!after) {
      this.rows = [];
      this.#byId.clear();
      this.#box.replaceChildren();
      this.#box.hidden = !page.count;
      fill("item-count", page.count ? counted(page.count, "item") : "No item matches.");
    }
    this.#more = Boolean(page.next);
    page.results.forEach((row) => this.#add(row));
    return true;
  }

  /** False if a later load has overtaken this one. */
  load() {
    this.#loads += 1;
    return this.#fetch();
  }

  extend() {
    if (this.#more) this.#loading ??= this.#fetch(this.rows.at(-1).id).finally(() => (this.#loading = null));
  }

  #add(row) {
    if (this.rows.at(-1)?.section !== row.section) {
      const heading = row.section && h("div.section", { ariaHidden: "true" }, row.section);
      this.#box.append(h("div", { role: "group", ariaLabel: row.section || "Items" }, heading));
    }
    row.element = h("div.item", { row, role: "option", id: `item-${row.id}`, title: row.label, ariaSelected: "false" });
    this.#box.lastChild.append(row.element);
    this.rows.push(row);
    this.#byId.set(row.id, row);
    this.#draw(row);
  }

  #draw(row) {
    const state = setup.states[row.state];
    row.element.dataset.state = row.state;
    row.element.replaceChildren(
      h("span.mark", { role: "img", ariaLabel: state, title: state }),
      code(row.code),
      h("span.name", {}, row.label),
      row.recheck ? h("span.sign", { role: "img", ariaLabel: "To check", title: "To check after an upgrade" }, "↻") : "",
      row.flagged ? h("span.sign", { role: "img", ariaLabel: "Flagged", title: "Flagged" }, "⚑") : "",
    );
  }

  update(changed) {
    const row = this.#byId.get(changed.id);
    if (!row) return;
    for (const field of ["state", "flagged", "recheck", "proposer"]) row[field] = changed[field] ?? row[field];
    this.#draw(row);
  }

  mark(id) {
    this.#box.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", "false");
    const row = this.#byId.get(id);
    if (!row) return this.#box.removeAttribute("aria-activedescendant");
    row.element.ariaSelected = "true";
    this.#box.setAttribute("aria-activedescendant", row.element.id);
    const [box, own] = [this.#box, row.element].map((element) => element.getBoundingClientRect());
    const margin = Math.min(70, box.height / 3);
    this.#box.scrollTop += Math.min(0, own.top - box.top - margin) + Math.max(0, own.bottom - box.bottom + margin);
    if (this.rows.indexOf(row) > this.rows.length - 50) this.extend();
  }

  beside(id, offset) {
    return this.rows[this.rows.indexOf(this.#byId.get(id)) + offset];
  }

  /** The rows that wait for this curator, starting after `id` and wrapping round. */
  waiting(id) {
    const at = this.rows.indexOf(this.#byId.get(id));
    return [...this.rows.slice(at + 1), ...this.rows.slice(0, Math.max(at, 0))].filter(waitsForMe);
  }
}
