// The player's texts and basic controls. Strings only ever become text nodes or attributes.

import { make } from "../elements.js";

export const isSpectator = "spectator" in document.body.dataset;
export const language = document.documentElement.lang;

/** @type {Record<string, string>} */
const texts = JSON.parse(document.body.dataset.texts ?? "{}");

/** Lines on a grid of 24 by 24. */
const ICONS = {
  arrow: "M4 12h15M13 6l6 6-6 6",
  close: "M6 6l12 12M18 6 6 18",
  erase: "M9 6h11v12H9l-6-6zM12 9.5l5 5M17 9.5l-5 5",
  hand: "M8 13V6.5a1.5 1.5 0 0 1 3 0V11V4.5a1.5 1.5 0 0 1 3 0V11V6a1.5 1.5 0 0 1 3 0v6V9a1.5 1.5 0 0 1 3 0v6a6 6 0 0 1-6 6h-1a6 6 0 0 1-5-3l-3.5-5a1.5 1.5 0 0 1 2.3-1.8z",
  headset: "M3 8h18v9h-6l-3-3-3 3H3zM7 8l1-3h8l1 3",
  hint: "M9.5 18h5M10.5 21h3M9.5 15c0-2-3.5-3-3.5-6a6 6 0 0 1 12 0c0 3-3.5 4-3.5 6z",
  options: "M4 7h9m4 0h3M4 17h3m4 0h9M13 7a2 2 0 1 0 4 0 2 2 0 1 0-4 0M7 17a2 2 0 1 0 4 0 2 2 0 1 0-4 0",
  pause: "M8 5v14M16 5v14",
  play: "M7 4.5v15L19 12z",
  speak: "M4 9.5h3.5L12 5.5v13l-4.5-4H4zM15.5 9a4 4 0 0 1 0 6M18 6.5a7.5 7.5 0 0 1 0 11",
  steps: "M3.5 6.5 5 8l3-3M3.5 13 5 14.5l3-3M5 19h1M11 6.5h9M11 13h9M11 19h9",
  things: "M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
  view: "M3 7h12v10H3zM15 11l6-3.5v9L15 13",
  zoom: "M4 10.5a6.5 6.5 0 1 0 13 0 6.5 6.5 0 1 0-13 0M15.5 15.5 20 20M8 10.5h5M10.5 8v5",
};

/** @param {string} id @param {Record<string, string | number>} values */
export function text(id, values = {}) {
  return (texts[id] ?? id).replace(/\{(\w+)\}/g, (whole, name) => values[name]?.toLocaleString(language) ?? whole);
}

/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: never) => unknown)>} Attributes */

/**
 * A function listens for the event of its name. An attribute that is false or absent is left out.
 * @template {Element} Target @param {Target} target @param {Attributes} attributes
 */
function describe(target, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") target.addEventListener(name, /** @type {EventListener} */ (value));
    else if (value !== false && value != null) target.setAttribute(name, value === true ? "" : String(value));
  }
  return target;
}

/** @param {string} selector @param {Attributes} attributes @param {...unknown} children */
export function element(selector, attributes = {}, ...children) {
  return describe(make(selector, {}, ...children), attributes);
}

/** @param {string} tag @param {Attributes} attributes @param {...Element} children */
export function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  made.append(...children);
  return describe(made, attributes);
}

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  return shape("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, shape("path", { d: ICONS[name] }));
}

/** Text that an author or a user wrote, which may run in either direction. @param {string} selector @param {string} words */
export function written(selector, words) {
  return element(selector, { dir: "auto" }, words);
}

/** @param {unknown} label @param {() => unknown} click @param {Attributes} attributes */
export function button(label, click, attributes = {}) {
  return element("button", { type: "button", click, ...attributes }, label);
}

/** @param {keyof typeof ICONS} name @param {string} label @param {() => unknown} click @param {Attributes} attributes */
export function iconButton(name, label, click, attributes = {}) {
  return button(icon(name), click, { class: "round", "aria-label": label, title: label, ...attributes });
}

/** @param {Attributes} attributes */
export function textField(attributes) {
  const usual = { type: "text", dir: "auto", autocomplete: "off", autocapitalize: "off", spellcheck: "false", maxlength: 500 };
  return /** @type {HTMLInputElement} */ (element("input", { ...usual, ...attributes }));
}

/**
 * A list to choose from, with its label.
 * @param {string} id @param {string} label @param {[value: string, label: string][]} options
 * @param {?string} chosen @param {(value: string) => unknown} choose
 */
export function chooser(id, label, options, chosen, choose) {
  const rows = options.map(([value, words]) => element("option", { value, selected: value === chosen }, words));
  const list = /** @type {HTMLSelectElement} */ (element("select", { id, change: () => choose(list.value) }, rows));
  return element("label.setting", {}, element("span", {}, label), list);
}

/** @param {number[]} speeds @param {number} chosen @param {(speed: number) => unknown} choose */
export function speedChooser(speeds, chosen, choose) {
  const options = speeds.map((speed) => /** @type {[string, string]} */ ([String(speed), `${speed.toLocaleString(language)}×`]));
  return chooser("speed", text("speed"), options, String(chosen), (speed) => choose(Number(speed)));
}

/** Returns nothing if the course has only one language. Choosing one loads the page again. */
export function languageChooser() {
  /** @type {string[]} */
  const tags = JSON.parse(document.body.dataset.languages ?? "[]");
  /** @param {string} tag @returns {[string, string]} */
  const option = (tag) => {
    const name = new Intl.DisplayNames([tag], { type: "language" }).of(tag) ?? tag;
    return [tag, name.replace(/^./u, (first) => first.toLocaleUpperCase(tag))];
  };
  /** @param {string} tag */
  const choose = (tag) => location.replace(`?language=${encodeURIComponent(tag)}`);
  return tags.length > 1 ? chooser("language", text("language"), tags.map(option), language, choose) : null;
}

/**
 * Reads a setting that the browser keeps, after changing it if a value is given. In a frame, storage may throw.
 * @param {string} name @param {string} [value]
 */
export function setting(name, value) {
  try {
    if (value !== undefined) localStorage.setItem(`storm-${name}`, value);
    return localStorage.getItem(`storm-${name}`);
  } catch {
    return value ?? null;
  }
}
