// One card for each trainee.

import { bar, clock, figure, make, percent, refresh } from "./elements.js";
import { Plan } from "./plan.js";
import { labelOf, say, scenarioNamed, setup } from "./server.js";

const TONES = { passed: "good", not_passed: "bad", failed: "bad", incomplete: "quiet", interrupted: "quiet", unknown: "quiet", demonstrated: "quiet" };

/** @param {{outcome?: string}} trainee */
export function isFinished({ outcome }) {
  return Boolean(outcome) && outcome !== "incomplete";
}

/** Whether no order may change the attempt. @param {object} trainee */
export function isSealed(trainee) {
  return trainee.mode === "assess" && isFinished(trainee);
}

/** @param {string} outcome */
export function outcomeBadge(outcome) {
  return make(`span.badge.${TONES[outcome]}`, {}, say(outcome.replace("_", "-")));
}

/** The one thing that a trainer most needs to know. @param {object} trainee */
export function badge(trainee) {
  const own = (tone, id) => make(`span.badge.${tone}`, {}, say(id));
  if (trainee.removed) return own("quiet", "removed");
  if (isFinished(trainee)) return outcomeBadge(trainee.outcome);
  if (trainee.trouble) return own("bad", "trouble");
  if (trainee.paused) return own("quiet", "paused");
  if (trainee.stuck) return own("warn", "stuck");
  if (trainee.present) return own("busy", "working");
  return own("quiet", trainee.attempt ? "away" : "not-joined");
}

/** @param {object} trainee */
export function assignment(trainee) {
  const { title, roles } = scenarioNamed(trainee.scenario);
  const partners = trainee.partners?.length > 0 && say("with", { name: trainee.partners.join(", ") });
  const role = roles.length > 1 && labelOf(roles, trainee.role);
  return [title, labelOf(setup.modes, trainee.mode), role, partners].filter(Boolean).join(" · ");
}

/** Why they need the trainer, or have failed. @param {object} trainee */
export function concern(trainee) {
  const cause = trainee.trouble || trainee.failure;
  if (cause) return make("p.concern.bad", {}, cause);
  return trainee.stuck && make("p.concern.warn", {}, say(`stuck-${trainee.stuck.replace("_", "-")}`));
}

/** What only the trainer knows: whose pause holds them, their faults, and messages that wait. @param {object} trainee */
export function notes({ paused_by: pausedBy, paused_partners: pausedPartners, faults = [], unread, unverified }) {
  const note = (tone, id, values) => make(`p.concern.${tone}`, {}, say(id, values));
  return [
    pausedBy === "trainer" && note("busy", "paused-by-trainer"),
    pausedBy === "partner" && note("busy", "paused-by-partner", { name: pausedPartners.join(", ") }),
    faults.map(({ label, injected }) => note("fault", injected ? "fault-injected" : "fault-drawn", { name: label })),
    unverified && note("warn", "unverified"),
    unread > 0 && note("busy", "unread", { count: unread }),
  ];
}

/** A card has no room for the hints. @param {object} trainee @param {boolean} [hasHints] */
export function figures(trainee, hasHints = false) {
  return make(
    ".figures",
    {},
    figure(say("steps"), trainee.steps ? `${trainee.steps_done}/${trainee.steps}` : "–"),
    figure(say("mistakes"), trainee.mistakes ?? "–", trainee.mistakes ? ".bad" : ""),
    hasHints && figure(say("hints"), trainee.hints ?? "–"),
    figure(say("score"), percent(trainee.score)),
    figure(say("time"), clock(trainee.seconds)),
  );
}

export class Card {
  #plan = new Plan();
  #badge = make("span");
  #body = make(".about");

  /** @param {() => void} onclick */
  constructor(onclick) {
    this.name = make("button.name", { type: "button", dir: "auto" });
    this.element = make("li.card", { onclick }, make("header", {}, this.name, this.#badge), this.#plan.element, this.#body);
  }

  /** @param {object} trainee @param {boolean} isChosen */
  show(trainee, isChosen) {
    refresh(this.name, trainee.name, () => (this.name.title = trainee.name));
    this.name.ariaPressed = String(isChosen);
    this.element.classList.toggle("chosen", isChosen);
    this.element.classList.toggle("stuck", Boolean(trainee.stuck));
    this.#plan.follow(trainee);
    refresh(this.#badge, trainee, () => badge(trainee));
    refresh(this.#body, trainee, () => [
      make("p.quiet.line", { title: assignment(trainee) }, assignment(trainee)),
      make(".now", {}, trainee.step && make("p.step", {}, trainee.step.text), concern(trainee), notes(trainee)),
      bar(trainee.steps ? trainee.steps_done / trainee.steps : 0, isFinished(trainee) ? `.${TONES[trainee.outcome]}` : ""),
      figures(trainee),
    ]);
  }
}
