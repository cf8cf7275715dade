// The class's results by step, and their way to a learning system.

import { outcomeBadge } from "./cards.js";
import { bar, choice, clock, field, figure, make, percent } from "./elements.js";
import { address, labelOf, say, setup } from "./server.js";
import { sortable } from "./table.js";

/** @param {string} name @param {string} id */
export function download(name, id) {
  return make("a.button", { href: address(name) }, say(id));
}

/** @param {{name: string, attempt: string}} person @param {string} label */
function debrief({ name, attempt }, label) {
  const properties = { href: address(`attempts/${attempt}/debrief`), target: "_blank", title: say("results-debrief-of", { name }) };
  return make("a", properties, make("bdi", {}, label));
}

/** @param {object} scenario */
function stepTable({ scenario, steps, attempts }) {
  const most = Math.max(1, ...steps.map((step) => step.erred));
  const measured = (share, kind, text) => make(".measured", {}, bar(share, kind), make("span", {}, text));
  const people = (step) => step.erred > 0 && make(".people", {}, step.erred_in.map((person) => debrief(person, person.name)));
  const due = (step) => attempts - step.skipped;
  const share = (step) => (due(step) > 0 ? step.done / due(step) : 0);
  return sortable(`steps of ${scenario}`, steps, [
    { label: say("step"), cell: (step) => [step.text, people(step)], key: (step) => steps.indexOf(step), rises: true },
    { label: say("step-done"), cell: (step) => measured(share(step), ".good", `${step.done}/${due(step)}`), key: share, rises: true },
    { label: say("median"), cell: (step) => clock(step.median_seconds), key: (step) => step.median_seconds },
    { label: say("results-erred"), cell: (step) => measured(step.erred / most, ".bad", String(step.erred)), key: (step) => step.erred },
    { label: say("mistakes"), cell: (step) => String(step.mistakes), key: (step) => step.mistakes },
    { label: say("hints"), cell: (step) => String(step.hints), key: (step) => step.hints },
  ]);
}

/** @param {object} scenario */
function attemptTable({ scenario, results: rows }) {
  const when = (row) => row.started && new Date(row.started).toLocaleString(setup.language, { dateStyle: "medium", timeStyle: "short" });
  const about = (row) => make(".quiet", {}, [labelOf(setup.modes, row.mode), when(row)].filter(Boolean).join(" · "));
  const column = (id, key, show = (row) => String(row[key])) => ({
    label: say(id),
    cell: (row) => (row.outcome === "unknown" ? "–" : show(row)),
    key: (row) => (row.outcome === "unknown" ? null : row[key]),
  });
  const outcome = (row) => say(row.outcome.replace("_", "-"));
  return sortable(`attempts at ${scenario}`, rows, [
    { label: say("name"), cell: (row) => [debrief(row, row.name), about(row)], key: (row) => row.name, rises: true },
    { label: say("results-outcome"), cell: (row) => outcomeBadge(row.outcome), key: outcome, rises: true },
    column("score", "score", (row) => percent(row.score)),
    column("steps", "steps_done", (row) => `${row.steps_done}/${row.steps}`),
    column("time", "seconds", (row) => clock(row.seconds)),
    column("mistakes", "mistakes"),
    column("hints", "hints"),
  ]);
}

/** @param {object[]} scenarios */
export function results(scenarios) {
  const panel = (own) => {
    const counts = ["attempts", "finished", "passed"].map((id) => figure(say(id), own[id]));
    const figures = make(".figures", {}, counts, figure(say("mean-score"), percent(own.mean_score)));
    const unknown = own.results.filter((row) => row.outcome === "unknown").map((row) => row.name);
    return make(
      "section.panel",
      {},
      make("header", {}, make("h2", {}, own.title), figures),
      unknown.length > 0 && make("p.concern.warn", {}, say("results-unknown", { name: unknown.join(", ") })),
      own.steps.length > 0 && make(".wide", {}, stepTable(own)),
      make("h3", {}, say("attempts")),
      make(".wide", {}, attemptTable(own)),
    );
  };
  const files = make(".toolbar", {}, make(".actions", {}, download("results.csv", "csv-attempts"), download("steps.csv", "csv-steps")));
  return scenarios.length > 0 ? [files, scenarios.map(panel)] : make("p.empty", {}, say("no-results"));
}

/** @param {object} tally */
export function deliveries(tally) {
  const counts = ["delivered", "waiting", "rejected"].map((id) => figure(say(id), tally[id]));
  return [
    make("header", {}, make("h2", {}, say("statements")), make(".figures", {}, counts)),
    make("p", {}, setup.lrs ? say("lrs-is", { name: setup.lrs }) : say("lrs-none")),
    tally.trouble && make("p.concern.warn", {}, tally.trouble),
  ];
}

export function course() {
  const units = setup.scenarios.filter((own) => own.has_procedure).map((own) => ({ name: own.name, label: own.title }));
  const form = make(
    "form.inline",
    { action: address("course.zip") },
    field(say("scenario"), choice("scenario", [{ name: "", label: say("all-scenarios") }, ...units])),
    field(say("mode"), choice("mode", setup.modes, "assess")),
    field(say("format"), choice("format", [{ name: "cmi5", label: "cmi5" }, { name: "scorm12", label: "SCORM 1.2" }, { name: "scorm2004", label: "SCORM 2004" }])),
    make("button.primary", { disabled: units.length === 0 }, say("course-download")),
  );
  const origins = setup.lms.length > 0 ? say("lms-is", { name: setup.lms.join(", ") }) : say("lms-none");
  return make("section.panel", {}, make("h2", {}, say("course")), make("p", {}, say("course-note")), form, make("p.quiet", {}, origins), make("a", { href: "../lti/setup" }, say("lti-setup")));
}
