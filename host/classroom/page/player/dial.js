// A dial for a value in a range, which is turned by a pointer or by the arrow keys.

import { dialStep, dialStop } from "./built/storm_web.js";
import { element, language, shape, text } from "./controls.js";

/** The scale runs this far to each side of the top, in degrees. */
const SWEEP = 135;
const MARKS = 10;
/** @type {Record<string, number>} */
const KEY_STEPS = { ArrowUp: 1, ArrowRight: 1, ArrowDown: -1, ArrowLeft: -1, PageUp: 10, PageDown: -10, Home: -1e9, End: 1e9 };

/**
 * @param {Parameter} parameter @param {[number, number]} range
 * @param {(stop: string) => void} turned It is given a bare number.
 */
export function makeDial(parameter, [low, high], turned) {
  let value = low;
  /** @param {number} share */
  const rotation = (share) => `rotate(${(2 * share - 1) * SWEEP})`;
  /** @param {number} number @param {number} x */
  const end = (number, x) => Object.assign(shape("text", { x, y: 47 }), { textContent: number.toLocaleString(language) });
  const marks = Array.from({ length: MARKS + 1 }, (_, count) => shape("path", { class: "mark", d: "M0-46v7", transform: rotation(count / MARKS) }));
  const needle = shape("path", { class: "needle", d: "M0-10V-30" });
  const face = shape("svg", { viewBox: "-50 -50 100 100", "aria-hidden": "true" }, ...marks, shape("circle", { r: 33 }), needle, end(low, -32), end(high, 32));
  /** @param {number} wanted */
  const turn = (wanted) => turned(dialStop(wanted, low, high));
  /** @param {PointerEvent} event */
  const follow = (event) => {
    if (event.type === "pointerdown") dial.setPointerCapture(event.pointerId);
    else if (!dial.hasPointerCapture(event.pointerId)) return;
    const box = face.getBoundingClientRect();
    const angle = Math.atan2(event.clientX - box.left - box.width / 2, box.top + box.height / 2 - event.clientY);
    turn(low + (((angle * 180) / Math.PI / SWEEP + 1) / 2) * (high - low));
  };
  /** @param {KeyboardEvent} event */
  const keydown = (event) => {
    if (!(event.key in KEY_STEPS)) return;
    event.preventDefault();
    turn(value + KEY_STEPS[event.key] * dialStep(low, high));
  };
  const label = text("dial", { thing: parameter.label });
  const roles = { role: "slider", tabindex: 0, "aria-label": label, "aria-valuemin": low, "aria-valuemax": high };
  const dial = element(".dial", { ...roles, pointerdown: follow, pointermove: follow, keydown }, face);
  /** @param {number} shown */
  const show = (shown) => {
    value = Number.isFinite(shown) ? Math.max(low, Math.min(shown, high)) : low;
    needle.setAttribute("transform", rotation((value - low) / (high - low || 1)));
    dial.ariaValueNow = String(value);
    dial.ariaValueText = `${value.toLocaleString(language)} ${parameter.unit}`;
  };
  show(low);
  return { element: dial, show };
}
