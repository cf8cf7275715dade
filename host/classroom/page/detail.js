// The panel for the trainee who has been chosen.

import { assignment, badge, concern, figures, isSealed, notes, outcomeBadge } from "./cards.js";
import * as dialogs from "./dialogs.js";
import { button, clock, make, percent, refresh } from "./elements.js";
import { replayLink, shareable, watchLink } from "./links.js";
import { Plan } from "./plan.js";
import { address, labelOf, say, scenarioNamed, setup } from "./server.js";

/** @param {string} attempt */
function debrief(attempt, kind = "") {
  return make(`a${kind}`, { href: address(`attempts/${attempt}/debrief`), target: "_blank" }, say("debrief"));
}

/** @param {object} trainee @param {() => object[]} everybody */
function actions(trainee, everybody) {
  const pause = () => dialogs.give({ order: "pause", trainees: [trainee.id], paused: !trainee.paused });
  const hasFaults = scenarioNamed(trainee.scenario).faults.length > 0;
  const latest = () => everybody().find(({ id }) => id === trainee.id) ?? trainee;
  const isOpen = trainee.attempt && !trainee.trouble && !isSealed(trainee);
  const partners = trainee.paused_partners ?? [];
  const resume = partners.length > 0 ? say("resume-with", { name: partners.join(", ") }) : say("resume");
  if (trainee.removed) return button(say("restore"), () => dialogs.give({ order: "restore", trainee: trainee.id }), ".primary");
  return [
    watchLink(trainee.id),
    button(say("message"), () => dialogs.message(trainee)),
    button(trainee.paused ? resume : say("pause"), pause),
    isOpen && button(say("rewind"), () => dialogs.rewind(latest())),
    isOpen && hasFaults && button(say("inject"), () => dialogs.inject(trainee)),
    button(say("assign"), () => dialogs.assign(trainee, everybody())),
    trainee.attempt && debrief(trainee.attempt, ".button"),
  ];
}

/** @param {string} id @param {string} list @param {HTMLElement[]} items */
function section(id, list, items) {
  return items.length > 0 && [make("h3", {}, say(id)), make(list, {}, items)];
}

/** @param {object} own */
function step(own) {
  const count = (id, tone) => own[id] > 0 && make(`small.${tone}`, {}, say(`${id}-count`, { count: own[id] }));
  const notes = [own.role && make("small", {}, own.role), count("mistakes", "bad"), count("hints", "warn")];
  const took = own.seconds != null && make("time", {}, clock(own.seconds));
  return make(`li.${own.state}`, { title: say(`step-${own.state}`) }, make("span", {}, own.text, notes), took);
}

/** @param {object} own */
function mistake(own) {
  const notes = [make("small.bad", {}, setup.charges[own.charge] ?? own.charge), own.undone && make("small", {}, say("undone")), own.shared && make("small", {}, say("shared"))];
  const doing = own.doing && make(".quiet", {}, own.doing);
  return make("li", {}, make("span", {}, own.text, notes, doing), make("time", {}, clock(own.seconds)));
}

/** @param {object} own */
function attempt(own) {
  const when = new Date(own.started).toLocaleString(setup.language, { dateStyle: "medium", timeStyle: "short" });
  const recording = make("a", { href: address(`attempts/${own.id}/recording`) }, say("recording"));
  const about = make(".quiet", {}, `${labelOf(setup.modes, own.mode)} · ${when} · ${percent(own.score)}`);
  return make("li", {}, make("span", {}, own.title, about, debrief(own.id), " · ", replayLink(own.id), " · ", recording), outcomeBadge(own.outcome));
}

/** The messages that have not reached them. @param {string} trainee @param {string[]} messages */
function unread(trainee, messages) {
  const list = section("unread-list", "ul.rows", messages.map((text) => make("li", {}, make("span", { dir: "auto" }, text))));
  return list && [list, button(say("unsend"), () => dialogs.give({ order: "unsend", trainee }), ".plain")];
}

export class Detail {
  #plan = new Plan();
  #parts = { name: make("h2", { dir: "auto", id: "chosen", tabIndex: -1 }), badge: make("span"), standing: make(), actions: make(".actions"), lists: make(), link: make() };

  /** @param {() => void} close @param {() => object[]} everybody */
  constructor(close, everybody) {
    const { name, badge, standing, actions, lists, link } = this.#parts;
    const header = make("header", {}, name, badge, Object.assign(button("×", close, ".close"), { ariaLabel: say("close") }));
    this.element = make("aside.detail", { hidden: true }, header, actions, this.#plan.element, standing, lists, link);
    this.element.setAttribute("aria-labelledby", name.id);
    this.everybody = everybody;
  }

  focus() {
    this.element.scrollTop = 0;
    this.#parts.name.focus({ preventScroll: true });
  }

  /** @param {?object} trainee @param {?object} detail */
  show(trainee, detail) {
    this.element.hidden = !trainee;
    if (!trainee) return;
    const { id, name, paused, removed, scenario, mode, role, join_url: link } = trainee;
    const [parts, own] = [this.#parts, detail?.id === id ? detail : null];
    this.#plan.follow(trainee);
    refresh(parts.name, trainee.name, () => trainee.name);
    refresh(parts.badge, trainee, () => badge(trainee));
    refresh(parts.standing, trainee, () => [
      make("p.quiet", {}, assignment(trainee)),
      isSealed(trainee) && make("p.quiet", {}, say("sealed")),
      concern(trainee),
      notes(trainee),
      figures(trainee, true),
    ]);
    const offered = [id, name, paused, removed, scenario, mode, role, trainee.attempt, trainee.paused_partners, trainee.trouble, isSealed(trainee)];
    refresh(parts.actions, offered, () => actions(trainee, this.everybody));
    refresh(parts.lists, own, () => own && [
      unread(id, own.unread),
      section("mistakes", "ul.rows", own.mistakes.map(mistake)),
      section("steps", "ol.rows.steps", own.steps.map(step)),
      section("attempts", "ul.rows", own.attempts.map(attempt)),
    ]);
    refresh(parts.link, [link, name, removed, trainee.partners], () => !removed && [
      make("h3", {}, say("own-link")),
      shareable(link),
      make(
        ".actions.enrolment",
        {},
        button(say("renew"), () => dialogs.renew(trainee)),
        button(say("rename"), () => dialogs.rename(trainee)),
        button(say("remove"), () => dialogs.remove(trainee, this.everybody())),
      ),
    ]);
  }
}
