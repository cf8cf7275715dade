// The list of things. It reaches every thing by keyboard, for screen readers, and when a part is hidden.

import { button, element, icon, iconButton, language, text, textField } from "./controls.js";

/** @import { Client } from "./built/storm_web.js" */

/** Searching ignores case and accents. @param {string} words */
function searchable(words) {
  return words.normalize("NFD").replace(/\p{M}/gu, "").toLocaleLowerCase(language);
}

export class ThingList {
  opener = button([icon("things"), text("things")], () => (this.element.hidden ? this.open() : this.close()), {
    id: "open-things",
    "aria-expanded": "false",
    "aria-controls": "things",
  });
  #search = textField({ type: "search", id: "find", "aria-label": text("find"), placeholder: text("find"), input: () => this.#fill() });
  #list = element("ul");
  #empty = element("p.quiet", { role: "status" });
  element = element(
    "section.things.card",
    { id: "things", "aria-label": text("things"), tabindex: -1, hidden: true },
    element("header", {}, element("h2", {}, text("things")), iconButton("close", text("close"), () => this.close())),
    element("form", { "data-flat": true, submit: (/** @type {Event} */ event) => this.#chooseFirst(event) }, this.#search),
    this.#empty,
    this.#list,
  );
  #client;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
  }

  open() {
    this.#client.closeMenu();
    this.#search.value = "";
    this.#fill();
    this.element.hidden = false;
    this.opener.ariaExpanded = "true";
    // On a phone, a field with the focus would bring up a keyboard over the list.
    (matchMedia("(pointer: coarse)").matches ? this.element : this.#search).focus();
  }

  close() {
    if (this.element.hidden) return;
    if (this.element.contains(document.activeElement)) this.opener.focus();
    this.element.hidden = true;
    this.opener.ariaExpanded = "false";
    this.#client.pointAtThing(undefined);
  }

  /** @param {Event} event */
  #chooseFirst(event) {
    event.preventDefault();
    const controls = [...this.#list.querySelectorAll("button")];
    const wanted = searchable(this.#search.value.trim());
    const labels = controls.map((control) => searchable(control.textContent ?? ""));
    (controls[labels.indexOf(wanted)] ?? controls[labels.findIndex((label) => label.includes(wanted))])?.click();
  }

  #fill() {
    /** @type {{whole: Thing, parts: Thing[]}[]} */
    const things = JSON.parse(this.#client.things());
    const wanted = searchable(this.#search.value.trim());
    const matches = (/** @type {Thing} */ thing) => searchable(thing.label).includes(wanted);
    /** @param {Thing} thing */
    const control = (thing) => {
      const point = () => this.#client.pointAtThing(thing.id);
      const choose = () => {
        this.close();
        this.#client.openMenu(thing.id);
      };
      return button(thing.label, choose, { class: "item", dir: "auto", "data-thing": thing.name, pointerenter: point, focus: point });
    };
    const rows = things.flatMap(({ whole, parts }) => {
      const shown = matches(whole) ? parts : parts.filter(matches);
      const inner = shown.length > 0 && element("ul", {}, shown.map((part) => element("li", {}, control(part))));
      return matches(whole) || inner ? [element("li", {}, control(whole), inner)] : [];
    });
    this.#list.replaceChildren(...rows);
    this.#empty.textContent = rows.length > 0 ? "" : text("none-found");
  }
}
