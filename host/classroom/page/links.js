// Links that the trainer hands out or follows: to join, to watch a trainee, and to replay an attempt.

import { copyable } from "./dialogs.js";
import { make } from "./elements.js";
import { address, say, setup } from "./server.js";

/**
 * A link to join by, with its QR code. The code's own page can be projected, since neither that page nor its address
 * has the trainer's token.
 * @param {string} link
 */
export function shareable(link) {
  const page = `../qr/${link.split("/").at(-1)}`;
  const code = make("img", { src: `${page}/code.svg`, alt: say("qr") });
  const poster = make("a", { href: page, target: "_blank", rel: "noreferrer" }, say("qr-show"));
  return make(".link", {}, code, make("", {}, copyable(link), poster, setup.is_loopback && make("p.concern.warn", {}, say("loopback"))));
}

/** @param {string} trainee */
export function watchLink(trainee) {
  return make("a.button", { href: address(`watch/${encodeURIComponent(trainee)}`), target: "_blank" }, say("watch"));
}

/** @param {string} attempt */
export function replayLink(attempt) {
  return make("a", { href: address(`attempts/${attempt}/replay`), target: "_blank" }, say("replay"));
}
