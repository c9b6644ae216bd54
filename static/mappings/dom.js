export const byId = (id) => document.getElementById(id);
export const setup = JSON.parse(byId("setup").textContent);

/** An element. Children are nodes or text, never markup; those that are null or false are left out. */
export function h(tag, properties, ...children) {
  const [name, ...classes] = tag.split(".");
  const made = document.createElement(name);
  made.append(...present(children));
  made.classList.add(...classes);
  return Object.assign(made, properties);
}

const present = (children) => children.flat(2).filter((child) => child || child === 0);
export const fill = (id, ...children) => byId(id).replaceChildren(...present(children));
export const code = (text) => h("span.code", {}, text);
export const key = (name) => h("kbd", {}, name);
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
