// A button or link with data-key is pressed by that key.

import { bindKeys } from "../app.js";

const controls = [...document.querySelectorAll("[data-key]")];
bindKeys(Object.fromEntries(controls.map((control) => [control.dataset.key, () => control.click()])));
