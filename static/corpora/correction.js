// Saves a correction through its dialog, and then shows the page as corrected.
import { api } from "../app.js";

const dialog = document.getElementById("correction");
const form = dialog?.querySelector("form");
const problem = dialog?.querySelector("[role=alert]");
let start = 0; // of the phrase, in its note

/** Without a `code`, the phrase is no mention. */
async function save(code) {
  const { url, release, corpus, note } = dialog.dataset;
  const { phrase, scope, denies, negated, uncertain, family } = form.elements;
  const roots = JSON.parse(document.getElementById("roots").textContent) ?? [];
  const reach =
    scope?.value === "here"
      ? { negated: negated.checked, mention: { note, start, uncertain: uncertain.checked, family: family.checked } }
      : { negated: denies.checked };
  try {
    await api(url, { release, corpus, roots, phrase: phrase.value, code, ...reach });
  } catch ({ message }) {
    return complain(message);
  }
  const address = new URL(location);
  address.searchParams.delete("corrected");
  history.replaceState(null, "", address);
  location.reload();
}

function complain(message) {
  Object.assign(problem, { textContent: message, hidden: false });
}

/** The dialog opens on the concept, filled in from `candidate`, or with `never` on the button that stops the phrase. */
export function askMeaning(span, { candidate, never = false } = {}) {
  const picker = form.querySelector("[role=combobox]");
  form.reset();
  start = span.start;
  form.elements.phrase.value = span.text.replace(/\s+/g, " ").trim();
  form.elements.code.value = candidate?.code ?? "";
  picker.value = candidate ? `${candidate.label} (${candidate.code})` : "";
  picker.setCustomValidity("");
  for (const name of ["negated", "uncertain", "family"]) form.elements[name].checked = candidate?.[name];
  // A mention that was corrected alone would not show a correction of its phrase.
  if (span.candidates?.some(({ match, removed_by: rule }) => match === "correction" || rule === "corrected")) {
    form.elements.scope.value = "here";
  }
  problem.hidden = true;
  dialog.showModal();
  if (form.elements.phrase.value) (never ? form.querySelector("[value=never]") : picker).focus();
}

form?.addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.submitter.value === "never") save("");
  else if (form.elements.code.value) save(form.elements.code.value);
  else complain("Choose the concept that the phrase means.");
});
