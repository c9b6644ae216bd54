// Saves a correction, directly or through its dialog, and then shows the page as corrected.
import { api, toast } from "../app.js";

const dialog = document.getElementById("correction");
const form = dialog?.querySelector("form");
const problem = dialog?.querySelector("[role=alert]");

/** Without a `code`, the phrase becomes a stop phrase. */
export async function saveCorrection(correction) {
  const { url, release, corpus } = dialog.dataset;
  const roots = JSON.parse(document.getElementById("roots").textContent) ?? [];
  try {
    await api(url, { release, corpus, roots, ...correction });
  } catch ({ message }) {
    return dialog.open ? complain(message) : toast(message);
  }
  const address = new URL(location);
  address.searchParams.delete("corrected");
  history.replaceState(null, "", address);
  location.reload();
}

function complain(message) {
  Object.assign(problem, { textContent: message, hidden: false });
}

/** The dialog opens on the concept or, with `never`, on the button that stops the phrase. */
export function askMeaning(phrase, { never = false } = {}) {
  form.reset();
  form.elements.code.value = "";
  form.elements.phrase.value = phrase.replace(/\s+/g, " ").trim();
  problem.hidden = true;
  dialog.showModal();
  if (form.elements.phrase.value) form.querySelector(never ? "[value=never]" : "[role=combobox]").focus();
}

form?.addEventListener("submit", (event) => {
  event.preventDefault();
  const { phrase, code, negated } = form.elements;
  if (event.submitter.value === "never") saveCorrection({ phrase: phrase.value });
  else if (code.value) saveCorrection({ phrase: phrase.value, code: code.value, negated: negated.checked });
  else complain("Choose the concept that the phrase means.");
});
