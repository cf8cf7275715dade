// The technician's screen. The work fills it, with the instruction above and the hands below.

import { refresh } from "../elements.js";
import { Motion } from "./built/storm_web.js";
import { SceneCanvas } from "./canvas.js";
import { button, element, icon, isSpectator, text, written } from "./controls.js";
import { Drawers } from "./drawers.js";
import { Headset } from "./headset.js";
import { LessonCard } from "./lesson.js";
import { Menu } from "./menu.js";
import { Overlay } from "./overlay.js";
import { listenToPointer } from "./pointer.js";
import { Speech } from "./speech.js";
import { ThingList } from "./things.js";
import { Timeline } from "./timeline.js";

/** @import { Client } from "./built/storm_web.js" */
/** @import { Surface } from "./canvas.js" */
/** @import { Connection } from "./connection.js" */

/** While nothing happens, or on a software adapter, the scene is moved on only this often. */
const RESTING_MILLISECONDS = 100;
const LONGEST_STEP_SECONDS = 0.25;
/** The space that a menu leaves at the edges, in points. */
const MARGIN = 8;
const MESSAGES_AT_MOST = 3;
/** The style sheet lays the screen out for a phone below these sizes, in points. */
const PHONE = { width: 640, height: 512 };
const INPUT_EVENTS = ["pointerdown", "pointermove", "pointerup", "click", "wheel", "keydown", "input", "toggle", "resize"];

export class Screen {
  /** @type {?Panels} */
  panels = null;
  /** Who is playing, and in which attempt. */
  welcome = { name: "", attempt: "" };
  #heading = element("h1", { dir: "auto" });
  #notices = element(".notices", { id: "notices", role: "alert" });
  #message = element(".messages", { id: "message", role: "status" });
  #doing = element(".doing");
  #hands = element(".hands", { id: "hands", role: "group", "aria-label": text("hands") });
  /** The page's own notices, by their cause. @type {Map<string, string>} */
  #troubles = new Map();
  #shown = "";
  #lastStep = 0;
  #isAwake = true;
  #backToWork = button([icon("zoom"), text("work")], () => this.client.goToWork(), { id: "go-to-work", "data-flat": true, hidden: true });
  /** The places of the scene and of the panels on it, measured only when they change. */
  #layout = { scene: new DOMRect(), panels: [new DOMRect()], free: [0, 0, 0, 0], open: /** @type {[number, number]} */ ([0, 0]) };
  #connection;
  #speech = new Speech();
  #overlay;
  #things;
  #lesson;
  #timeline;
  #top;
  #bottom;

  /** @param {Client} client @param {Connection} connection @param {Surface} surface */
  constructor(client, connection, surface) {
    this.client = client;
    this.#connection = connection;
    this.canvas = new SceneCanvas(surface, (isLost) => this.setTrouble("graphics", isLost ? text("restoring") : null));
    this.#overlay = new Overlay(client);
    this.#things = new ThingList(client);
    this.drawers = new Drawers(client, connection, this.#overlay);
    this.menu = new Menu(client, this.#things.opener);
    this.#lesson = new LessonCard(client, this.drawers, this.#speech.control);
    this.#timeline = isSpectator ? new Timeline(client) : null;
    this.headset = new Headset(this);
    const tools = element("nav.tools.card", { "aria-label": text("tools") },
      !isSpectator && this.#things.opener,
      button([icon("steps"), text("steps")], () => this.drawers.openSteps(), { id: "open-steps", "data-flat": true }),
      button([icon("view"), text("view")], () => client.showNextView(), { id: "next-view", "data-flat": true }),
      this.#backToWork,
      this.headset.control,
      button([icon("options"), text("options")], () => this.drawers.openOptions(), { id: "open-options", "data-flat": true }));
    this.#top = element(".top", {}, this.#heading, this.#lesson.element, this.#notices);
    this.#bottom = element(".bottom", {}, this.#hands, this.#timeline?.element, tools);
    const news = element(".news", {}, this.#speech.caption, this.#message, this.#doing);
    this.element = element("main.work", {}, this.canvas.element, this.#overlay.element, this.#top, news, this.#bottom,
      this.#things.element, this.menu.element, this.drawers.element);

    listenToPointer(this.canvas.element, client);
    this.canvas.element.addEventListener("pointerdown", () => this.#things.close());
    for (const name of INPUT_EVENTS) addEventListener(name, () => this.wake(), { capture: true, passive: true });
    addEventListener("keydown", (event) => {
      if (event.key !== "Escape") return;
      this.#things.close();
      client.closeMenu();
    });
    const observer = new ResizeObserver(() => this.#measure());
    for (const part of [this.element, this.#top, this.#bottom]) observer.observe(part);
  }

  /** Shows the screen, and keeps it up to date from now on. */
  start() {
    document.body.append(this.element);
    this.drawers.adoptEntrance();
    this.#measure();
    /** @param {number} now */
    const animate = (now) => {
      if (!this.element.isConnected) return;
      requestAnimationFrame(animate);
      const isDue = this.#isAwake || now - this.#lastStep > RESTING_MILLISECONDS;
      if (isDue && !this.headset.isWorn) this.#drawFrame(now);
    };
    this.advance(performance.now());
    requestAnimationFrame(animate);
  }

  wake() {
    this.#isAwake = true;
  }

  /** Shows a notice of the page's own, or takes it away. @param {string} cause @param {?string} words */
  setTrouble(cause, words) {
    if (words === null) this.#troubles.delete(cause);
    else this.#troubles.set(cause, words);
    this.#showNotices();
  }

  /** Moves the run on, and updates the panels. Returns the seconds since the last time. @param {number} now */
  advance(now) {
    const seconds = Math.max(0, Math.min((now - this.#lastStep) / 1000, LONGEST_STEP_SECONDS));
    this.#lastStep = now;
    this.client.advance(seconds);
    const panels = this.client.panels();
    if (panels && panels + this.welcome.attempt !== this.#shown) {
      this.#shown = panels + this.welcome.attempt;
      this.#showPanels(JSON.parse(panels));
    }
    if (panels) this.#timeline?.showTime();
    this.#connection.flush();
    return seconds;
  }

  /** @param {number} now */
  #drawFrame(now) {
    const seconds = this.advance(now);
    const { scene, panels, free, open } = this.#layout;
    const motion = this.client.layOut(scene.width, scene.height, ...open, seconds);
    this.canvas.change = Math.max(this.canvas.change, motion);
    this.#isAwake = motion !== Motion.Still && !this.canvas.isSoftware;
    this.#overlay.update(scene, panels);
    this.menu.place(free, this.#overlay.marks);
    this.canvas.draw(this.client, now, scene);
  }

  #measure() {
    const scene = this.element.getBoundingClientRect();
    const [top, bottom] = [this.#top, this.#bottom].map((part) => part.getBoundingClientRect());
    // A menu may lie over the hands on a phone, and over everything on a low screen.
    const belowLesson = this.#lesson.element.getBoundingClientRect().bottom;
    const high = belowLesson < 0.4 * scene.height && scene.height > PHONE.height ? belowLesson : 0;
    const low = scene.width > PHONE.width && scene.height > PHONE.height ? bottom.top : scene.height;
    const panels = [top, ...[...this.#bottom.children].map((part) => part.getBoundingClientRect())];
    this.#layout = { scene, panels, free: [MARGIN, high + MARGIN, scene.width - MARGIN, low - MARGIN], open: [belowLesson, bottom.top] };
    this.element.style.setProperty("--bottom-height", `${scene.height - bottom.top}px`);
    this.element.style.setProperty("--top-height", `${belowLesson}px`);
    this.wake();
  }

  /** @param {Panels} panels */
  #showPanels(panels) {
    this.panels = panels;
    const { lesson, message, hands, doing } = panels;
    const heading = [panels.title, this.welcome.name].filter(Boolean);
    refresh(this.#heading, heading, () => {
      if (!isSpectator) document.title = `${panels.title} · Storm`;
      return heading.map((part) => element("bdi", {}, part));
    });
    this.#lesson.show(panels, this.welcome.attempt);
    this.#backToWork.hidden = !lesson || lesson.is_assessed || panels.camera === "work";
    this.#showNotices();
    const isActing = !isSpectator && !lesson?.is_watched && !lesson?.outcome;
    const advice = isActing && !panels.has_acted && !panels.menu && text("advice");
    const news = message ? this.#newsWith(message, lesson?.instruction) : [];
    refresh(this.#message, [news, news.length === 0 && advice], () => [
      news.map((entry) => element("p.message", { dir: "auto", "data-tone": entry.tone }, entry.text.trim())),
      news.length === 0 && advice && element("p.message.advice", { "data-flat": true }, advice),
    ]);
    refresh(this.#doing, [doing, isActing], () => doing && [written("p", doing), isActing && button(text("stop"), () => this.client.stop(), { id: "stop" })]);
    refresh(this.#hands, hands, () => hands.map((hand) => this.#makeHand(hand)));
    this.menu.show(panels.menu);
    if (panels.menu) this.#things.close();
    this.drawers.update(panels);
    this.#timeline?.show(panels);
    const spoken = [...panels.notices, lesson?.hint, ...news.map((entry) => entry.tone !== "Success" && entry.text.trim())];
    const choices = lesson?.choices?.map(([, label]) => label) ?? [];
    this.#speech.update([lesson?.instruction ?? panels.about, ...choices].join("\n"), spoken.filter((words) => typeof words === "string"));
  }

  /**
   * A message, with those that came at the same moment, such as a reading and the step that it completes. The card
   * has the instruction already.
   * @param {Entry} message @param {string} [instruction]
   */
  #newsWith(message, instruction) {
    /** @type {Entry[]} */
    const history = JSON.parse(this.client.history());
    const news = history.filter((entry) => entry.tick === message.tick && entry.tone !== "Action");
    return news.filter((entry) => !(instruction && entry.text.includes(instruction))).reverse().slice(0, MESSAGES_AT_MOST);
  }

  #showNotices() {
    const notices = [...this.#troubles.values(), ...(this.panels?.notices ?? [])];
    refresh(this.#notices, notices, () => notices.map((notice) => written("p.notice", notice)));
  }

  /** @param {Panels["hands"][0]} hand */
  #makeHand({ label, words, held }) {
    const parts = [icon("hand"), element("span.grow", {}, written("small", label), written("b", words))];
    if (!held || isSpectator) return element(".hand.card", {}, parts);
    return button(parts, () => this.client.openMenu(held.id), { class: "hand card", "data-thing": held.name });
  }
}
