// Starts the player: it loads the renderer, joins the class, and shows the work once the first frame has come.

import loadModule, { Client } from "./built/storm_web.js";
import { makeSurface } from "./canvas.js";
import { Connection } from "./connection.js";
import { button, element, isSpectator, language, text, written } from "./controls.js";
import { adoptLink, askForName, asksForName, leaveEntrance, showObstacle, showProgress } from "./entrance.js";
import { Screen } from "./screen.js";

/** @import { Surface } from "./canvas.js" */

/** A refusal that did not end the attempt is shown for this long. */
const REFUSAL_MILLISECONDS = 10_000;

/** Replaces the page with the reason why it has stopped, and a way to go on. @param {string} reason */
function halt(reason) {
  const carryOn = button(text("carry-on"), () => location.reload(), { id: "carry-on", class: "primary" });
  const card = element(".card", { role: "alert" }, element("p.brand", {}, "Storm"), written("h1", reason), element(".row", {}, carryOn));
  document.body.replaceChildren(element("main", { id: "entrance" }, card));
  carryOn.focus();
}

/** @param {Surface} surface */
async function load(surface) {
  await loadModule();
  const client = new Client(isSpectator);
  const connection = new Connection(client, {
    welcomed(welcome) {
      const isFirst = !screen.welcome.attempt;
      screen.welcome = welcome;
      screen.setTrouble("connection", null);
      if (isSpectator) return;
      adoptLink(connection.link);
      // A trainee who returns by name, or who is given another course, may not have this page's language.
      if (welcome.language !== language && (asksForName || !isFirst)) location.reload();
    },
    received(isNews) {
      if (!screen.element.isConnected && client.advance(0)) {
        screen.start();
        leaveEntrance();
      }
      // A hidden page gets no animation frames, and its updates must not pile up.
      if (document.hidden && !screen.headset.isWorn) screen.advance(performance.now());
      if (isNews) screen.wake();
    },
    interrupted(reason) {
      showProgress(reason ?? text("unreachable"), true);
      screen.setTrouble("connection", reason ?? text("reconnecting"));
    },
    refused({ code, message }) {
      if (!screen.element.isConnected) return showProgress(message, true);
      if (code !== "request" && code !== "full") return stop(message);
      // A new attempt was refused, so the present one goes on.
      screen.setTrouble("refusal", message);
      setTimeout(() => screen.setTrouble("refusal", null), REFUSAL_MILLISECONDS);
      connection.open({});
    },
  });
  const screen = new Screen(client, connection, surface);
  /** @param {string} reason */
  const stop = (reason) => {
    halt(reason);
    screen.headset.leave();
    connection.close();
  };
  // After a failure in the renderer or a script, nothing on the screen can be trusted to be up to date.
  addEventListener("error", (event) => event.error && stop(text("failed")));
  await screen.canvas.open();
  return { connection, screen };
}

const surface = typeof WebAssembly === "object" && makeSurface();
/** The running player, once it has loaded. */
export const loading = surface ? load(surface) : null;

/** @param {Hello} hello */
async function join(hello) {
  showProgress(text("loading"));
  const wish = "newLanguage" in document.body.dataset ? { language } : {};
  await loading?.then(
    ({ connection }) => connection.open({ ...hello, ...wish }),
    () => halt(text("failed")),
  );
}

loading?.catch((error) => console.error(error));
if (!loading) showObstacle(text("needs-webgl"));
else if (asksForName) askForName(join);
else join({});
