// The form for an item's values: a field for each, with a keypad and a dial for numbers.

import { button, element, icon, language, text, textField, written } from "./controls.js";
import { makeDial } from "./dial.js";

const decimalMark = (0.5).toLocaleString(language, { numberingSystem: "latn" })[1];
/** The digits of the page's language, which its keyboards may type. */
const localDigits = Array.from({ length: 10 }, (_, digit) => digit.toLocaleString(language));

/** Returns what was typed as a bare number with a decimal point, or nothing if it is no number. @param {string} typed */
function bareNumber(typed) {
  const digits = [...typed.normalize("NFKC").trim()].map((sign) => (localDigits.includes(sign) ? localDigits.indexOf(sign) : sign));
  const bare = digits.join("").replace(decimalMark, ".").replace("٫", ".").replace("−", "-");
  return /^[-+]?(\d+\.?\d*|\.\d+)$/.test(bare) ? String(Number(bare)) : null;
}

/** @param {HTMLInputElement} field @param {string} key A sign to add, or nothing to erase the last. */
export function pressKey(field, key) {
  if (key === "-" && field.inputMode !== "") field.value = field.value.startsWith("-") ? field.value.slice(1) : `-${field.value}`;
  else field.value = key === "" ? [...field.value].slice(0, -1).join("") : field.value + key;
  field.dispatchEvent(new Event("input"));
}

export const NUMBER_KEYS = [..."789456123", decimalMark, "0", "-"];

/** @param {Parameter} parameter */
function makeField(parameter) {
  const { label, unit, range, is_text: isText, is_required: isRequired } = parameter;
  // The keypad takes the place of a phone's keyboard, which would cover the thing.
  const inputmode = !isText && (range || unit ? "none" : "text");
  const field = textField({ name: parameter.name, inputmode, dir: isText ? "auto" : "ltr", "aria-required": String(isRequired) });
  const problem = element("p.problem", { role: "alert" });
  const dial = range && makeDial(parameter, range, (stop) => {
    field.value = stop.replace(".", decimalMark);
    field.dispatchEvent(new Event("input"));
  });
  field.oninput = () => {
    problem.textContent = "";
    dial?.show(Number(bareNumber(field.value) ?? NaN));
  };
  // A keyboard types into the field, so Tab passes these keys by.
  const keys = NUMBER_KEYS.map((key) => button(key === "-" ? "±" : key, () => pressKey(field, key), { tabindex: -1, "data-key": key }));
  const erase = button(icon("erase"), () => pressKey(field, ""), { tabindex: -1, "aria-label": text("erase"), "data-flat": true });
  const keypad = element(".keypad", { role: "group", dir: "ltr", "aria-label": text("keypad") }, keys);
  const shown = [
    element(".row", {}, element("label.value", {}, written("span", label), field, written("span.unit", unit)), !isText && erase),
    !isRequired && element("p.quiet", {}, text("usual")),
    problem,
    !isText && element(".row", { "data-flat": true }, dial?.element, keypad),
  ];
  /** Returns the value to send, or nothing after saying what is wrong. */
  const read = () => {
    const typed = field.value.trim();
    const value = isText || typed === "" ? typed : (bareNumber(typed) ?? (range ? null : typed));
    if (value !== null && (value !== "" || !isRequired)) return value;
    problem.textContent = text(isText ? "needs-value" : "needs-number");
    field.focus();
    return null;
  };
  return { shown, read };
}

/** @param {MenuItem} item @param {(values: string[]) => void} confirm @param {() => void} goBack */
export function makeValueForm(item, confirm, goBack) {
  const fields = item.parameters.map(makeField);
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    const values = fields.map((field) => field.read());
    if (values.every((value) => value !== null)) confirm(values);
  };
  const actions = element(".row.actions", {}, button(text("back"), goBack), element("button.primary", { id: "confirm" }, text("confirm")));
  return element("form.values", { submit }, written("h3", item.title), fields.map((field) => field.shown), actions);
}
