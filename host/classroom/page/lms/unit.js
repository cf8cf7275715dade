// The page of a SCORM package. It frames the Storm server, says who the learner is, and gives the LMS what the
// server reports. It is a classic script, since an LMS may serve it with a type that a module does not allow.

"use strict";

/**
 * @typedef {object} Outcome The learner's best outcome.
 * @property {string} id
 * @property {boolean} is_completed
 * @property {?boolean} is_passed Null outside an assessment.
 * @property {?number} score From 0 to 1.
 * @property {boolean} is_pending The server waits for a receipt.
 */

/** @typedef {{secret: string, seconds: number, outcome: ?Outcome, isLast: boolean}} Report */
/** @typedef {Record<string, (...values: string[]) => unknown>} Api */

const COMMIT_INTERVAL_MS = 30_000;
const PATIENCE_MS = 10_000;

/** @param {number} share */
const percentage = (share) => String(Math.round(share * 10_000) / 100);

/** @param {number} number */
const twoDigits = (number) => String(Math.floor(number)).padStart(2, "0");

const SCORM_12 = {
  api: "API",
  prefix: "LMS",
  terminate: "Finish",
  core: "cmi.core",
  id: "cmi.core.student_id",
  name: "cmi.core.student_name",
  language: "cmi.student_preference.language",
  mode: "cmi.core.lesson_mode",
  completion: "cmi.core.lesson_status",
  success: "cmi.core.lesson_status",
  /** @param {Outcome} outcome @returns {string[][]} */
  status: ({ is_passed }) => [["cmi.core.lesson_status", is_passed === null ? "completed" : is_passed ? "passed" : "failed"]],
  /** @param {number} seconds */
  writeTime: (seconds) => [Math.min(seconds / 3600, 9999), (seconds / 60) % 60, seconds % 60].map(twoDigits).join(":"),
  /** @param {string} text */
  readTime: (text) => text.split(":").reduce((sum, part) => sum * 60 + Number(part), 0),
};

/** @type {typeof SCORM_12} */
const SCORM_2004 = {
  api: "API_1484_11",
  prefix: "",
  terminate: "Terminate",
  core: "cmi",
  id: "cmi.learner_id",
  name: "cmi.learner_name",
  language: "cmi.learner_preference.language",
  mode: "cmi.mode",
  completion: "cmi.completion_status",
  success: "cmi.success_status",
  status: ({ is_completed, is_passed, score }) => [
    ...(score === null ? [] : [["cmi.score.scaled", String(Number(score.toFixed(4)))]]),
    ...(is_passed === null ? [] : [["cmi.success_status", is_passed ? "passed" : "failed"]]),
    ["cmi.completion_status", is_completed ? "completed" : "incomplete"],
  ],
  writeTime: (seconds) => `PT${Math.floor(seconds / 3600)}H${Math.floor(seconds / 60) % 60}M${Math.floor(seconds % 60)}S`,
  readTime(text) {
    const parts = /(?:(\d+)D)?T(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?/.exec(text) ?? [];
    return [86_400, 3600, 60, 1].reduce((sum, unit, place) => sum + unit * Number(parts[place + 1] ?? 0), 0);
  },
};

const { dataset } = document.body;
const edition = dataset.edition === "1.2" ? SCORM_12 : SCORM_2004;
const notice = /** @type {HTMLElement} */ (document.getElementById("notice"));

/**
 * Looks in a window and those above it, and then in the window that opened them.
 * @param {?Window} start
 * @returns {?Api}
 */
function findApi(start) {
  const seen = new Set();
  for (let place = start; place && !seen.has(place); place = place.parent === place ? place.opener : place.parent) {
    seen.add(place);
    try {
      const api = Reflect.get(place, edition.api);
      if (typeof api?.[`${edition.prefix}Initialize`] === "function") return api;
    } catch {
      // A window of another origin cannot be read, but one above it may be.
    }
  }
  return null;
}

/** One session with the LMS. */
class Session {
  /** @type {Api} */
  #api;
  #isOpen = true;
  #committedAt = -Infinity;
  /** The id of the outcome that this session has given the LMS. */
  #stored = "";

  /** @param {Api} api */
  constructor(api) {
    this.#api = api;
    this.#require("Initialize", "");
    const isForCredit = this.get(`${edition.core}.credit`) !== "no-credit" && this.get(edition.mode) !== "browse";
    this.learner = {
      id: this.get(edition.id),
      name: this.get(edition.name),
      language: this.get(edition.language) || navigator.language,
      is_for_credit: isForCredit,
      secret: this.get("cmi.suspend_data").slice(0, 100),
    };
    this.earlierSeconds = edition.readTime(this.get(`${edition.core}.total_time`)) || 0;
    // The LMS keeps the secret only for a session that is suspended.
    this.#call("SetValue", `${edition.core}.exit`, "suspend");
    // Some systems count a unit that sets no status as completed.
    if (isForCredit && ["", "not attempted", "unknown", "browsed"].includes(this.get(edition.completion))) {
      this.#call("SetValue", edition.completion, "incomplete");
    }
  }

  /** @param {string} name @param {...string} values */
  #call(name, ...values) {
    return String(this.#api[edition.prefix + name](...values) ?? "");
  }

  /** @param {string} name @param {...string} values */
  #require(name, ...values) {
    if (this.#call(name, ...values) === "true") return;
    const code = this.#call("GetLastError");
    throw new Error(`${name}(${values[0]}): ${code} ${this.#call("GetErrorString", code)}`);
  }

  /** @param {string} element */
  get(element) {
    return this.#call("GetValue", element);
  }

  /** The server knows nothing of a result from another class, or from before its secret was lost. @param {Outcome} outcome */
  #hasBetterThan({ is_passed, score }) {
    const status = this.get(edition.success);
    if (status !== "passed") return status === "failed" && is_passed === null;
    return !is_passed || Number(this.get(`${edition.core}.score.raw`)) > Math.ceil(100 * (score ?? 0));
  }

  /** @param {Outcome} outcome */
  #setOutcome(outcome) {
    if (outcome.score !== null) {
      const raw = `${edition.core}.score.raw`;
      this.#call("SetValue", `${edition.core}.score.min`, "0");
      this.#call("SetValue", `${edition.core}.score.max`, "100");
      this.#require("SetValue", raw, percentage(outcome.score));
    }
    for (const pair of edition.status(outcome)) this.#require("SetValue", ...pair);
  }

  /**
   * Each session sets the best outcome again, in case the LMS lost it after saying that it was saved.
   * @param {Report} report
   * @returns {{state: string, why?: string, outcome?: Outcome}}
   */
  store({ secret, seconds, outcome: best, isLast }) {
    const outcome = (this.learner.is_for_credit && best) || undefined;
    try {
      if (!this.#isOpen) throw new Error(edition.terminate);
      const isSuperseded = outcome && this.#hasBetterThan(outcome);
      const isNew = outcome && !isSuperseded && outcome.id !== this.#stored;
      // The LMS adds this to its total, so work done while its window was closed is counted too.
      this.#call("SetValue", `${edition.core}.session_time`, edition.writeTime(Math.max(seconds - this.earlierSeconds, 0)));
      if (isNew || isLast || performance.now() - this.#committedAt > COMMIT_INTERVAL_MS) {
        if (isNew) this.#setOutcome(outcome);
        this.#require("SetValue", "cmi.suspend_data", secret);
        this.#require("Commit", "");
        this.#committedAt = performance.now();
        if (isNew) this.#stored = outcome.id;
      }
      return { state: isSuperseded ? "superseded" : "stored", outcome };
    } catch (error) {
      return { state: "refused", why: error instanceof Error ? error.message : String(error), outcome };
    }
  }

  /** Ends the session, and asks the LMS to close the course. */
  exit() {
    if (this.#isOpen && edition === SCORM_2004) this.#call("SetValue", "adl.nav.request", "suspendAll");
    this.end();
  }

  end() {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    this.#call("Commit", "");
    this.#call(edition.terminate, "");
  }
}

/** @param {Session} session */
function frameServer(session) {
  const server = new URL(dataset.server ?? "");
  const frame = document.createElement("iframe");
  Object.assign(frame, { src: server.href, title: document.title, allow: "fullscreen; xr-spatial-tracking; autoplay", hidden: true });
  /** @param {object} message */
  const send = (message) => frame.contentWindow?.postMessage(message, server.origin);
  frame.onload = () => send({ kind: "launch", learner: session.learner });
  // A browser does not tell a page that a frame was refused, so only silence shows it.
  setTimeout(() => (notice.textContent = dataset.silent?.replace("{origin}", location.origin) ?? ""), PATIENCE_MS);
  addEventListener("message", ({ source, origin, data }) => {
    if (source !== frame.contentWindow || origin !== server.origin) return;
    notice.hidden = true;
    frame.hidden = false;
    if (data.kind === "report") send({ kind: "receipt", ...session.store(data) });
    if (data.kind === "exit") session.exit();
  });
  addEventListener("pagehide", () => session.end());
  notice.after(frame);
}

try {
  const api = findApi(window);
  if (api) frameServer(new Session(api));
  else notice.textContent = dataset.noLms ?? "";
} catch (error) {
  notice.textContent = `${dataset.noLms} (${error})`;
}
