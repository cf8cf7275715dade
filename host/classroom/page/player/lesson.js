// The card with the instruction, and what goes with it: a picture, a question, a hint, or the result.

import { refresh } from "../elements.js";
import { button, element, icon, isSpectator, text, textField, written } from "./controls.js";

/** @import { Client } from "./built/storm_web.js" */
/** @import { Drawers } from "./drawers.js" */

export class LessonCard {
  #status = element(".status");
  #progress = element(".progress", { "aria-hidden": "true" });
  #instruction = element("p.instruction", { id: "instruction", dir: "auto", role: "status" });
  #picture = element(".picture", { "data-flat": true });
  #question = element(".question");
  #hint = element("p.hint", { id: "hint", dir: "auto", role: "status" });
  #help = element(".help");
  #result = element(".row.actions");
  #pictureUrl = "";
  #client;
  #drawers;

  /** @param {Client} client @param {Drawers} drawers @param {HTMLElement} speechControl */
  constructor(client, drawers, speechControl) {
    this.#client = client;
    this.#drawers = drawers;
    this.element = element(
      "section.lesson.card",
      { id: "lesson", "aria-label": text("instruction"), tabindex: 0 },
      this.#progress,
      element("header", {}, this.#status, this.#help, speechControl),
      element(".row", {}, this.#instruction, this.#picture),
      this.#question,
      this.#hint,
      this.#result,
    );
  }

  /** @param {Panels} panels @param {string} attempt */
  show({ lesson, title, about }, attempt) {
    const [count, total] = lesson?.tally ?? [0, 0];
    const parts = [lesson?.mode ?? title, total > 0 && text("steps-done", { count, total })];
    refresh(this.#status, parts, () => parts.map((part) => part && written("span", part)));
    this.#progress.style.inlineSize = `${(100 * count) / (total || 1)}%`;
    const instruction = lesson?.instruction ?? about;
    refresh(this.#instruction, instruction, () => instruction);
    this.element.dataset.outcome = lesson?.outcome ?? "";
    const picture = lesson?.picture ?? null;
    refresh(this.#picture, [picture, attempt], () => picture !== null && this.#makePicture(picture));
    const choices = lesson?.choices;
    refresh(this.#question, [choices, choices && instruction], () => choices && this.#makeQuestion(choices));
    const hint = lesson?.is_thinking ? text("thinking") : lesson?.hint;
    refresh(this.#hint, hint, () => hint);
    const offersHint = !isSpectator && Boolean(lesson?.offers_help && !lesson.outcome);
    refresh(this.#help, offersHint, () => offersHint && button([icon("hint"), text("hint")], () => this.#send("hint"), { id: "ask-hint" }));
    const isOver = !isSpectator && Boolean(lesson?.outcome);
    refresh(this.#result, [isOver, attempt], () => isOver && this.#drawers.makeEndings());
  }

  /** @param {unknown} command */
  #send(command) {
    this.#client.send(JSON.stringify(command));
  }

  /** @param {number} position */
  #makePicture(position) {
    URL.revokeObjectURL(this.#pictureUrl);
    this.#pictureUrl = URL.createObjectURL(new Blob([Uint8Array.from(this.#client.picture(position) ?? [])]));
    const image = () => element("img", { src: this.#pictureUrl, alt: text("picture") });
    return button(image(), () => this.#drawers.open(text("picture"), image), { id: "picture" });
  }

  /** @param {[string, string][]} choices */
  #makeQuestion(choices) {
    if (isSpectator) return choices.map(([, label]) => written("p.quiet", label));
    /** @param {string} answer */
    const reply = (answer) => {
      // The question's controls are about to go, and would take the focus with them.
      this.element.focus({ preventScroll: true });
      this.#send({ answer });
    };
    if (choices.length > 0) return choices.map(([name, label]) => button(label, () => reply(name), { dir: "auto", "data-answer": name }));
    const field = textField({ id: "answer", "aria-label": text("answer"), placeholder: text("answer"), required: true });
    /** @param {Event} event */
    const submit = (event) => {
      event.preventDefault();
      if (field.value.trim()) reply(field.value);
      field.value = "";
    };
    return element("form.row", { submit }, field, element("button.primary", { id: "send-answer" }, text("send")));
  }
}
