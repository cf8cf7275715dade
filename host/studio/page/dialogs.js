// Dialogs, and the notices at the foot of the page.

import { button, element, iconButton } from "../../classroom/page/player/controls.js";

const NOTICE_MILLISECONDS = 8000;

export const notices = element(".notices", { role: "status" });

/** @param {string} words @param {[label: string, act: () => unknown]} [action] @param {boolean} stays Whether it must be dismissed. */
export function notify(words, action, stays = false) {
  const act = () => {
    notice.remove();
    action?.[1]();
  };
  const notice = element(".notice", {}, element("span", { dir: "auto" }, words), action && button(action[0], act), iconButton("close", "Dismiss", () => notice.remove()));
  notices.querySelector(":scope > :not([data-stays])")?.remove();
  notices.append(notice);
  if (stays) notice.dataset.stays = "true";
  else setTimeout(() => notice.remove(), NOTICE_MILLISECONDS);
}

/**
 * Shows a dialog until `close` is called with its answer. The answer is undefined if the author dismisses it.
 * @template Answer @param {string} title @param {(close: (answer?: Answer) => void) => unknown} build @param {string} [size]
 * @returns {Promise<Answer | undefined>}
 */
export function ask(title, build, size = "") {
  return new Promise((resolve) => {
    const dialog = /** @type {HTMLDialogElement} */ (element("dialog", { class: size, "aria-label": title }));
    /** @param {Answer} [answer] */
    const close = (answer) => {
      resolve(answer);
      dialog.close();
    };
    dialog.addEventListener("close", () => {
      resolve(undefined);
      dialog.remove();
    });
    dialog.append(element("header", {}, element("h2", { dir: "auto" }, title), iconButton("close", "Close", () => close())), element(".body", {}, build(close)));
    document.body.append(dialog);
    dialog.showModal();
    /** @type {?HTMLElement} */ (dialog.querySelector(".body input, .body textarea, .body .primary"))?.focus();
  });
}

/** Lets the author choose files. @param {string} accept @returns {Promise<File[]>} */
export function chooseFiles(accept, multiple = false) {
  return new Promise((resolve) => {
    const input = /** @type {HTMLInputElement} */ (element("input", { type: "file", accept, multiple, change: () => resolve([...(input.files ?? [])]) }));
    input.click();
  });
}
