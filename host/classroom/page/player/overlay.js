// The callouts, names and rings over the scene. The list of things says the same to screen readers.

import { placeLabels } from "./built/storm_web.js";
import { element, icon, isSpectator, setting, written } from "./controls.js";

/** @import { Client } from "./built/storm_web.js" */

/** The space that is kept clear around a small thing, and around the signpost, in points. */
const CLEARANCE = 10;
const SIGNPOST_RADIUS = 26;

/** @typedef {{tag: HTMLElement, at: number[], clearance: number}} Label */

export class Overlay {
  element = element(".overlay", { "aria-hidden": "true" });
  showsNames = setting("names") !== "off";
  /** @type {Marks} */
  marks = { callouts: [], tags: [], rings: [], signpost: null };
  #shown = "";
  /** Elements are kept, since measuring a new one makes the browser lay the page out. @type {Map<string, HTMLElement>} */
  #elements = new Map();
  /** The keys of the elements that this update has not asked for. @type {Set<string>} */
  #unused = new Set();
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
    const { tags, rings, signpost } = this.marks;
    this.#unused = new Set(this.#elements.keys());
    for (const { kind, thing, at } of rings) {
      const ring = this.#obtain(`${kind} ${thing.id} ${thing.name}`, () => this.#standingFor(thing, element(`.ring.${kind}`)));
      ring.style.translate = `${at[0]}px ${at[1]}px`;
    }
    /** @param {{at: number[]}} mark @param {number} radius */
    const around = ({ at: [x, y] }, radius) => [x - radius, y - radius, x + radius, y + radius];
    const keptClear = [
      ...panels.map(({ left, top, right, bottom }) => [left, top, right, bottom]),
      ...[...tags.filter((tag) => !tag.is_bulky), ...rings].map((mark) => around(mark, 0.8 * CLEARANCE)),
      signpost ? around(signpost, SIGNPOST_RADIUS) : [],
    ];
    this.#place([...this.#showSignpost(), ...this.#makeLabels()], area, keptClear.flat());
    for (const key of this.#unused) {
      this.#elements.get(key)?.remove();
      this.#elements.delete(key);
    }
  }

  /** @param {string} key @param {() => HTMLElement} build */
  #obtain(key, build) {
    this.#unused.delete(key);
    const kept = this.#elements.get(key) ?? this.element.appendChild(build());
    this.#elements.set(key, kept);
    return kept;
  }

  /** Shows the way to work that is out of the picture, and returns its label. @returns {Label[]} */
  #showSignpost() {
    if (!this.marks.signpost) return [];
    const { thing, at, angle } = this.marks.signpost;
    const click = () => this.#client.goToWork();
    const disc = this.#obtain("signpost", () => element(".signpost", { click }, icon("arrow")));
    disc.style.translate = `${at[0]}px ${at[1]}px`;
    disc.style.setProperty("--angle", `${angle}rad`);
    const tag = this.#obtain(`signpost ${thing.label}`, () => element(".tag.is-part", { dir: "auto", click }, thing.label));
    return [{ tag, at, clearance: SIGNPOST_RADIUS + 4 }];
  }

  /** The labels, starting with those that most need a place. @returns {Label[]} */
  #makeLabels() {
    const { callouts, tags, rings } = this.marks;
    // A name stays where it is while it is pointed at, or it would flee from the pointer.
    const named = this.showsNames ? tags.toSorted((one, other) => Number(one.is_bulky) - Number(other.is_bulky)) : [];
    const isNamed = (/** @type {Thing} */ thing) => [...callouts, ...named].some((mark) => mark.thing.id === thing.id);
    const wanted = [
      ...callouts.map((callout) => ({ ...callout, clearance: callout.clearance + 2 * CLEARANCE })),
      ...[...rings.filter((ring) => !isNamed(ring.thing)), ...named].map((mark) => {
        return { ...mark, text: mark.thing.label, is_part: false, clearance: "is_bulky" in mark && mark.is_bulky ? 0 : 1.2 * CLEARANCE };
      }),
    ];
    const firsts = wanted.filter(({ thing }, index) => wanted.findIndex((other) => other.thing.id === thing.id) === index);
    return firsts.map(({ thing, text, at, clearance, is_part }) => {
      const build = () => this.#standingFor(thing, written(is_part ? ".tag.is-part" : ".tag", text));
      const tag = this.#obtain(`tag ${thing.id} ${is_part} ${text}`, build);
      tag.classList.toggle("is-ringed", !is_part && rings.some((ring) => ring.thing.id === thing.id));
      tag.classList.toggle("is-passing", !isNamed(thing));
      return { tag, at, clearance };
    });
  }

  /** @param {Label[]} labels @param {DOMRect} area @param {number[]} keptClear The left, top, right and bottom of each box. */
  #place(labels, area, keptClear) {
    const measures = labels.flatMap(({ tag, at, clearance }) => {
      const size = this.#sizes.get(tag) ?? [tag.offsetWidth, tag.offsetHeight];
      if (size[0] > 0) this.#sizes.set(tag, size);
      return [...size, ...at, clearance];
    });
    const places = placeLabels(area.width, area.height, Float32Array.from(keptClear), Float32Array.from(measures));
    for (const [index, { tag, at }] of labels.entries()) {
      const [left, top, x, y] = places.subarray(4 * index);
      tag.classList.toggle("is-crowded-out", Number.isNaN(left));
      if (Number.isNaN(left)) continue;
      tag.style.translate = `${Math.round(left)}px ${Math.round(top)}px`;
      // A thread leads from the tag to its thing.
      tag.style.setProperty("--thread-start", `${x - left}px ${y - top}px`);
      tag.style.setProperty("--thread-length", `${Math.hypot(at[0] - x, at[1] - y)}px`);
      tag.style.setProperty("--thread-angle", `${Math.atan2(at[1] - y, at[0] - x)}rad`);
    }
  }

  /** Makes a click on a tag or a ring count as one on its thing. @param {Thing} thing @param {HTMLElement} mark */
  #standingFor(thing, mark) {
    mark.dataset.thing = thing.name;
    if (!isSpectator) mark.onclick = () => this.#client.openMenu(thing.id);
    return mark;
  }
}
