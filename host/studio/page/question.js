// The part of a step's form that gives a question its answer.

import { button, element } from "../../classroom/page/player/controls.js";
import { board } from "./board.js";
import { fieldOf, labelOf, readableFields } from "./course.js";
import { ask } from "./dialogs.js";
import { choice, fieldWords, freeName, list, plain, quantity, row, textBox, textRow, tick, tool } from "./forms.js";
import { pickThing } from "./picker.js";
import { edit, setting } from "./saving.js";
import { sentenceList } from "./sentences.js";
import { intend, intended } from "./step.js";

/** @import { Key } from "./saving.js" */
/** @import { Thing } from "./types.js" */

const FORMS = [["depends", "Yes or no, by what is found"], ["true", "Always yes"], ["false", "Always no"], ["choices", "One of several choices"], ["reading", "A value that is found"], ["value", "A fixed value"]];

/** The thing and the field, if an answer is only that. @param {string} answer */
function readingOf(answer) {
  const [only, ...others] = board.sentences[answer] ?? [];
  const field = only?.is === "field" && only.test.is === "flag" && others.length === 0 ? fieldOf(only.subject, only.field) : undefined;
  return only?.is === "field" && only.subject.is === "one" && field?.scalar === "number" ? { thing: only.subject.name, field } : null;
}

/** @param {Key} step */
function formOf({ value: { answer, choices }, id }) {
  if (choices) return "choices";
  if (answer === undefined) return intended.get(`${id} answer`) ?? "depends";
  if (["true", "false"].includes(String(answer))) return String(answer);
  return readingOf(answer) ? "reading" : /^[-'\d]/.test(answer) ? "value" : "depends";
}

/** @param {Key} step */
function choiceRows(step) {
  const [choices, answer] = [step.at("choices"), step.at("answer")];
  const entries = Array.isArray(choices.value) ? choices.value.map((name) => [name, name]) : Object.entries(choices.value ?? {});
  const isFixed = answer.value === undefined || entries.some(([name]) => name === answer.value);
  const rewrite = (/** @type {string} */ name, /** @type {string} */ text) => edit("Change the choices", () => {
    const table = Array.isArray(choices.value) ? [setting(choices.path, Object.fromEntries(entries))] : [];
    return [...table, setting([...choices.path, name], text || null), ...(!text && answer.value === name ? [setting(answer.path, null)] : [])];
  });
  const choiceRow = (/** @type {string[]} */ [name, text], /** @type {number} */ index) => element(".buttons", {},
    isFixed && tick(`${answer.id} ${name}`, element("span.unseen", {}, `Choice ${index + 1} is right`), answer.value === name, () => answer.set("Choose the right answer", name), "radio"),
    textBox(`${choices.id} ${name}`, text, (typed) => rewrite(name, typed), { label: `Choice ${index + 1}` }), tool("remove", `Remove choice ${index + 1}`, () => rewrite(name, "")));
  const add = (/** @type {string} */ text) => text && rewrite(freeName(text, (taken) => entries.some(([name]) => name === taken), "choice"), text);
  return [
    row("Choices", element(".stack", {}, entries.map(choiceRow), textBox(`${choices.id} new`, "", add, { placeholder: "Type a choice, and press Enter", label: "A new choice" })), isFixed ? "Mark the right one." : ""),
    !isFixed && textRow("The right one", answer, { isLong: true }),
  ];
}

/** @param {Key} answer */
async function chooseReading(answer) {
  const numbers = (/** @type {Thing} */ thing) => readableFields(thing).filter(([, field]) => field.scalar === "number" && !field.is_list && !field.is_hidden);
  const thing = await pickThing("The value of what?", (candidate) => numbers(candidate).length > 0);
  if (!thing) return;
  /** @type {string | undefined} */
  const name = await ask("Which value?", (close) => element(".choices", {}, numbers(thing).map(([path, field]) => choice(fieldWords(field.name), plain(field.doc), () => close(path)))), "aside");
  if (name) await answer.set("Change the answer", `${thing.path}.${name}`);
}

/** @param {Key} step */
export function questionRows(step) {
  const [form, answer] = [formOf(step), step.at("answer")];
  const reading = readingOf(answer.value);
  const choose = (/** @type {string} */ chosen) => {
    intend(`${step.id} answer`, chosen);
    const keys = { answer: ["true", "false"].includes(chosen) ? chosen : null, choices: null, within: null };
    edit("Change the kind of answer", () => Object.entries(keys).map(([key, value]) => setting([...step.path, key], value)));
  };
  const unit = reading?.field.unit ?? /^-?[\d.]+\s*(.*)$/.exec(answer.value ?? "")?.[1] ?? "";
  return [
    row("The answer is", list(`${step.id} form`, FORMS, form, choose)),
    form === "depends" && row("It is yes when", sentenceList(answer, "It is yes when")),
    form === "choices" && choiceRows(step),
    form === "reading" && row("Value", button(reading ? `the ${fieldWords(reading.field.name)} of ${labelOf(reading.thing)}` : "Choose…", () => chooseReading(answer), { class: "slot", "data-key": answer.id })),
    form === "value" && textRow("Value", answer, { placeholder: "Such as 40 Nm" }),
    (form === "reading" || form === "value") && textRow("Tolerance", step.at("within"), { read: (text) => String(quantity(unit)(text)), placeholder: "None" }),
    textRow("Tries", step.at("tries"), { read: quantity(""), placeholder: "No limit", help: "This many wrong answers fail the attempt." }),
  ];
}
