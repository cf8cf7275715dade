// A headset, through WebXR: where the wearer stands, what the controllers and hands do, and drawing both eyes.
// A pose is seven numbers in the scene's coordinates: a position, and then a quaternion.

import { Motion } from "./built/storm_web.js";
import { button, icon, isSpectator, text } from "./controls.js";
import { HeadsetPanel } from "./headset-panel.js";

/** @import { Screen } from "./screen.js" */

/** The panel stands this far away, in metres, and this far to the side of the work, in radians. */
const PANEL = { distance: 0.95, aside: 0.45, drop: 0.15 };
/** The panel is brought back once the wearer faces this far away from it, in radians. */
const PANEL_LOST = 1.5;
const SNAP_TURN = Math.PI / 6;
const IDLE_RAY_METRES = 1.5;
/** A press that lasts this long is a grip, which a tracked hand has no button for. */
const GRIP_MILLISECONDS = 600;
/** The verbs of the standard pack that take a thing in hand. */
const TAKING_VERBS = ["grasp", "remove"];

/**
 * @typedef {object} Pointer One controller or hand.
 * @property {number[]} ray
 * @property {?RayHit} hit
 * @property {?HTMLElement} control The panel's control that the ray is on.
 * @property {?number} panelDistance Set while the ray is on the panel.
 * @property {?number} pressedAt Set while a press may still become a grip.
 * @property {?{thing: ?number}} grip Set while it grips, with the thing on which the grip began.
 * @property {?number} taken The thing that it last took.
 * @property {boolean} isTurning
 */

/** Turns a vector about the vertical. @param {number[]} vector @param {number} yaw */
function turned([x, y, z], yaw) {
  return [x * Math.cos(yaw) + z * Math.sin(yaw), y, z * Math.cos(yaw) - x * Math.sin(yaw)];
}

/** The direction in which a pose looks. @param {number[]} pose */
function forward([, , , x, y, z, w]) {
  return [-2 * (x * z + w * y), -2 * (y * z - w * x), 2 * (x * x + y * y) - 1];
}

/** The turn about the vertical that looks along a direction. @param {number[]} direction */
function yawOf([x, , z]) {
  return Math.atan2(-x, -z);
}

export class Headset {
  control = button([icon("headset"), text("headset")], () => this.#enter(), { id: "enter-headset", hidden: true, "data-flat": true });
  /** Where the origin of the wearer's room is in the scene. */
  origin = { position: [0, 0, 0], yaw: 0 };
  /** @type {?HeadsetPanel} */
  panel = null;
  /** @type {?{position: number[], yaw: number}} */
  panelPlace = null;
  #head = [0, 0, 0, 0, 0, 0, 1];
  /** @type {?XRSession} */
  #session = null;
  /** @type {Map<XRInputSource, Pointer>} */
  #pointers = new Map();
  /** What to do with a thing's menu as soon as it comes. @type {?{thing: number, pointer: Pointer, mayTake: boolean}} */
  #intent = null;
  #screen;

  /** @param {Screen} screen */
  constructor(screen) {
    this.#screen = screen;
    // In a frame that may not use a headset, asking fails.
    navigator.xr?.isSessionSupported("immersive-vr").then((isSupported) => (this.control.hidden = !isSupported), () => {});
  }

  get isWorn() {
    return this.#session !== null;
  }

  leave() {
    this.#session?.end().catch(() => {});
  }

  async #enter() {
    const screen = this.#screen;
    screen.setTrouble("headset", null);
    try {
      const session = await navigator.xr?.requestSession("immersive-vr", { requiredFeatures: ["local-floor"], optionalFeatures: ["hand-tracking"] });
      if (session) await this.#begin(session);
    } catch (error) {
      console.warn(error);
      this.leave();
      screen.setTrouble("headset", text("headset-failed"));
    }
  }

  /** @param {XRSession} session */
  async #begin(session) {
    const { canvas, client } = this.#screen;
    const surface = canvas.surface;
    this.#session = session;
    session.addEventListener("end", () => {
      this.#session = this.#intent = null;
      this.#pointers.clear();
      canvas.change = Motion.Broad;
    });
    await surface.context.makeXRCompatible();
    const layer = new XRWebGLLayer(session, surface.context, { antialias: false, depth: false });
    session.updateRenderState({ baseLayer: layer });
    const room = await session.requestReferenceSpace("local-floor");
    const [x, z, towardsX, towardsZ] = client.standingPlace() ?? [0, 0, 0, -1];
    this.origin = { position: [x, 0, z], yaw: yawOf([towardsX - x, 0, towardsZ - z]) };
    this.panel = new HeadsetPanel(() => this.leave());
    this.panelPlace = null;
    /** @type {Record<string, (pointer: Pointer) => unknown>} */
    const handlers = {
      selectstart: (pointer) => (pointer.pressedAt = performance.now()),
      selectend: (pointer) => (pointer.pressedAt === null ? this.#release(pointer) : this.#select(pointer)),
      squeezestart: (pointer) => this.#grip(pointer),
      squeezeend: (pointer) => this.#release(pointer),
    };
    for (const [name, handle] of Object.entries(handlers)) {
      session.addEventListener(name, (event) => {
        const { inputSource, frame } = /** @type {XRInputSourceEvent} */ (event);
        const pointer = this.#track(inputSource, frame, room);
        if (pointer) handle(pointer);
      });
    }
    /** @param {number} now @param {XRFrame} frame */
    const animate = (now, frame) => {
      if (this.#session !== session) return;
      if (surface.context.isContextLost()) return this.leave();
      session.requestAnimationFrame(animate);
      this.#drawFrame(now, frame, room, layer);
    };
    session.requestAnimationFrame(animate);
  }

  /** @param {XRRigidTransform} transform A pose in the wearer's room. */
  #inScene({ position, orientation: { x, y, z, w } }) {
    const { yaw } = this.origin;
    const [sine, cosine] = [Math.sin(yaw / 2), Math.cos(yaw / 2)];
    const place = turned([position.x, position.y, position.z], yaw).map((part, axis) => part + this.origin.position[axis]);
    return [...place, cosine * x + sine * z, cosine * y + sine * w, cosine * z - sine * x, cosine * w - sine * y];
  }

  /** Moves the room so that the wearer's head is over a place, and turns it about the head. @param {number[]} place @param {number} turn */
  #moveTo(place, turn) {
    const offset = turned(this.origin.position.map((part, axis) => part - this.#head[axis]), turn);
    this.origin = { position: [place[0] + offset[0], 0, place[2] + offset[2]], yaw: this.origin.yaw + turn };
    this.panelPlace = null;
  }

  /** Stands the panel beside a line of sight, so that it does not hide the work. @param {number} yaw */
  #placePanel(yaw) {
    const facing = yaw + PANEL.aside;
    const position = turned([0, -PANEL.drop, -PANEL.distance], facing).map((part, axis) => part + this.#head[axis]);
    this.panelPlace = { position, yaw: facing };
    return this.panelPlace;
  }

  /** Finds what a controller or a hand points at. @param {XRInputSource} source @param {XRFrame} frame @param {XRSpace} room */
  #track(source, frame, room) {
    const pose = frame.getPose(source.targetRaySpace, room);
    if (!pose) return null;
    const idle = { ray: [], hit: null, control: null, panelDistance: null, pressedAt: null, grip: null, taken: null, isTurning: false };
    const pointer = this.#pointers.get(source) ?? /** @type {Pointer} */ (idle);
    this.#pointers.set(source, pointer);
    Object.assign(pointer, { ray: this.#inScene(pose.transform), hit: null, control: null, panelDistance: null });
    if (this.panel && this.panelPlace) {
      const { position, yaw } = this.panelPlace;
      const start = turned(position.map((part, axis) => pointer.ray[axis] - part), -yaw);
      const direction = turned(forward(pointer.ray), -yaw);
      const distance = -start[2] / direction[2];
      const [x, y] = start.map((part, axis) => part + distance * direction[axis]);
      if (distance > 0 && Math.abs(x) < this.panel.size[0] / 2 && Math.abs(y) < this.panel.size[1] / 2) {
        return Object.assign(pointer, { control: this.panel.controlAt(x, y), panelDistance: distance });
      }
    }
    pointer.hit = JSON.parse(this.#screen.client.castRay(Float32Array.from(pointer.ray)));
    return pointer;
  }

  /** A short press does what a click does. On the floor, it also takes the wearer there. @param {Pointer} pointer */
  #select(pointer) {
    const { hit, control } = pointer;
    pointer.pressedAt = this.#intent = null;
    if (control) return this.panel?.press(control);
    if (!hit) return;
    if (hit.on !== null) this.#placePanel(yawOf(hit.position.map((part, axis) => part - this.#head[axis])));
    else if (!this.#screen.panels?.menu) this.#moveTo(hit.position, 0);
    this.#screen.client.pointAlong(Float32Array.from(pointer.ray), true);
  }

  /** @param {Pointer} pointer */
  #grip(pointer) {
    pointer.pressedAt = null;
    pointer.grip = { thing: pointer.hit?.on ?? null };
    this.#reachFor(pointer, true);
  }

  /** Letting go over another thing puts what is held there. @param {Pointer} pointer */
  #release(pointer) {
    if (pointer.grip && pointer.grip.thing !== pointer.hit?.on && this.#heldBy(pointer).length > 0) this.#reachFor(pointer, false);
    pointer.grip = null;
  }

  /** @param {Pointer} pointer @param {boolean} mayTake */
  #reachFor(pointer, mayTake) {
    const thing = pointer.hit?.on ?? null;
    if (thing === null || isSpectator) return;
    this.#intent = { thing, pointer, mayTake };
    this.#screen.client.openMenu(thing);
  }

  /** What a pointer may put: the thing that it took, or else whatever the actor holds. @param {Pointer} pointer */
  #heldBy(pointer) {
    const held = this.#screen.panels?.hands.flatMap((hand) => hand.held?.id ?? []) ?? [];
    return pointer.taken !== null && held.includes(pointer.taken) ? [pointer.taken] : held;
  }

  /** Chooses the item that a grip or a release means. If that is not plain, the menu stays open. */
  #carryOutIntent() {
    const menu = this.#screen.panels?.menu;
    if (!menu || this.#intent?.thing !== menu.thing.id) return;
    const { thing, pointer, mayTake } = this.#intent;
    this.#intent = null;
    const items = [...menu.first, ...menu.more].map((row) => row.item);
    const taking = items.find((item) => mayTake && item.others.length === 0 && TAKING_VERBS.includes(item.line?.split(" ").at(-2) ?? ""));
    const putting = items.filter((item) => item.others.length === 1 && this.#heldBy(pointer).includes(item.others[0]));
    if (taking) pointer.taken = thing;
    const meant = taking ?? (putting.length === 1 ? putting[0] : null);
    if (meant) this.#screen.menu.choose(meant);
  }

  /** @param {XRInputSource} source @param {Pointer} pointer */
  #followButtons(source, pointer) {
    if (pointer.pressedAt !== null && !pointer.control && pointer.hit?.on != null && performance.now() - pointer.pressedAt > GRIP_MILLISECONDS) this.#grip(pointer);
    const push = source.gamepad?.axes[2] ?? 0;
    if (Math.abs(push) > 0.7 && !pointer.isTurning) this.#moveTo(this.#head, -Math.sign(push) * SNAP_TURN);
    pointer.isTurning = Math.abs(push) > (pointer.isTurning ? 0.3 : 0.7);
  }

  /** @param {number} now @param {XRFrame} frame @param {XRSpace} room @param {XRWebGLLayer} layer */
  #drawFrame(now, frame, room, layer) {
    const { client, canvas, element } = this.#screen;
    this.#screen.advance(now);
    this.#carryOutIntent();
    const viewer = frame.getViewerPose(room);
    if (!viewer || !canvas.graphics || !this.panel) return;
    this.#head = this.#inScene(viewer.transform);
    const gaze = yawOf(forward(this.#head));
    const kept = this.panelPlace && Math.cos(this.panelPlace.yaw - gaze) > Math.cos(PANEL_LOST) ? this.panelPlace : null;
    const { position, yaw } = kept ?? this.#placePanel(gaze);
    client.layOutForHead(Float32Array.from(this.#head));
    const eyes = viewer.views.map((view) => ({ view, pose: this.#inScene(view.transform) }));
    const pointers = this.#drawPointers(frame, room);

    const label = pointers.findLast((pointer) => pointer.hit?.label)?.hit?.label ?? "";
    const picture = this.panel.paint(element, pointers.map((pointer) => pointer.control), label, !isSpectator && !this.#screen.panels?.has_acted);
    if (picture) canvas.graphics.setPanel(new Uint8Array(picture.data.buffer), picture.width, picture.height);
    const panel = Float32Array.of(...position, 0, Math.sin(yaw / 2), 0, Math.cos(yaw / 2), ...this.panel.size);
    const { framebufferWidth: width, framebufferHeight: height } = layer;
    canvas.graphics.begin(width, height);
    // While a software adapter is busy, the last picture is shown again.
    const isBusy = canvas.isBusy(now);
    for (const { view, pose } of isBusy ? [] : eyes) {
      const port = layer.getViewport(view);
      // WebXR counts rows from the bottom.
      const viewport = Uint32Array.of(port.x, height - port.y - port.height, port.width, port.height);
      if (port.width > 0) canvas.graphics.drawEye(client, Float32Array.from(pose), Float32Array.from(view.projectionMatrix), viewport, panel);
    }
    canvas.graphics.present();
    if (!isBusy) canvas.noteDrawn(now);
    copyToLayer(canvas.surface.context, layer);
  }

  /** Tracks the controllers and hands, and adds them to the drawing. @param {XRFrame} frame @param {XRSpace} room */
  #drawPointers(frame, room) {
    const { client } = this.#screen;
    const sources = [...(this.#session?.inputSources ?? [])];
    for (const source of this.#pointers.keys()) if (!sources.includes(source)) this.#pointers.delete(source);
    client.pointAtThing(undefined);
    return sources.flatMap((source) => {
      const pointer = this.#track(source, frame, room);
      if (!pointer) return [];
      const { ray, hit } = pointer;
      if (hit?.on != null) client.pointAtThing(hit.on);
      client.drawRay(Float32Array.from(ray), pointer.panelDistance ?? (hit ? Math.hypot(...hit.position.map((part, axis) => part - ray[axis])) : IDLE_RAY_METRES));
      const joints = [...(source.hand?.values() ?? [])].flatMap((joint) => frame.getJointPose(joint, room) ?? []);
      client.drawJoints(Float32Array.from(joints.flatMap((joint) => [...this.#inScene(joint.transform).slice(0, 3), joint.radius])));
      this.#followButtons(source, pointer);
      return [pointer];
    });
  }
}

/** The renderer draws on the canvas. An emulator shows that, and a headset has a framebuffer of its own. @param {WebGL2RenderingContext} context @param {XRWebGLLayer} layer */
function copyToLayer(context, { framebuffer, framebufferWidth: width, framebufferHeight: height }) {
  if (!framebuffer) return;
  context.disable(context.SCISSOR_TEST);
  context.bindFramebuffer(context.READ_FRAMEBUFFER, null);
  context.bindFramebuffer(context.DRAW_FRAMEBUFFER, framebuffer);
  context.blitFramebuffer(0, 0, width, height, 0, 0, width, height, context.COLOR_BUFFER_BIT, context.NEAREST);
  context.bindFramebuffer(context.DRAW_FRAMEBUFFER, null);
}
