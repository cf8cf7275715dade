// The canvas and its graphics: how large and how often to draw, and what to do when the context is lost.

import { Graphics, Motion } from "./built/storm_web.js";
import { element, text } from "./controls.js";

/** @import { Client } from "./built/storm_web.js" */

/** The most pixels in a picture. A slow adapter gets fewer while the scene moves. */
const PIXELS = { still: 4_000_000, fewest: 300_000, softwareEachCore: 60_000 };
const MILLISECONDS = { slowFrame: 45, longestRest: 1000, detail: 30, softwareDetail: 2000, untilSharp: 400, untilReopened: 500 };
/** The resolution drops after this many slow frames in a row. */
const SLOW_FRAMES = 20;

/** Returns a new canvas with its context, or nothing if the browser has no WebGL2. */
export function makeSurface() {
  const attributes = { tabindex: 0, role: "application", "aria-label": text("scene") };
  const canvas = /** @type {HTMLCanvasElement} */ (element("canvas", attributes));
  const context = canvas.getContext("webgl2", { antialias: false, depth: false });
  return context && { canvas, context };
}

/** @typedef {NonNullable<ReturnType<typeof makeSurface>>} Surface */

/** @param {WebGL2RenderingContext} context */
function isSoftware(context) {
  const names = context.getExtension("WEBGL_debug_renderer_info");
  const adapter = context.getParameter(names?.UNMASKED_RENDERER_WEBGL ?? context.RENDERER);
  return /swiftshader|llvmpipe|software|basic render/i.test(adapter);
}

export class SceneCanvas {
  /** It stays, while the canvas in it is replaced after a loss. */
  element = element(".scene");
  /** @type {?Graphics} */
  graphics = null;
  isSoftware = false;
  /** The most that has changed since the last picture. */
  change = Motion.Broad;
  surface;
  #largestSide = 0;
  #movingPixels = PIXELS.still;
  #isSharp = true;
  #lastDrawn = 0;
  #slowFrames = 0;
  #restsUntil = 0;
  /** Tells when a software adapter has finished the last picture. @type {?WebGLSync} */
  #fence = null;
  #report;

  /** @param {Surface} surface @param {(isLost: boolean) => void} report */
  constructor(surface, report) {
    this.surface = surface;
    this.#report = report;
  }

  async open() {
    const { canvas, context } = this.surface;
    this.isSoftware = isSoftware(context);
    this.#movingPixels = this.isSoftware ? PIXELS.softwareEachCore * Math.min(navigator.hardwareConcurrency, 8) : PIXELS.still;
    const hadFocus = this.element.contains(document.activeElement);
    this.element.replaceChildren(canvas);
    if (hadFocus) canvas.focus();
    if (context.isContextLost()) return this.#reopen();
    canvas.addEventListener("webglcontextlost", () => this.#reopen(), { once: true });
    this.graphics = await Graphics.open(canvas, this.isSoftware);
    this.change = Motion.Broad;
    this.#report(false);
  }

  /** A browser may never restore a context, so a new canvas takes the place of the old one. */
  #reopen() {
    this.graphics?.free();
    this.graphics = this.#fence = null;
    this.#report(true);
    setTimeout(() => {
      const surface = document.hidden ? null : makeSurface();
      if (!surface) return this.#reopen();
      this.surface = surface;
      this.open().catch(reportError);
    }, MILLISECONDS.untilReopened);
  }

  /** Draws if the picture has changed, or if it has come to rest at a low resolution. @param {Client} client @param {number} now @param {DOMRect} area The scene. */
  draw(client, now, area) {
    const { context } = this.surface;
    const waited = now - this.#lastDrawn;
    const isDetailDue = this.change === Motion.Detail && waited > (this.isSoftware ? MILLISECONDS.softwareDetail : MILLISECONDS.detail);
    const isDue = this.change > Motion.Detail || isDetailDue || (!this.#isSharp && waited > MILLISECONDS.untilSharp);
    if (!this.graphics || context.isContextLost() || this.isBusy(now) || !isDue) return;
    const isMoving = this.change === Motion.Broad || (this.change === Motion.Highlight && !this.#isSharp);
    if (this.change === Motion.Broad) this.#adapt(waited);
    const size = this.#size(area, isMoving ? this.#movingPixels : PIXELS.still);
    this.graphics.draw(client, size[0], size[1]);
    this.#isSharp = size[0] === this.#size(area, PIXELS.still)[0];
    this.change = Motion.Still;
    this.noteDrawn(now);
  }

  /** @param {number} now */
  noteDrawn(now) {
    const { context } = this.surface;
    this.#lastDrawn = now;
    if (this.isSoftware) {
      this.#fence = context.fenceSync(context.SYNC_GPU_COMMANDS_COMPLETE, 0);
      context.flush();
    }
  }

  /**
   * A software adapter would queue pictures without end, and the page would stop answering. So it finishes each,
   * and then rests for as long as that took.
   * @param {number} now
   */
  isBusy(now) {
    const { context } = this.surface;
    if (this.#fence && context.getSyncParameter(this.#fence, context.SYNC_STATUS) === context.SIGNALED) {
      context.deleteSync(this.#fence);
      this.#fence = null;
      this.#restsUntil = now + Math.min(now - this.#lastDrawn, MILLISECONDS.longestRest);
    }
    return this.#fence !== null || now < this.#restsUntil;
  }

  /** @param {number} waited */
  #adapt(waited) {
    this.#slowFrames = waited > MILLISECONDS.slowFrame && !this.isSoftware ? this.#slowFrames + 1 : 0;
    if (this.#slowFrames < SLOW_FRAMES) return;
    const { width, height } = this.surface.canvas;
    this.#movingPixels = Math.max(0.6 * width * height, PIXELS.fewest);
    this.#slowFrames = 0;
  }

  /** Measuring the canvas here would make the browser lay the page out. @param {DOMRect} area @param {number} pixelsAtMost */
  #size(area, pixelsAtMost) {
    const sides = [area.width, area.height].map((side) => Math.max(Math.round(side), 1));
    // Drawing larger than the screen smooths edges.
    const wanted = this.isSoftware ? 1 : Math.min(Math.max(devicePixelRatio, 1.5), 2);
    const { context } = this.surface;
    this.#largestSide ||= context.getParameter(context.MAX_TEXTURE_SIZE);
    const largest = this.#largestSide / Math.max(...sides);
    const scale = Math.min(wanted, largest, Math.sqrt(pixelsAtMost / (sides[0] * sides[1])));
    return sides.map((side) => Math.max(Math.floor(side * scale), 1));
  }
}
