// <concept-picker>: a form field that is typed into by name, and whose value is a code.
import { announce, Search } from "./search.js";

class ConceptPicker extends HTMLElement {
  #search;

  connectedCallback() {
    if (this.#search) return;
    const field = this.querySelector("[type=hidden]");
    const chosen = (concept) => {
      field.value = concept.code;
      input.value = `${concept.label} (${concept.code})`;
      input.setCustomValidity("");
      announce(this, "concept-pick", concept);
    };
    this.#search = new Search(this, { chosen, settled: () => Boolean(field.value) });
    const { input } = this.#search;
    input.addEventListener("input", () => {
      field.value = "";
      input.setCustomValidity(input.value.trim() && "Choose a concept from the list, or empty this box.");
    });
    input.addEventListener("focus", () => input.select());
    input.addEventListener("blur", () => this.#search.close());
    input.addEventListener("keydown", (event) => {
      if (event.key !== "Escape" || !this.#search.isOpen) return;
      event.preventDefault(); // or a dialog around it would close too
      this.#search.close();
    });
  }
}

customElements.define("concept-picker", ConceptPicker);
