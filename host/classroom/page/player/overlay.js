// The names and rings over the scene. The list of things says the same to screen readers.

import { element, isSpectator, setting, written } from "./controls.js";

/** @import { Client } from "./built/storm_web.js" */

/** Where a tag may go, as shares of its width across and as points down, in order of preference. */
const PLACES = [-22, 26, -44, 48].flatMap((down) => [0, 0.55, -0.55].map((across) => [across, down]));
/** The space that is kept clear around a small thing, in points. */
const CLEARANCE = 10;

/** @typedef {{left: number, top: number, right: number, bottom: number}} Box A `DOMRect` is slow to make and to read. */

/** @param {number} left @param {number} top @param {number} width @param {number} height @returns {Box} */
function boxAt(left, top, width, height) {
  return { left, top, right: left + width, bottom: top + height };
}

/** @param {Box} one @param {Box} other */
function overlaps(one, other) {
  return one.left < other.right && other.left < one.right && one.top < other.bottom && other.top < one.bottom;
}

export class Overlay {
  element = element(".overlay", { "aria-hidden": "true" });
  showsNames = setting("names") !== "off";
  /** @type {Marks} */
  marks = { tags: [], rings: [] };
  #shown = "";
  /** Elements are kept, since measuring a new one makes the browser lay the page out. @type {Map<string, HTMLElement>} */
  #elements = new Map();
  /** @type {WeakMap<HTMLElement, number[]>} */
  #sizes = new WeakMap();
  #client;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
  }

  /** @param {DOMRect} area The scene. @param {DOMRect[]} panels No tag goes under these. */
  update(area, panels) {
    const marks = this.#client.overlay();
    const signature = JSON.stringify([marks, this.showsNames, area, panels]);
    if (!marks || signature === this.#shown) return;
    this.#shown = signature;
    this.marks = JSON.parse(marks);
    const { tags, rings } = this.marks;
    const unused = new Set(this.#elements.keys());
    /** @param {string} key @param {() => HTMLElement} build */
    const obtain = (key, build) => {
      unused.delete(key);
      const kept = this.#elements.get(key) ?? this.element.appendChild(build());
      this.#elements.set(key, kept);
      return kept;
    };
    for (const { kind, thing, at } of rings) {
      const ring = obtain(`${kind} ${thing.id} ${thing.name}`, () => this.#standingFor(thing, element(`.ring.${kind}`)));
      ring.style.translate = `${at[0]}px ${at[1]}px`;
    }
    /** @param {number[]} at */
    const around = ([x, y]) => boxAt(x - CLEARANCE, y - CLEARANCE, 2 * CLEARANCE, 2 * CLEARANCE);
    const taken = [...panels.map(({ x, y, width, height }) => boxAt(x, y, width, height)), ...[...tags.filter((tag) => !tag.is_bulky), ...rings].map(({ at }) => around(at))];
    const isRinged = (/** @type {{thing: Thing}} */ { thing }) => rings.some((ring) => ring.thing.id === thing.id);
    // A name stays where it is while it is pointed at, or it would flee from the pointer.
    const named = this.showsNames ? tags.toSorted((one, other) => Number(one.is_bulky) - Number(other.is_bulky)) : [];
    const unnamed = rings.filter((ring, index) => rings.findIndex((other) => other.thing.id === ring.thing.id) === index)
      .filter((ring) => !named.some((tag) => tag.thing.id === ring.thing.id));
    for (const mark of [...unnamed, ...named]) {
      const { thing, at } = mark;
      const tag = obtain(`tag ${thing.id} ${thing.label}`, () => this.#standingFor(thing, written(".tag", thing.label)));
      const [width, height] = this.#sizes.get(tag) ?? [tag.offsetWidth, tag.offsetHeight];
      if (width > 0) this.#sizes.set(tag, [width, height]);
      const boxes = PLACES.map(([across, down]) => boxAt(at[0] + (across - 0.5) * width, at[1] + down - height / 2, width, height));
      const isFree = (/** @type {Box} */ box) =>
        box.left >= 0 && box.top >= 0 && box.right <= area.width && box.bottom <= area.height && !taken.some((other) => overlaps(box, other));
      const box = boxes.find(isFree);
      tag.classList.toggle("is-crowded-out", !box);
      tag.classList.toggle("is-ringed", isRinged(mark));
      tag.classList.toggle("is-passing", !named.some((other) => other === mark));
      if (!box) continue;
      taken.push(box);
      tag.style.translate = `${Math.round(box.left)}px ${Math.round(box.top)}px`;
      // A thread leads from the tag to its thing.
      const start = [Math.max(box.left + 6, Math.min(at[0], box.right - 6)), box.top > at[1] ? box.top : box.bottom];
      tag.style.setProperty("--thread-start", `${start[0] - box.left}px ${start[1] - box.top}px`);
      tag.style.setProperty("--thread-length", `${Math.hypot(at[0] - start[0], at[1] - start[1])}px`);
      tag.style.setProperty("--thread-angle", `${Math.atan2(at[1] - start[1], at[0] - start[0])}rad`);
    }
    for (const key of unused) {
      this.#elements.get(key)?.remove();
      this.#elements.delete(key);
    }
  }

  /** Makes a click on a tag or a ring count as one on its thing. @param {Thing} thing @param {HTMLElement} mark */
  #standingFor(thing, mark) {
    mark.dataset.thing = thing.name;
    if (!isSpectator) mark.onclick = () => this.#client.openMenu(thing.id);
    return mark;
  }
}
