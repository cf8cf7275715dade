// What is shown only on request: the steps and the score, the options, and the trainee's attempts.

import { refresh } from "../elements.js";
import { button, chooser, element, iconButton, isSpectator, language, languageChooser, setting, speedChooser, text, written } from "./controls.js";

/** @import { Client } from "./built/storm_web.js" */
/** @import { Connection } from "./connection.js" */
/** @import { Overlay } from "./overlay.js" */

const SPEEDS = [0.5, 1, 2, 4];
const CAMERAS = ["orbit", "follow", "first-person"];

export class Drawers {
  #title = element("h2", { id: "drawer-title" });
  #body = element(".contents", { tabindex: 0, role: "group", "aria-labelledby": "drawer-title" });
  element = /** @type {HTMLDialogElement} */ (element(
    "dialog.drawer",
    { id: "drawer", "aria-labelledby": "drawer-title", click: (/** @type {Event} */ event) => event.target === this.element && this.element.close() },
    element("header", {}, this.#title, iconButton("close", text("close"), () => this.element.close(), { id: "close-drawer" })),
    this.#body,
  ));
  /** @type {?Panels} */
  #panels = null;
  /** Builds the open drawer again, if it follows the run. @type {(() => void) | null} */
  #follow = null;
  /** These come with the page, and move into the options once the work is shown. */
  #results = document.getElementById("results");
  #terminal = document.getElementById("terminal");
  #client;
  #connection;
  #overlay;

  /** @param {Client} client @param {Connection} connection @param {Overlay} overlay */
  constructor(client, connection, overlay) {
    this.#client = client;
    this.#connection = connection;
    this.#overlay = overlay;
  }

  /** @param {Panels} panels */
  update(panels) {
    this.#panels = panels;
    if (this.element.open) this.#follow?.();
  }

  /** @param {string} title @param {() => unknown} build */
  open(title, build) {
    this.#follow = null;
    this.#title.textContent = title;
    this.#body.replaceChildren(element(".stack", {}, build()));
    if (this.element.open) this.#body.focus();
    else this.element.showModal();
  }

  /** Puts the parts that came with the page where they can be found. */
  adoptEntrance() {
    this.#body.append(element(".stack", {}, this.#results, this.#terminal));
  }

  openSteps() {
    const [score, steps, history] = [element(".stack"), element(".stack"), element("ul.history")];
    this.open(text("steps"), () => [score, steps, element("details", { id: "history" }, element("summary", {}, text("history")), history)]);
    this.#follow = () => {
      const lesson = this.#panels?.lesson;
      refresh(score, [lesson?.score, lesson?.rule, lesson?.offers_help], () => lesson && this.#makeScore(lesson));
      refresh(steps, lesson?.checklist, () => makeChecklist(lesson?.checklist ?? []));
      /** @param {Entry} entry */
      const row = (entry) => element("li", { dir: "auto", "data-tone": entry.tone }, entry.text.trim());
      refresh(history, this.#panels?.logged, () => JSON.parse(this.#client.history()).map(row));
    };
    this.#follow();
    steps.querySelector("[aria-current]")?.scrollIntoView({ block: "center" });
  }

  openOptions() {
    const panels = this.#panels;
    if (!panels) return;
    const change = () => {
      this.#overlay.showsNames = !this.#overlay.showsNames;
      setting("names", this.#overlay.showsNames ? "on" : "off");
    };
    const names = element("input", { type: "checkbox", id: "names", checked: this.#overlay.showsNames, change });
    const cameras = [...(panels.lesson ? ["work"] : []), ...CAMERAS].map((name) => /** @type {[string, string]} */ ([name, text(name)]));
    this.open(text("options"), () => [
      written("h3", panels.title),
      written("p.quiet", panels.about),
      languageChooser(),
      chooser("camera", text("camera"), cameras, panels.camera, (mode) => this.#client.switchCamera(mode)),
      this.#makeCutaways(panels),
      !isSpectator && !panels.is_locked && speedChooser(SPEEDS, panels.speed, (speed) => this.#client.send(JSON.stringify({ speed }))),
      element("label.setting", {}, element("span", {}, text("names")), names),
      !isSpectator && element(".row.actions", {},
        button(text("attempts"), () => this.#openAttempts(), { id: "open-attempts" }),
        button(text("again"), () => this.#confirmRestart(), { id: "ask-again" })),
      this.#results,
      this.#terminal,
    ]);
  }

  /** The choice of an exploded view or a section, with the section's depth. @param {Panels} panels */
  #makeCutaways({ cutaways, section_depth }) {
    if (cutaways.length === 0) return null;
    const input = (/** @type {Event} */ event) => this.#client.setSectionDepth(/** @type {HTMLInputElement} */ (event.target).valueAsNumber);
    const slider = element("input", { type: "range", id: "section-depth", min: 0, max: 1, step: 0.01, value: section_depth ?? 0.5, input });
    const depth = element("label.setting", { hidden: section_depth === null }, element("span", {}, text("section-depth")), slider);
    const options = cutaways.map(({ words }, position) => /** @type {[string, string]} */ ([String(position), words]));
    const chosen = String(cutaways.findIndex((cutaway) => cutaway.is_chosen));
    const choose = (/** @type {string} */ position) => (depth.hidden = !this.#client.chooseCutaway(Number(position)));
    return [chooser("cutaway", text("inside"), options, chosen, choose), depth];
  }

  /** The controls that follow a result. */
  makeEndings() {
    const debrief = element("span", { "data-flat": true });
    this.#fetchAttempts().then((attempts) => debrief.append(this.#makeDebriefLink(attempts?.find((attempt) => attempt.is_current)) ?? ""));
    const exit = this.#results?.querySelector("form")?.cloneNode(true);
    if (exit instanceof HTMLElement) exit.removeAttribute("id");
    return [debrief, button(text("again"), () => this.#restart(), { id: "again" }), exit];
  }

  /** @param {Lesson} lesson */
  #makeScore(lesson) {
    const goBack = () => {
      this.#client.send(JSON.stringify("back_to_step"));
      this.element.close();
    };
    return [
      lesson.score && element("p.score", { id: "score", dir: "auto" }, lesson.score),
      lesson.rule.length > 0 && element("details", {}, element("summary", {}, text("scoring")), lesson.rule.map((line) => written("p.quiet", line))),
      !isSpectator && lesson.offers_help && button(text("back-to-step"), goBack, { id: "back-to-step" }),
    ];
  }

  #confirmRestart() {
    const actions = [button(text("cancel"), () => this.element.close()), button(text("again"), () => this.#restart(), { id: "confirm-again", class: "primary" })];
    this.open(text("again"), () => [element("p", {}, text("again-warning")), element(".row.actions", {}, actions)]);
  }

  #restart() {
    this.element.close();
    this.#connection.open({ again: true });
  }

  /** @returns {Promise<?Attempt[]>} */
  async #fetchAttempts() {
    const answer = await fetch(`${this.#connection.link.pathname}/attempts`).then((response) => response.json()).catch(() => null);
    return answer?.attempts ?? null;
  }

  /** @param {Attempt} [attempt] */
  #makeDebriefLink(attempt) {
    const href = attempt?.debrief && new URL(attempt.debrief, this.#connection.link).href;
    return href ? element("a.button.debrief", { href, target: "_blank", rel: "noopener" }, text("debrief")) : null;
  }

  async #openAttempts() {
    const list = element(".stack", { "aria-live": "polite" }, text("loading"));
    this.open(text("attempts"), () => list);
    /** @param {Attempt} attempt */
    const row = (attempt) => {
      const started = attempt.started && new Date(attempt.started).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
      const facts = [attempt.is_current && text("current"), attempt.mode, started].filter(Boolean).join(" · ");
      const result = [attempt.outcome, attempt.score].filter(Boolean).join(" · ");
      return element("li.row", {}, element(".grow", {}, written("b", attempt.title), written("small", facts), written("p", result)), this.#makeDebriefLink(attempt));
    };
    const attempts = await this.#fetchAttempts();
    list.replaceChildren(attempts ? element("ul.attempts", {}, attempts.map(row)) : element("p.problem", {}, text("attempts-failed")));
  }
}

/** @param {ChecklistItem[]} checklist */
function makeChecklist(checklist) {
  /** @param {ChecklistItem} item */
  const row = (item) => {
    const mark = item.mark.toLowerCase();
    const sign = element("span.sign", { role: "img", "aria-label": text(`mark-${mark}`) });
    const made = element(`li.${mark}`, { "aria-current": item.is_current && "step" }, sign, written("span", item.text));
    made.style.marginInlineStart = `${item.depth}rem`;
    return made;
  };
  return checklist.length > 0 ? element("ol.checklist", {}, checklist.map(row)) : element("p.quiet", {}, text("no-checklist"));
}
