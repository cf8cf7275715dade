// What has become of the class's statements, and which results the learning system lacks.

import { figure, make, percent } from "./elements.js";
import { say, setup } from "./server.js";

/**
 * @typedef {object} Missing An outcome that the learning system does not have.
 * @property {string} name
 * @property {string} title
 * @property {string} verb
 * @property {?number} score
 * @property {string} time
 * @property {string} state
 * @property {string} why
 */

/**
 * @typedef {object} Deliveries
 * @property {number} delivered
 * @property {number} waiting
 * @property {number} rejected
 * @property {?string} trouble
 * @property {string[]} [notes]
 * @property {Missing[]} [missing]
 */

/** @type {Record<string, string>} */
const TONES = { waiting: ".busy", held: ".warn", rejected: ".bad" };

/** @param {Missing} outcome */
function row({ name, title, verb, score, time, state, why }) {
  const when = new Date(time).toLocaleString(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });
  const result = [say(`verb-${verb}`), score != null && percent(score), title, when].filter(Boolean).join(" · ");
  const words = make("span", {}, make("b", {}, make("bdi", {}, name)), make("small", {}, result), make("p.quiet", {}, why));
  return make("li", {}, words, make(`span.badge${TONES[state] ?? ""}`, {}, say(`delivery-${state}`)));
}

/** @param {Deliveries} statements */
export function deliveries({ delivered, waiting, rejected, trouble, notes = [], missing = [] }) {
  const counts = Object.entries({ delivered, waiting, rejected }).map(([id, count]) => figure(say(id), count));
  return [
    make("header", {}, make("h2", {}, say("statements")), make(".figures", {}, counts)),
    make("p", {}, setup.lrs ? say("lrs-is", { name: setup.lrs }) : say("lrs-none")),
    notes.map((note) => make("p.quiet", {}, note)),
    trouble && make("p.concern.warn", {}, trouble),
    missing.length > 0 && make("", {}, make("h3", {}, say("missing-results")), make("ul.rows", {}, missing.map(row))),
  ];
}
