// The release page shows the card of the concept that the tree is on. The comparison page reloads with each pick.
import { bindKeys } from "../app.js";

const shown = document.getElementById("shown");
if (shown) {
  let timer;
  const show = ({ detail: { code } }) => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      const query = new URLSearchParams({ code });
      history.replaceState(null, "", `?${query}`);
      document.getElementById("compare").search = new URLSearchParams({ a: code });
      htmx.ajax("GET", `${shown.dataset.card}?linked&${query}`, { source: shown, target: shown });
    }, 60);
  };
  for (const name of ["concept-focus", "concept-pick"]) document.addEventListener(name, show);
  bindKeys({ "/": () => document.querySelector("concept-tree").focusSearch() });
}

const pair = document.getElementById("pair");
pair?.addEventListener("concept-pick", () => pair.submit());
pair?.querySelector("concept-picker:has([type=hidden][value='']) [role=combobox]")?.focus();
