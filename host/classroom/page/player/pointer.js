// The mouse, fingers and keys on the scene.

/** @import { Client } from "./built/storm_web.js" */

/** A press that moves further than this, in points, is a drag. */
const DRAG_DISTANCE = { mouse: 4, finger: 10 };
const KEY_DRAG = 30;
const KEY_ZOOM = 1.2;
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
/** @type {Record<string, number>} */
const ZOOMS = { "+": 1 / KEY_ZOOM, "=": 1 / KEY_ZOOM, "-": KEY_ZOOM };

/** @param {HTMLElement} scene @param {Client} client */
export function listenToPointer(scene, client) {
  /** Where each pointer that is down was last. @type {Map<number, number[]>} */
  const pressed = new Map();
  let isDragging = false;
  /** @param {MouseEvent} event */
  const placeOf = (event) => {
    const { left, top } = scene.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };

  scene.addEventListener("pointerdown", (event) => {
    scene.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, placeOf(event));
    isDragging = pressed.size > 1;
  });

  scene.addEventListener("pointermove", (event) => {
    const [x, y] = placeOf(event);
    const last = pressed.get(event.pointerId);
    if (!last) return void scene.classList.toggle("is-on-thing", client.pointAt(x, y) !== undefined);
    const [across, down] = [x - last[0], y - last[1]];
    isDragging ||= Math.hypot(across, down) > DRAG_DISTANCE[event.pointerType === "mouse" ? "mouse" : "finger"];
    if (!isDragging) return;
    pressed.set(event.pointerId, [x, y]);
    client.pointAtThing(undefined);
    const other = [...pressed].find(([id]) => id !== event.pointerId)?.[1];
    if (!other) return client.steer(across, down, event.buttons === 1 && !event.shiftKey, 1);
    // Two fingers move the view with their midpoint, and zoom it with their spread.
    const spreads = [last, [x, y]].map((place) => Math.max(Math.hypot(place[0] - other[0], place[1] - other[1]), 1));
    client.steer(across / 2, down / 2, false, 1);
    client.steer(0, 0, false, spreads[0] / spreads[1]);
  });

  scene.addEventListener("pointerup", (event) => {
    const place = pressed.get(event.pointerId);
    pressed.delete(event.pointerId);
    if (!place || isDragging) return;
    const isFinger = event.pointerType === "touch";
    client.click(place[0], place[1], event.button === 0, isFinger);
    if (isFinger) client.pointAtThing(undefined);
  });

  scene.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
  scene.addEventListener("pointerleave", () => client.pointAtThing(undefined));
  scene.addEventListener("contextmenu", (event) => event.preventDefault());

  scene.addEventListener("wheel", (event) => {
    event.preventDefault();
    const points = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    // A pinch on a touchpad comes as small turns of the wheel with Control held.
    client.steer(0, 0, false, Math.exp(Math.max(-0.5, Math.min(points * (event.ctrlKey ? 0.01 : 0.0015), 0.5))));
  }, { passive: false });

  scene.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const arrow = ARROWS[event.key];
    if (arrow) client.steer(arrow[0] * KEY_DRAG, arrow[1] * KEY_DRAG, !event.shiftKey, 1);
    else if (event.key in ZOOMS) client.steer(0, 0, false, ZOOMS[event.key]);
    else if (event.key === "Home") client.showOpeningView();
    else return;
    event.preventDefault();
  });
}
