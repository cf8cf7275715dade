// The controls that forms are made of, and the drawing of a panel without disturbing whoever is typing in it.

import { button, element, shape, textField } from "../../classroom/page/player/controls.js";
import { update } from "./board.js";

/** @import { Key } from "./saving.js" */
/** @import { Toml } from "./types.js" */

/** Lines on a grid of 24 by 24. */
const ICONS = {
  add: "M12 5v14M5 12h14",
  ask: "M9 9a3 3 0 1 1 4.5 2.6c-1 .6-1.5 1.2-1.5 2.4M12 18v.1",
  check: "M5 12.5l4.5 4.5L19 7.5",
  down: "M6 9l6 6 6-6",
  eye: "M2.5 12S6 5.5 12 5.5 21.5 12 21.5 12 18 18.5 12 18.5 2.5 12 2.5 12zM9.5 12a2.5 2.5 0 1 0 5 0 2.5 2.5 0 1 0-5 0",
  flag: "M6 21V4h11l-2.5 4L17 12H6",
  group: "M4 6h16M8 12h12M8 18h12",
  play: "M7 4.5v15L19 12z",
  redo: "M15 5l5 5-5 5M20 10H10a5 5 0 0 0 0 10h3",
  remove: "M5 7h14M10 7V4h4v3M7 7l1 13h8l1-13",
  run: "M4 6h16v12H4zM8 6v12M16 6v12",
  undo: "M9 5l-5 5 5 5M4 10h10a5 5 0 0 1 0 10h-3",
  up: "M6 15l6-6 6 6",
  upload: "M12 16V4M7 9l5-5 5 5M4 16v4h16v-4",
};
/** @typedef {keyof typeof ICONS} IconName */

/** @param {IconName} name */
export function symbol(name) {
  return shape("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, shape("path", { d: ICONS[name] }));
}

/** @param {IconName} name @param {string} label @param {() => unknown} click */
export function tool(name, label, click, disabled = false) {
  return button(symbol(name), click, { class: "round", "aria-label": label, title: label, "data-key": label, disabled });
}

/** @param {IconName} name @param {string} label @param {() => unknown} click */
export function action(name, label, click, kind = "", disabled = false) {
  return button([symbol(name), label], click, { class: kind, "data-key": label, disabled });
}

/** A name in a file, as words. @param {string} name */
export function words(name) {
  return name.replace(/^.*:/, "").replaceAll("_", " ");
}

/** @param {string} text */
export function capitalised(text) {
  return text.replace(/^./u, (first) => first.toUpperCase());
}

/** A flag's name as it can follow "is". One such as `needs_backup` cannot, so it is quoted. @param {string} name */
export function flagWords(name) {
  return /^(can|\w+[^su]s)_/.test(name) ? `marked “${words(name)}”` : words(name);
}

/** A field's name as it can follow "the". @param {string} name */
export function fieldWords(name) {
  return /[^e]ed$/.test(name) ? `${words(name)} value` : words(name);
}

/** A doc comment, without its backquotes. @param {string} doc */
export function plain(doc) {
  return doc.replace(/`([^`]*)`/g, (_, name) => words(name));
}

/** Whether a text has every word of a search, whatever its case and accents. @param {string} text @param {string} search */
export function matches(text, search) {
  const fold = (/** @type {string} */ given) => words(given.replaceAll(":", " ")).normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  return fold(search).split(/\s+/).every((word) => fold(text).includes(word));
}

/** A name for a file's key that is not taken yet. @param {string} text @param {(name: string) => unknown} isTaken @param {string} fallback */
export function freeName(text, isTaken, fallback) {
  const pieces = text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replace(/['’]s\b/g, "").match(/[a-z0-9]+/g) ?? [];
  const stem = pieces.filter((piece) => !["the", "a", "an", "and", "of", "with", "your", "to", "is", "that", "it"].includes(piece)).slice(0, 3).join("_").replace(/^(?=\d|$)/, `${fallback}_`).replace(/_$/, "");
  for (let number = 1; ; number++) {
    const name = number === 1 ? stem : `${stem}_${number}`;
    if (!isTaken(name)) return name;
  }
}

/** @type {WeakMap<Element, unknown[]>} */
const drawn = new WeakMap();
let isPressed = false;
addEventListener("pointerdown", () => (isPressed = true), true);
for (const name of ["pointerup", "pointercancel", "dragend", "focusout", "contextmenu"]) {
  addEventListener(name, () => {
    isPressed &&= name === "focusout";
    setTimeout(update);
  }, true);
}

/**
 * Builds a panel again if any of the values that it shows is another. That waits while a button is held, or while the
 * panel has typing that is not saved yet.
 * @param {HTMLElement} panel @param {unknown[]} shows @param {() => unknown} build
 */
export function redraw(panel, shows, build) {
  const earlier = drawn.get(panel);
  if (earlier?.length === shows.length && shows.every((value, index) => value === earlier[index])) return;
  const focused = panel.contains(document.activeElement) ? /** @type {HTMLInputElement} */ (document.activeElement) : null;
  if (earlier && (isPressed || focused?.dataset.unsaved)) return;
  drawn.set(panel, shows);
  const { scrollTop, scrollLeft } = panel;
  const [key, start, end] = [focused?.dataset.key, focused?.selectionStart, focused?.selectionEnd];
  panel.replaceChildren(...element("div", {}, build()).childNodes);
  Object.assign(panel, { scrollTop, scrollLeft });
  const same = key ? /** @type {?HTMLInputElement} */ (panel.querySelector(`[data-key="${CSS.escape(key)}"]`)) : null;
  same?.focus({ preventScroll: true });
  if (typeof start === "number" && typeof same?.selectionStart === "number") same.setSelectionRange(start, end ?? start);
}

/** @param {string} label @param {unknown} control @param {string} [help] */
export function row(label, control, help) {
  const tag = control instanceof HTMLElement && control.matches("input, select, textarea") ? "label" : "div";
  return element(`${tag}.field`, {}, element("span.name", {}, label), control, help && element("small", {}, help));
}

/**
 * It commits on Enter, and when it loses the focus.
 * @param {string} id @param {Toml} value @param {(text: string) => unknown} commit
 * @param {{placeholder?: string, label?: string, isLong?: boolean}} options
 */
export function textBox(id, value, commit, { placeholder, label, isLong } = {}) {
  const attributes = { "data-key": id, placeholder, "aria-label": label, dir: "auto", maxlength: null };
  const box = /** @type {HTMLInputElement} */ (isLong ? element("textarea", { ...attributes, rows: 2 }) : textField(attributes));
  let committed = String(value ?? "");
  box.value = committed;
  const finish = () => {
    delete box.dataset.unsaved;
    if (box.value === committed) return;
    committed = box.value;
    commit(box.value.trim());
  };
  box.addEventListener("input", () => (box.dataset.unsaved = "true"));
  box.addEventListener("blur", finish);
  box.addEventListener("keydown", (event) => {
    if (event.key === "Escape") box.value = committed;
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    finish();
  });
  return box;
}

/** @param {string} label @param {Key} key @param {{placeholder?: string, isLong?: boolean, help?: string, read?: (text: string) => Toml}} options */
export function textRow(label, key, { help, read = (text) => text, ...options } = {}) {
  return row(label, textBox(key.id, key.value, (text) => key.set(`Change “${label}”`, text === "" ? null : read(text)), options), help);
}

/** A number with no unit gets this one. Anything else is left for the loader to judge. @param {string} unit @returns {(text: string) => Toml} */
export function quantity(unit) {
  return (text) => (!/^[-+]?(\d+\.?\d*|\.\d+)$/.test(text) ? text : unit ? `${text} ${unit}` : Number(text));
}

/** A chosen value that is not among the options is added to them. @param {string} id @param {string[][]} options @param {string} chosen @param {(value: string) => unknown} choose */
export function list(id, options, chosen, choose, label = "") {
  const all = options.some(([value]) => value === chosen) ? options : [[chosen, words(chosen)], ...options];
  const rows = all.map(([value, text]) => element("option", { value, selected: value === chosen }, text));
  const control = /** @type {HTMLSelectElement} */ (element("select", { "data-key": id, "aria-label": label || null, change: () => choose(control.value) }, rows));
  return control;
}

/** The option with the empty value removes the key. @param {string} label @param {Key} key @param {string[][]} options @param {string} [help] */
export function listRow(label, key, options, help) {
  return row(label, list(key.id, options, String(key.value ?? ""), (value) => key.set(`Change “${label}”`, value || null)), help);
}

/** @param {string} id @param {unknown} label @param {boolean} checked @param {(checked: boolean) => unknown} change */
export function tick(id, label, checked, change, type = "checkbox") {
  const box = /** @type {HTMLInputElement} */ (element("input", { type, checked, "data-key": id, change: () => change(box.checked) }));
  return element("label.tick", {}, box, element("span", { dir: "auto" }, label));
}

/** @param {string} label @param {Key} key */
export function tickRow(label, key) {
  return tick(key.id, label, key.value === true, (checked) => key.set(`Change “${label}”`, checked || null));
}

/** @type {Map<string, boolean>} */
const folds = new Map();

/** A section that stays as the author has left it, open or shut. @param {string} id @param {unknown} title @param {() => unknown} build */
export function fold(id, title, build, isOpen = false) {
  const content = element(".stack");
  const fill = () => content.replaceChildren(...element("div", {}, build()).childNodes);
  const open = folds.get(id) ?? isOpen;
  const details = /** @type {HTMLDetailsElement} */ (element("details", { open }, element("summary", { "data-key": `fold ${id}` }, title), content));
  details.addEventListener("toggle", () => {
    if (details.open !== (folds.get(id) ?? isOpen)) folds.set(id, details.open);
    if (details.open && !content.hasChildNodes()) fill();
  });
  if (open) fill();
  return details;
}

/** @param {string} id */
export function unfold(id) {
  folds.set(id, true);
}

/** A search box over rows, of which only the first are built. @param {string} label @param {(search: string) => (() => HTMLElement)[]} rows */
export function searchable(label, rows, kind = "choices") {
  const SHOWN_AT_MOST = 300;
  const results = element(`.${kind}`);
  const fill = () => {
    const found = rows(search.value.trim());
    const rest = found.length > SHOWN_AT_MOST ? `${found.length - SHOWN_AT_MOST} more. Search to narrow the list.` : found.length === 0 && "Nothing matches.";
    results.replaceChildren(...found.slice(0, SHOWN_AT_MOST).map((build) => build()), rest ? element("p.quiet", {}, rest) : "");
  };
  const search = textField({ type: "search", placeholder: label, "aria-label": label, input: fill });
  fill();
  return { parts: [search, results], fill };
}

/** @param {string} title @param {string} text @param {() => unknown} click */
export function choice(title, text, click) {
  return button([element("b", { dir: "auto" }, title), text && element("small", { dir: "auto" }, text)], click, { class: "choice" });
}
