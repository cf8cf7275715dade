// The panel that floats in a headset. It paints the page's own texts and controls, and a ray presses them, so
// both behave alike. What is marked `data-flat` is only for a flat screen.

import { button, element, text } from "./controls.js";
import { NUMBER_KEYS, pressKey } from "./values.js";

/** In pixels. */
const WIDTH = 720;
const TALLEST = 1100;
const GAP = 10;
const PADDING = 16;
const METRES_A_PIXEL = 0.0007;
const LETTER_KEYS = [..."1234567890qwertyuiopasdfghjkl/zxcvbnm.-°", " "];
const COLORS = { panel: "#1c2430", control: "#344155", pointed: "#1f62b8", field: "#0d1218", text: "#fff", quiet: "#c3ccd8", warning: "#ffd08a" };
const SHOWN = "button, summary, input, p, h2, h3, .value > span, div.hand";
const LEFT_OUT = "[hidden], [data-flat], [aria-hidden], dialog, details:not([open]) > :not(summary)";

/** @typedef {{source: HTMLElement, lines: string[], font: string, lineHeight: number, box: DOMRect}} Cell */

/** @param {HTMLElement} source */
function wordsOf(source) {
  if (source instanceof HTMLInputElement) return source.value || source.placeholder || "…";
  const parts = source.querySelector("b") ? [...source.querySelectorAll("b, small")] : [source];
  return parts.map((part) => part.textContent?.trim()).filter(Boolean).join("\n") || (source.ariaLabel ?? "");
}

/** @param {HTMLElement} source */
function isControl(source) {
  return source.matches("button, summary, input");
}

export class HeadsetPanel {
  /** What was last painted. @type {Cell[]} */
  cells = [];
  /** The width and the height, in metres. */
  size = [0, 0];
  #canvas = new OffscreenCanvas(WIDTH, 1);
  #painter = /** @type {OffscreenCanvasRenderingContext2D} */ (this.#canvas.getContext("2d", { willReadFrequently: true }));
  #painted = "";
  #page = 0;
  #paged = "";
  /** The field that the keys type into. @type {?HTMLInputElement} */
  #field = null;
  #advice = element("p.quiet", {}, text("headset-advice"));
  #label = element("p.quiet");
  #turners = [-1, 1].map((step) => button(text(step < 0 ? "previous" : "next"), () => (this.#page += step)));
  #keys = [NUMBER_KEYS, LETTER_KEYS].map((keys) => [...keys, ""].map((key) =>
    button({ "": "⌫", " ": "␣" }[key] ?? key, () => this.#field && pressKey(this.#field, key), { "data-key": key })));
  #leave;

  /** @param {() => void} leave */
  constructor(leave) {
    this.#leave = button(text("headset-leave"), leave, { id: "leave-headset" });
  }

  /** The control at a point, which is in metres from the centre, with Y up. @param {number} x @param {number} y */
  controlAt(x, y) {
    const [across, down] = [x + this.size[0] / 2, this.size[1] / 2 - y].map((metres) => metres / METRES_A_PIXEL);
    const cell = this.cells.find(({ box }) => across >= box.left && across <= box.right && down >= box.top && down <= box.bottom);
    return cell && isControl(cell.source) ? cell.source : null;
  }

  /** @param {HTMLElement} control */
  press(control) {
    if (control instanceof HTMLInputElement) this.#field = control;
    else control.click();
  }

  /**
   * Returns the panel's picture, if it has changed.
   * @param {HTMLElement} screen @param {(?HTMLElement)[]} pointed @param {string} label What a ray is on. @param {boolean} advises
   */
  paint(screen, pointed, label, advises) {
    this.#label.textContent = label || " ";
    const rows = this.#gather(screen, advises);
    const signature = JSON.stringify([this.#page, rows.flat().map((source) => [wordsOf(source), pointed.includes(source), source === this.#field])]);
    if (signature === this.#painted && this.cells.every(({ source }) => rows.some((row) => row.includes(source)) || this.#turners.includes(source))) return null;
    this.#painted = signature;
    const height = this.#layOut(rows);
    const painter = this.#painter;
    this.#canvas.height = height;
    this.size = [WIDTH * METRES_A_PIXEL, height * METRES_A_PIXEL];
    painter.fillStyle = COLORS.panel;
    painter.fillRect(0, 0, WIDTH, height);
    for (const cell of this.cells) this.#paintCell(cell, pointed.includes(cell.source));
    return painter.getImageData(0, 0, WIDTH, height);
  }

  /** The rows of the panel, each with the elements that lie side by side in it. @param {HTMLElement} screen @param {boolean} advises */
  #gather(screen, advises) {
    /** @param {string} selector */
    const within = (selector) => [...screen.querySelectorAll(`:is(${selector}) :is(${SHOWN})`)]
      .filter((source) => source instanceof HTMLElement).filter((source) => !source.closest(LEFT_OUT) && wordsOf(source));
    const opened = within("#menu, #things");
    const sources = opened.length > 0 ? [...within(".lesson").filter((source) => source.id === "instruction"), ...opened] : within(".top, .news");
    const fields = sources.filter((source) => source instanceof HTMLInputElement);
    if (!fields.some((field) => field === this.#field)) this.#field = fields[0] ?? null;
    const isNumber = this.#field?.inputMode === "none";
    const keys = this.#keys[isNumber ? 0 : 1];
    const columns = isNumber ? 3 : 10;
    const keyRows = Array.from({ length: Math.ceil(keys.length / columns) }, (_, row) => keys.slice(row * columns, (row + 1) * columns));
    /** @type {HTMLElement[][]} */
    const rows = [];
    for (const source of sources) {
      const group = source.closest("header, .value, .actions");
      const last = rows.at(-1);
      if (group && last?.[0].closest("header, .value, .actions") === group) last.push(source);
      else rows.push([source]);
    }
    const typed = rows.findIndex((row) => row.some((source) => source === this.#field));
    if (typed >= 0) rows.splice(typed + 1, 0, ...keyRows);
    if (opened.length > 0) return rows;
    return [...rows, advises ? [this.#advice] : [], within(".hands"), [...within(".tools, .timeline"), this.#leave], [this.#label]].filter((row) => row.length > 0);
  }

  /** Places the rows of the current page, and returns the panel's height. @param {HTMLElement[][]} rows */
  #layOut(rows) {
    const paged = rows.slice(0, 3).flat().map(wordsOf).join();
    if (paged !== this.#paged) this.#page = 0;
    this.#paged = paged;
    /** @type {Cell[][]} */
    const pages = [[]];
    const bottomOf = (/** @type {Cell[]} */ cells) => Math.max(PADDING - GAP, ...cells.map(({ box }) => box.bottom)) + GAP;
    for (const row of rows) {
      const cells = this.#placeRow(row, bottomOf(pages[pages.length - 1]));
      if (bottomOf(cells) <= TALLEST) pages[pages.length - 1].push(...cells);
      else pages.push(this.#placeRow(row, PADDING));
    }
    this.#page = (this.#page + pages.length) % pages.length;
    this.cells = pages[this.#page];
    if (pages.length > 1) this.cells.push(...this.#placeRow(this.#turners, TALLEST));
    return Math.ceil(bottomOf(this.cells) + PADDING - GAP);
  }

  /** @param {HTMLElement[]} row @param {number} top @returns {Cell[]} */
  #placeRow(row, top) {
    const width = (WIDTH - 2 * PADDING + GAP) / row.length - GAP;
    const cells = row.map((source) => {
      const size = source.matches("#instruction, h2") ? 32 : 26;
      const font = `${source.matches("#instruction, h2, h3") ? 600 : 400} ${size}px system-ui, sans-serif`;
      return { source, font, lineHeight: 1.3 * size, lines: this.#wrap(wordsOf(source), font, width - 2 * GAP) };
    });
    const height = Math.max(...cells.map((cell) => cell.lines.length * cell.lineHeight + (isControl(cell.source) ? 2 * PADDING : 0)));
    const isMirrored = document.dir === "rtl" && !row[0].matches("[data-key]");
    return cells.map((cell, column) => ({ ...cell, box: new DOMRect(PADDING + (isMirrored ? row.length - 1 - column : column) * (width + GAP), top, width, height) }));
  }

  /** @param {string} words @param {string} font @param {number} width */
  #wrap(words, font, width) {
    this.#painter.font = font;
    return words.split("\n").flatMap((paragraph) => {
      const lines = [""];
      for (const { segment } of new Intl.Segmenter(document.documentElement.lang, { granularity: "word" }).segment(paragraph)) {
        const longer = lines[lines.length - 1] + segment;
        if (longer !== segment && /[\p{L}\p{N}]/u.test(segment) && this.#painter.measureText(longer).width > width) lines.push(segment);
        else lines[lines.length - 1] = longer;
      }
      return lines;
    });
  }

  /** @param {Cell} cell @param {boolean} isPointed */
  #paintCell({ source, lines, font, lineHeight, box }, isPointed) {
    const painter = this.#painter;
    if (isControl(source)) {
      painter.fillStyle = isPointed ? COLORS.pointed : source.matches("input") ? COLORS.field : COLORS.control;
      painter.beginPath();
      painter.roundRect(box.x, box.y, box.width, box.height, GAP);
      painter.fill();
    }
    const isRightToLeft = document.dir === "rtl";
    const isCentred = isControl(source) && !source.matches(".item, summary, input");
    const x = isCentred ? box.x + box.width / 2 : isRightToLeft ? box.right - GAP : box.x + GAP;
    const isWarning = source.matches(".notice, .problem, .hint, [data-tone=Trouble]");
    painter.fillStyle = isWarning ? COLORS.warning : source.matches(".quiet, .refusal") ? COLORS.quiet : COLORS.text;
    Object.assign(painter, { font, textBaseline: "middle", direction: isRightToLeft ? "rtl" : "ltr", textAlign: isCentred ? "center" : "start" });
    lines.forEach((line, row) => painter.fillText(line, x, box.y + box.height / 2 + (row - (lines.length - 1) / 2) * lineHeight, box.width - GAP));
  }
}
