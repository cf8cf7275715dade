// The trainer's page: its frame, and the round of asking the server how the class stands.

import { Card, isFinished } from "./cards.js";
import { Detail } from "./detail.js";
import * as dialogs from "./dialogs.js";
import { button, make, refresh } from "./elements.js";
import { course, deliveries, download, results } from "./results.js";
import { ask, say } from "./server.js";

const INTERVAL_MS = 1000;
const FILTERS = {
  all: () => true,
  present: (own) => own.present,
  stuck: (own) => own.stuck || own.trouble,
  finished: isFinished,
};

const view = { filter: "all", chosen: null, state: null, asked: 0 };
/** @type {Map<string, Card>} */
const cards = new Map();
const detail = new Detail(() => choose(null), () => view.state.trainees);
const [tabs, filters, actions, invitation] = [make("nav"), make(".filters"), make(".actions"), make("section.invitation")];
const [grid, empty, statements] = [make("ul.cards"), make("p.empty"), make("section.panel")];
const outage = make("p.outage", { role: "alert", hidden: true }, say("unreachable"));
const pages = {
  trainees: make("main", {}, invitation, make(".toolbar", {}, filters, actions), make(".split", {}, make("", {}, grid, empty), detail.element)),
  results: make("main.narrow"),
  learning: make("main.narrow", {}, statements, course()),
};

function currentTab() {
  return Object.keys(pages).find((name) => location.hash === `#${name}`) ?? "trainees";
}

/** @param {?string} id */
function choose(id) {
  view.chosen = id === view.chosen ? null : id;
  show();
  update();
}

/** @param {string} name @param {object[]} trainees */
function filterButton(name, trainees) {
  const count = trainees.filter(FILTERS[name]).length;
  const onclick = () => {
    view.filter = name;
    show();
  };
  const properties = { type: "button", ariaPressed: String(name === view.filter), onclick };
  return make(name === "stuck" && count > 0 ? "button.warn" : "button", properties, say(`filter-${name}`), make("b", {}, String(count)));
}

/** @param {object[]} trainees */
function showCards(trainees) {
  for (const trainee of trainees) {
    if (!cards.has(trainee.id)) {
      cards.set(trainee.id, new Card(() => choose(trainee.id)));
      grid.append(cards.get(trainee.id).element);
    }
    cards.get(trainee.id).element.hidden = !FILTERS[view.filter](trainee);
    cards.get(trainee.id).show(trainee, trainee.id === view.chosen);
  }
  empty.hidden = trainees.some(FILTERS[view.filter]);
  empty.textContent = say(trainees.length > 0 ? "nobody" : "no-trainees");
}

function show() {
  const tab = currentTab();
  const link = (name) => make("a", { href: `#${name}`, ariaCurrent: name === tab ? "page" : null }, say(`tab-${name}`));
  refresh(tabs, tab, () => Object.keys(pages).map(link));
  Object.entries(pages).forEach(([name, page]) => (page.hidden = name !== tab));
  if (!view.state) return;
  const { trainees, paused, join_url: joinUrl } = view.state;
  const counts = Object.values(FILTERS).map((holds) => trainees.filter(holds).length);
  refresh(filters, [view.filter, counts], () => Object.keys(FILTERS).map((name) => filterButton(name, trainees)));
  refresh(invitation, joinUrl, () => [
    make("span", {}, say("to-join")),
    dialogs.copyable(`storm join ${joinUrl}`),
    make(".actions", {}, button(say("add"), dialogs.add), download("links.csv", "csv-links"), button(say("renew"), () => dialogs.renew(null))),
  ]);
  refresh(actions, paused, () => [
    button(say("message-all"), () => dialogs.message(null)),
    button(say(paused ? "resume-all" : "pause-all"), () => dialogs.give({ order: "pause", paused: !paused }), paused ? ".primary" : ""),
    button(say("assign-all"), () => dialogs.assign(null, view.state.trainees)),
  ]);
  refresh(statements, view.state.statements, () => deliveries(view.state.statements));
  showCards(trainees);
  detail.show(trainees.find((own) => own.id === view.chosen), view.state.detail);
}

async function update() {
  const asked = ++view.asked;
  try {
    const state = await ask(view.chosen ? `state?${new URLSearchParams({ trainee: view.chosen })}` : "state");
    const scenarios = currentTab() === "results" && (await ask("results"));
    // An answer that has been overtaken would undo an order for a moment.
    if (asked !== view.asked) return;
    if (scenarios) refresh(pages.results, scenarios, () => results(scenarios));
    [view.state, outage.hidden] = [state, true];
  } catch {
    outage.hidden = false;
  }
  show();
}

const brand = make("h1", {}, make("img", { src: "../assets/icon.svg", alt: "" }), say("title"));
document.body.replaceChildren(make("header.top", {}, brand, tabs), outage, ...Object.values(pages));
["ordered", "hashchange"].forEach((name) => addEventListener(name, update));
addEventListener("keydown", (event) => event.key === "Escape" && !document.querySelector("dialog") && choose(null));
show();
for (;;) {
  if (!document.hidden) await update();
  await new Promise((resolve) => setTimeout(resolve, INTERVAL_MS));
}
