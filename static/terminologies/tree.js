// <concept-tree>: a release's hierarchy, fetched a level at a time, under a search box.
// It fires `concept-focus` when the user moves to a concept, and `concept-pick` on Enter or a click.
import { api, toast } from "../app.js";
import { announce, element, retiredBadge, Search } from "./search.js";

const PAGE_SIZE = 200;
const PAGES_SOUGHT = 10;
const report = (error) => toast(error.message);
const groupOf = (item) => item.querySelector(":scope > ul");

class ConceptTree extends HTMLElement {
  #tree;
  #search;
  #current;
  #reveals = 0;
  #pages = new Map();

  connectedCallback() {
    if (this.#tree) return;
    this.#tree = this.querySelector("[role=tree]");
    this.#search = new Search(this, {
      moved: (concept) => announce(this, "concept-focus", concept),
      chosen: (concept) => {
        this.reveal(concept.code).then(() => this.contains(document.activeElement) && this.focusTree());
        announce(this, "concept-pick", concept);
      },
    });
    this.#tree.addEventListener("click", ({ target }) => this.#click(target));
    this.addEventListener("keydown", (event) => this.#press(event));
    if (this.dataset.at) this.reveal(this.dataset.at);
    else this.#fill(this.#tree).catch(report);
  }

  focusSearch() {
    this.#search.input.focus();
    this.#search.input.select();
  }

  focusTree() {
    this.#tree.querySelector("[tabindex='0']")?.focus({ preventScroll: true });
  }

  /** Open the tree at a concept, and close the rest of it. */
  async reveal(code) {
    const reveal = ++this.#reveals;
    this.#clearSearch();
    try {
      const { route } = await api(`${this.dataset.release}ancestors/?${new URLSearchParams({ code })}`);
      await Promise.all(["", ...route.filter((step) => step.child_count).map((step) => step.code)].map((above) => this.#page(above, 1)));
      if (reveal !== this.#reveals) return;
      for (const open of this.#tree.querySelectorAll("[aria-expanded=true]")) open.ariaExpanded = "false";
      await this.#fill(this.#tree);
      let item;
      for (const concept of route) {
        const list = item ? groupOf(item) : this.#tree;
        item = await this.#seek(list, concept);
        await this.#expand(item);
      }
      if (reveal !== this.#reveals) return;
      this.#select(item);
      const top = item.getBoundingClientRect().top - this.#tree.getBoundingClientRect().top;
      this.#tree.scrollTop += top - this.#tree.clientHeight / 3;
    } catch (error) {
      report(error);
    }
  }

  #clearSearch() {
    this.#search.input.value = "";
    this.#search.close();
  }

  /** A release never changes, so no page is fetched twice. */
  #page(code, page) {
    const url = `${this.dataset.release}children/?${new URLSearchParams({ ...(code && { code }), page, page_size: PAGE_SIZE })}`;
    if (!this.#pages.has(url)) this.#pages.set(url, api(url));
    return this.#pages.get(url).catch((error) => {
      this.#pages.delete(url);
      throw error;
    });
  }

  #find(list, code) {
    return [...list.children].find((item) => item.concept?.code === code);
  }

  /** Page on until a concept shows. One that is retired, or far down a very long list, is put first instead. */
  async #seek(list, concept) {
    const hasMore = () => list.lastChild && !list.lastChild.concept && list.pages < PAGES_SOUGHT;
    while (!this.#find(list, concept.code) && hasMore()) await this.#fill(list, list.pages + 1);
    if (!this.#find(list, concept.code)) list.prepend(this.#item(concept));
    return this.#find(list, concept.code);
  }

  #item(concept) {
    const count = concept.child_count ? element("span", "count", concept.child_count.toLocaleString()) : "";
    const parts = [element("span", "code", concept.code), element("span", "", concept.label), retiredBadge(concept), count];
    const item = element("li", "", element("div", "node", element("span", "twisty"), ...parts));
    if (concept.child_count) {
      item.ariaExpanded = "false";
      item.append(Object.assign(element("ul"), { role: "group" }));
    }
    const code = this.matches(".by-code") ? `${concept.code} ` : "";
    return Object.assign(item, { concept, role: "treeitem", tabIndex: -1, ariaSelected: "false", ariaLabel: code + concept.label });
  }

  /** Add a page of children to a list, unless it has that page. Returns the first that was added. */
  async #fill(list, page = 1) {
    const { results, next, count } = await this.#page(list.closest("li")?.concept.code ?? "", page);
    if (list.pages >= page) return;
    list.pages = page;
    [...list.children].find((item) => !item.concept)?.remove();
    const present = new Map([...list.children].map((item) => [item.concept.code, item]));
    const items = results.map((concept) => present.get(concept.code) ?? this.#item(concept));
    list.append(...items);
    if (next) {
      const more = element("li", "", element("div", "node more", `Show more (${(count - page * PAGE_SIZE).toLocaleString()} left)`));
      list.append(Object.assign(more, { role: "treeitem", tabIndex: -1 }));
    }
    if (items.length && !this.#tree.querySelector("[tabindex='0']")) items[0].tabIndex = 0;
    return items[0];
  }

  async #expand(item) {
    if (!groupOf(item)) return;
    await this.#fill(groupOf(item));
    item.ariaExpanded = "true";
  }

  #select(item) {
    if (this.#current) this.#current.ariaSelected = "false";
    this.#tree.querySelector("[tabindex='0']")?.setAttribute("tabindex", -1);
    this.#current = Object.assign(item, { ariaSelected: "true", tabIndex: 0 });
  }

  #moveTo(item) {
    if (!item) return;
    this.#select(item);
    item.focus({ preventScroll: true });
    item.firstChild.scrollIntoView({ block: "nearest" });
    if (item.concept) announce(this, "concept-focus", item.concept);
  }

  async #activate(item) {
    if (item.concept) announce(this, "concept-pick", item.concept);
    else this.#moveTo(await this.#fill(item.parentElement, item.parentElement.pages + 1).catch(report));
  }

  #click(target) {
    const item = target.closest(".node")?.parentElement;
    if (!item) return;
    this.#moveTo(item);
    const twisted = target.matches(".twisty") && groupOf(item);
    if (twisted && item.ariaExpanded === "true") item.ariaExpanded = "false";
    else this.#expand(item).catch(report);
    if (!twisted) this.#activate(item);
  }

  #treeKeys(item) {
    const shown = [...this.#tree.querySelectorAll("li:not([aria-expanded=false] li)")];
    const [at, isOpen] = [shown.indexOf(item), item.ariaExpanded === "true"];
    return {
      ArrowDown: () => this.#moveTo(shown[at + 1]),
      ArrowUp: () => (at ? this.#moveTo(shown[at - 1]) : this.focusSearch()),
      ArrowRight: () => (isOpen ? this.#moveTo(shown[at + 1]) : this.#expand(item).catch(report)),
      ArrowLeft: () => (isOpen ? (item.ariaExpanded = "false") : this.#moveTo(item.parentElement.closest("[role=treeitem]"))),
      Home: () => this.#moveTo(shown[0]),
      End: () => this.#moveTo(shown.at(-1)),
      Enter: () => this.#activate(item),
      Escape: () => item.blur(),
      "/": () => this.focusSearch(),
    };
  }

  #searchKeys() {
    const leave = () => {
      this.#clearSearch();
      this.#search.input.blur();
    };
    return { Escape: leave, ...(!this.#search.isOpen && { ArrowDown: () => this.#moveTo(this.#tree.querySelector("[tabindex='0']")) }) };
  }

  #press(event) {
    const item = event.target.closest("[role=treeitem]");
    const action = (item ? this.#treeKeys(item) : this.#searchKeys())[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  }
}

customElements.define("concept-tree", ConceptTree);
