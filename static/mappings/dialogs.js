// The workbench's questions. Each resolves with its form's values, or with null if it is closed.
import { byId, counted, fill } from "./dom.js";

function ask(id, prepare) {
  const dialog = byId(id);
  const form = dialog.querySelector("form");
  form.reset();
  dialog.showModal();
  prepare?.(form);
  return new Promise((resolve) => {
    form.onsubmit = () => resolve(Object.fromEntries(new FormData(form)));
    dialog.oncancel = () => resolve(null);
  });
}

export const askWhyNoTarget = (items, reason, note) =>
  ask("no-map-dialog", (form) => {
    fill("no-map-items", items.length > 1 ? counted(items.length, "item") : items[0].code);
    form.note.value = note;
    if (!form.reason) return form.note.focus();
    form.reason.value = reason;
    (form.querySelector(":checked") ?? form.reason[0]).focus();
  });

export const askForComment = () => ask("comment-dialog");

export const askForBulkAction = (counts, scope) =>
  ask("bulk-dialog", (form) => {
    fill("bulk-scope", scope);
    for (const choice of form.elements.action) {
      choice.disabled = !counts[choice.value];
      choice.closest("label").lastElementChild.textContent = counted(counts[choice.value], "item");
    }
    form.querySelector("input:enabled")?.focus();
  });

byId("no-map-dialog").addEventListener("keydown", (event) => {
  const { form } = event.target;
  const reason = event.target.name !== "note" && form?.reason?.[event.key - 1];
  if (!reason) return;
  event.preventDefault();
  reason.checked = true;
  form.requestSubmit();
});

byId("comment-dialog").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || !event.target.matches("textarea")) return;
  event.preventDefault();
  event.target.form.requestSubmit();
});
