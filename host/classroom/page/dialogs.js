// The forms that a trainer's orders are given in.

import { isFinished } from "./cards.js";
import { button, choice, copy, field, make, refresh } from "./elements.js";
import { order, say, scenarioNamed, setup } from "./server.js";

/** @param {string} title @param {unknown} content @param {string} [verb] @param {(fields: object) => object} [toOrder] */
function open(title, content, verb, toOrder) {
  const cause = make("p.concern.bad", { role: "alert", hidden: true });
  const submit = verb && make("button.primary", {}, verb);
  const onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    try {
      await order(toOrder(Object.fromEntries(new FormData(event.target))));
      dialog.close();
    } catch (error) {
      Object.assign(cause, { hidden: false, textContent: error.message });
      submit.disabled = false;
    }
  };
  const cancel = button(say(verb ? "cancel" : "close"), () => dialog.close());
  const form = make("form", { onsubmit }, make("h2", {}, title), content, cause, make("footer", {}, cancel, submit));
  const dialog = make("dialog", { ariaLabel: title, onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
}

/** An order that needs no form. @param {Record<string, unknown>} body */
export function give(body) {
  order(body).catch((error) => open(say("refused"), make("p.concern.bad", {}, error.message)));
}

/** @param {string} text */
export function copyable(text) {
  const code = make("code", {}, text);
  const control = button(say("copy"), () => copy(code, control, say("copied")));
  return make(".command", {}, code, control);
}

/** @param {?object} trainee None for the whole class. */
function whom(trainee) {
  return { name: trainee?.name ?? say("everybody") };
}

/** @param {string} id @param {string[]} names */
function warning(id, names) {
  return names.length > 0 && make("p.concern.warn", {}, say(id, { name: names.join(", ") }));
}

/** @param {object} trainee */
function isUnderWay(trainee) {
  return Boolean(trainee.attempt) && !isFinished(trainee);
}

/** Names those who are left in the attempts that `leavers` leave. @param {object[]} leavers @param {object[]} all */
function leftBehind(leavers, all) {
  const isLeft = (trainee) => !leavers.includes(trainee) && isUnderWay(trainee) && leavers.some(({ attempt }) => attempt === trainee.attempt);
  return warning("partners-go-on", all.filter(isLeft).map(({ name }) => name));
}

/** @param {?object} trainee @param {object[]} all */
export function assign(trainee, all) {
  const titles = setup.scenarios.map((own) => ({ name: own.name, label: own.title }));
  const [scenario, casting] = [choice("scenario", titles, trainee?.scenario), make(".casting")];
  const others = all.filter((own) => own.id !== trainee?.id).map((own) => ({ name: own.id, label: own.name }));
  const mates = all.filter(({ id, attempt }) => attempt && attempt === trainee?.attempt && id !== trainee.id);
  const partner = (place) => field(say("partner"), choice(`partner${place}`, [{ name: "", label: say("virtual") }, ...others], mates[place]?.id));
  scenario.onchange = () => {
    const { roles } = scenarioNamed(scenario.value);
    const partners = trainee && others.length > 0 && roles.slice(1, 4).map((_, place) => partner(place));
    const alone = roles.map(({ name, label }) => ({ name, label: say("alone-as", { name: label }) }));
    const options = trainee ? roles : [{ name: "", label: say("keep-roles") }, ...alone];
    refresh(casting, roles, () => roles.length > 1 && [field(say("role"), choice("role", options, trainee?.role)), partners]);
    casting.onchange();
  };
  const effects = make(".casting", { role: "status" });
  casting.onchange = () => {
    const ids = [trainee?.id, ...[...casting.querySelectorAll("[name^=partner]")].map(({ value }) => value)];
    const leavers = trainee ? all.filter(({ id }) => ids.includes(id)) : all;
    const brokenOff = leavers.filter(isUnderWay).map(({ name }) => name);
    refresh(effects, ids, () => [warning("assign-breaks-off", brokenOff), leftBehind(leavers, all)]);
  };
  scenario.onchange();
  const mode = choice("mode", setup.modes, trainee?.mode ?? setup.mode);
  const note = make("p.quiet", {}, say("assign-note"), !trainee && ` ${say("assign-all-note")}`);
  const content = [field(say("scenario"), scenario), field(say("mode"), mode), casting, effects, note];
  open(say("assign-to", whom(trainee)), content, say("assign"), ({ scenario, mode, role, ...partners }) => {
    const team = trainee && [...new Set([trainee.id, ...Object.values(partners).filter(Boolean)])];
    return { order: "assign", trainees: team, scenario, mode, role: role || null, together: team?.length > 1 };
  });
}

/** @param {?object} trainee */
export function message(trainee) {
  const text = field(say("message"), make("input", { name: "text", maxLength: 500, autocomplete: "off" }));
  const trainees = trainee && [trainee.id];
  open(say("message-to", whom(trainee)), text, say("send"), ({ text }) => ({ order: "message", trainees, text }));
}

/** @param {object} trainee */
export function inject(trainee) {
  const content = [field(say("fault"), choice("fault", scenarioNamed(trainee.scenario).faults)), make("p.quiet", {}, say("inject-note"))];
  open(say("inject-for", whom(trainee)), content, say("inject"), ({ fault }) => ({ order: "inject", trainee: trainee.id, fault }));
}

/** @param {object} trainee */
export function rewind(trainee) {
  const by = (count) => ({ name: String(count), label: say("by-seconds", { count }) });
  const options = [{ name: "", label: say("to-step") }, by(10), by(30), by(120)];
  const hasInjected = trainee.faults.some(({ injected }) => injected);
  const content = [
    field(say("how-far"), choice("seconds", options)),
    hasInjected && make("label", {}, make("input", { type: "checkbox", name: "undo" }), " ", say("undo-faults")),
    isFinished(trainee) && make("p.concern.warn", {}, say("rewind-reopens")),
    warning("rewind-partners", trainee.partners),
    make("p.quiet", {}, say("rewind-note")),
  ];
  const toOrder = ({ seconds, undo }) => ({ order: "rewind", trainee: trainee.id, seconds: seconds ? Number(seconds) : null, undo_faults: Boolean(undo) });
  open(say("rewind-for", whom(trainee)), content, say("rewind"), toOrder);
}

/** @param {string} value */
function nameField(value) {
  return field(say("name"), make("input", { name: "name", value, maxLength: 200, autocomplete: "off" }));
}

export function add() {
  open(say("add"), nameField(""), say("add"), ({ name }) => ({ order: "add", name }));
}

/** @param {object} trainee */
export function rename(trainee) {
  open(say("rename-for", whom(trainee)), nameField(trainee.name), say("rename"), ({ name }) => ({ order: "rename", trainee: trainee.id, name }));
}

/** @param {object} trainee @param {object[]} all */
export function remove(trainee, all) {
  const content = [make("p", {}, say("remove-note")), leftBehind(all.filter(({ id }) => id === trainee.id), all)];
  open(say("remove-for", whom(trainee)), content, say("remove"), () => ({ order: "remove", trainee: trainee.id }));
}

/** @param {?object} trainee */
export function renew(trainee) {
  const note = make("p", {}, say(trainee ? "renew-own-note" : "renew-class-note"));
  open(say("renew"), note, say("renew"), () => ({ order: "new_link", trainee: trainee?.id }));
}
