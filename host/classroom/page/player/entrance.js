// The card that is shown before the work: it asks for a name, and says why the work cannot start.

import { copy } from "../elements.js";
import { languageChooser, setting } from "./controls.js";

const entrance = document.getElementById("entrance");
const form = document.getElementById("join");
const progress = document.getElementById("progress");
const command = document.getElementById("command");
const advice = document.getElementById("link-advice");
const copyControl = document.getElementById("copy");

if (command && copyControl) copyControl.onclick = () => copy(command, copyControl, copyControl.dataset.done ?? "");
form?.after(languageChooser() ?? "");

export const asksForName = form !== null;

/** @param {string} words @param {boolean} isProblem */
export function showProgress(words, isProblem = false) {
  if (!progress) return;
  progress.textContent = words;
  progress.className = isProblem ? "problem" : "busy";
}

/** Says why this browser cannot play, and shows the other way to join. @param {string} words */
export function showObstacle(words) {
  showProgress(words, true);
  form?.remove();
  document.getElementById("terminal")?.setAttribute("open", "");
}

/** Calls `join` with each name that is entered. @param {(hello: Hello) => void} join */
export function askForName(join) {
  form?.addEventListener("submit", (event) => {
    event.preventDefault();
    // With this, the same name in the same browser leads back to the same trainee.
    const machine = setting("machine") ?? setting("machine", crypto.getRandomValues(new Uint32Array(4)).join("-"));
    join({ name: form.querySelector("input")?.value, machine: machine ?? undefined });
  });
}

/** Makes the page's address, and the command on it, those of the trainee's own link. @param {URL} link */
export function adoptLink(link) {
  history.replaceState(null, "", link);
  if (command) command.textContent = `storm join ${link.origin}${link.pathname}`;
  if (advice) advice.textContent = advice.dataset.own ?? "";
}

export function leaveEntrance() {
  entrance?.remove();
}
