// A thing's menu: its few sensible actions, with the others and the refused ones folded away.

import { refresh } from "../elements.js";
import { button, element, iconButton, text, written } from "./controls.js";
import { makeValueForm } from "./values.js";

/** @import { Client } from "./built/storm_web.js" */

/** The menu moves once its thing comes nearer to it than this, in points. */
const NEAREST = 12;
/** In a lower menu than this, in points, the heading and the buttons would hide the keypad. */
const LOWEST_KEYPAD = 300;

export class Menu {
  element = element("section.menu.card", { id: "menu", role: "dialog", "aria-labelledby": "menu-title", tabindex: -1, hidden: true });
  /** @type {?ThingMenu} */
  #menu = null;
  /** The item whose values are being given. @type {?MenuItem} */
  #asking = null;
  /** @type {Set<string>} */
  #unfolded = new Set();
  /** The control that has the focus again when the menu closes. @type {?Element} */
  #opener = null;
  #isPlaced = false;
  #placedIn = "";
  #client;
  #fallback;

  /** @param {Client} client @param {HTMLElement} fallback It gets the focus if the control that opened the menu has gone. */
  constructor(client, fallback) {
    this.#client = client;
    this.#fallback = fallback;
  }

  /** @param {?ThingMenu} menu */
  show(menu) {
    const isOpening = menu !== null && menu.thing.id !== this.#menu?.thing.id;
    const hadFocus = this.element.contains(document.activeElement);
    if (isOpening) {
      if (!hadFocus) this.#opener = document.activeElement;
      this.#asking = null;
      this.#unfolded.clear();
    }
    this.#menu = menu;
    this.element.hidden = !menu;
    this.#render();
    if (isOpening) this.#focusFirst();
    if (!menu && hadFocus) {
      const opener = this.#opener instanceof HTMLElement && this.#opener.tabIndex >= 0 && this.#opener.offsetParent && this.#opener;
      (opener || this.#fallback).focus({ preventScroll: true });
    }
  }

  /** Chooses an item, after asking for its values if it has any. @param {MenuItem} item */
  choose(item) {
    if (item.parameters.length === 0) return this.#send(item, []);
    this.#ask(item);
  }

  /** Keeps the menu within an area, and off its thing. @param {number[]} area @param {Marks} marks */
  place(area, marks) {
    if (!this.#menu) return;
    const { style, offsetLeft: left, offsetTop: top, offsetWidth: width, offsetHeight: height } = this.element;
    const [x, y] = marks.rings.find((ring) => ring.thing.id === this.#menu?.thing.id)?.at ?? [];
    const covers = x !== undefined && y !== undefined && x > left - NEAREST && x < left + width + NEAREST && y > top - NEAREST && y < top + height + NEAREST;
    if (this.#isPlaced && !covers && this.#placedIn === String(area)) return;
    const scrolled = this.element.scrollTop;
    style.maxHeight = "";
    const wanted = Math.min(this.element.offsetHeight, area[3] - area[1]);
    const box = this.#client.placeMenu(width, wanted, Float32Array.from(area));
    if (!box) return;
    // A close-up leaves little room beside its part, and a keypad then covers the part.
    if (this.#asking && box[3] - box[1] < Math.min(wanted, LOWEST_KEYPAD)) [box[1], box[3]] = [area[3] - wanted, area[3]];
    Object.assign(style, { left: `${box[0]}px`, top: `${box[1]}px`, maxHeight: `${box[3] - box[1]}px` });
    this.element.scrollTop = scrolled;
    this.#isPlaced = true;
    this.#placedIn = String(area);
  }

  /** @param {?MenuItem} item */
  #ask(item) {
    this.#asking = item;
    this.#render();
    this.#focusFirst();
  }

  /** @param {MenuItem} item @param {string[]} values */
  #send(item, values) {
    this.#client.send(JSON.stringify({ choose: { item, values } }));
    this.#client.closeMenu();
  }

  #focusFirst() {
    const first = this.element.querySelector(":scope > .item, :scope > details > summary, input");
    (first instanceof HTMLElement ? first : this.element).focus({ preventScroll: true });
  }

  #render() {
    const menu = this.#menu;
    const asking = this.#asking;
    const focused = this.element.contains(document.activeElement) && document.activeElement?.getAttribute("data-line");
    const hadFocus = this.element.contains(document.activeElement);
    // A form stays as it is while the items behind it change.
    refresh(this.element, menu && [menu.thing, asking ?? menu], () => {
      this.#isPlaced = false;
      if (!menu) return null;
      this.element.dataset.thing = menu.thing.name;
      const form = asking && makeValueForm(asking, (values) => this.#send(asking, values), () => this.#ask(null));
      return [this.#header(menu.thing), form ?? this.#items(menu)];
    });
    // Items come and go as the work goes on, and Enter must never meet another item than the one that was reached.
    if (!menu || !hadFocus || (!focused && this.element.contains(document.activeElement))) return;
    const same = [...this.element.querySelectorAll("button")].find((control) => control.dataset.line === focused);
    (same ?? this.element).focus({ preventScroll: true });
  }

  /** @param {Thing} thing */
  #header(thing) {
    const zoom = iconButton("zoom", text("zoom-to"), () => this.#client.zoomTo(thing.id), { id: "zoom", "data-flat": true });
    const close = iconButton("close", text("close"), () => this.#client.closeMenu(), { id: "close-menu" });
    return element("header", {}, element("h2", { id: "menu-title", dir: "auto" }, thing.label), zoom, close);
  }

  /** @param {ThingMenu} menu */
  #items({ first, more, refused }) {
    /** @param {MenuRow} row */
    const possible = ({ item, description }) => {
      const preview = () => this.#client.preview(Uint32Array.from(item.others));
      const label = [written("b", item.title), written("small", description)];
      return button(label, () => this.choose(item), { class: "item", "data-line": item.line, pointerenter: preview, focus: preview });
    };
    /** @param {MenuRow} row */
    const impossible = ({ item, description }) => element("p.refusal", {}, written("b", item.title), written("small", description));
    /** @param {string} id @param {HTMLElement[]} rows */
    const fold = (id, rows) => {
      const toggle = () => {
        this.#unfolded[details.hasAttribute("open") ? "add" : "delete"](id);
        this.#isPlaced = false;
      };
      const summary = element("summary", { id }, text(id), " ", element("span.count", {}, rows.length));
      const details = element("details", { open: this.#unfolded.has(id), toggle }, summary, rows);
      return rows.length > 0 && details;
    };
    const nothing = first.length + more.length === 0 && element("p.quiet", {}, text("nothing"));
    return [first.map(possible), nothing, fold("more", more.map(possible)), fold("not-now", refused.map(impossible))];
  }
}
