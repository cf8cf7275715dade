// A spectator's bar: that the run is live, or else the controls of a replay.

import { clock, refresh } from "../elements.js";
import { element, iconButton, speedChooser, text } from "./controls.js";

/** @import { Client } from "./built/storm_web.js" */

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8];
/** While the bar is dragged it seeks no oftener than this, since each seek replays part of the run. */
const SEEK_MILLISECONDS = 150;

export class Timeline {
  element = element(".timeline.card", { id: "timeline" });
  #play = element("span");
  #speed = element("span");
  #time = element("span.time", { dir: "ltr" });
  #bar = /** @type {HTMLInputElement} */ (element("input", { type: "range", id: "seek", step: 0.1, "aria-label": text("time"), input: () => this.#seekSoon() }));
  #isSeeking = false;
  #isHeld = false;
  #client;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    this.#bar.onpointerdown = () => (this.#isHeld = true);
    this.#bar.onpointerup = this.#bar.onpointercancel = () => (this.#isHeld = false);
  }

  /** @param {Panels} panels */
  show({ is_present_only: isLive, is_paused: isPaused, speed }) {
    refresh(this.element, isLive, () => (isLive ? [element("span.live", {}, text("live")), this.#time] : [this.#play, this.#bar, this.#time, this.#speed]));
    const toggle = () => {
      const [first, shown, last] = this.#client.times();
      if (isPaused && shown >= last) this.#client.seek(first);
      this.#client.send(JSON.stringify({ pause: !isPaused }));
    };
    const action = isPaused ? "play" : "pause";
    refresh(this.#play, action, () => iconButton(action, text(action), toggle, { id: action }));
    refresh(this.#speed, isLive, () => speedChooser(SPEEDS, speed, (speed) => this.#client.send(JSON.stringify({ speed }))));
    const list = this.#speed.querySelector("select");
    if (list) list.value = String(speed);
  }

  showTime() {
    const [first, shown, last] = this.#client.times();
    const time = this.#bar.isConnected ? `${clock(shown)} / ${clock(last)}` : clock(shown);
    refresh(this.#time, time, () => (this.#bar.ariaValueText = time));
    if (!this.#isSeeking && !this.#isHeld) Object.assign(this.#bar, { min: first, max: Math.ceil(last * 10) / 10, value: shown });
  }

  #seekSoon() {
    if (this.#isSeeking) return;
    this.#isSeeking = true;
    setTimeout(() => {
      this.#client.seek(this.#bar.valueAsNumber);
      this.#isSeeking = false;
    }, SEEK_MILLISECONDS);
  }
}
