// Stands between a SCORM package's page, which frames it, and the server. It frames the player.

/** @typedef {{id: string, is_passed: ?boolean, score: ?number, is_pending: boolean}} Outcome */
/** @typedef {{state: string, why?: string, outcome?: Outcome}} Receipt */
/** @typedef {{token: string, secret: string, language: string, texts: Record<string, string>}} Launch */

const INTERVAL_MS = 1500;
const PATIENCE_MS = 20_000;

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const { dataset } = document.body;
const notice = element("notice");
const status = element("status");
const footer = /** @type {HTMLElement} */ (status.parentElement);

/** The server's own words for a request that it will not take. */
class Refusal extends Error {}

/** @param {string} url @param {object} [body] */
async function ask(url, body) {
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(url, { ...post, signal: AbortSignal.timeout(PATIENCE_MS) });
  if (!response.ok) throw new Refusal((await response.json()).message);
  return response;
}

/** @param {MessageEvent} event @param {string} kind */
function isFromLms({ source, origin, data }, kind) {
  return source === parent && Boolean(dataset.origins?.split(" ").includes(origin)) && data?.kind === kind;
}

/** @param {string} kind @returns {Promise<MessageEvent>} */
function nextMessage(kind) {
  return new Promise((resolve) => {
    addEventListener("message", function listen(event) {
      if (!isFromLms(event, kind)) return;
      removeEventListener("message", listen);
      resolve(event);
    });
  });
}

/** @param {Receipt} receipt @param {Launch} launch @param {boolean} isForCredit */
function describe({ state, outcome }, { texts, language }, isForCredit) {
  if (!isForCredit) return texts["no-credit"];
  if (state !== "stored") return texts[state];
  if (!outcome) return texts["no-result"];
  const score = outcome.score?.toLocaleString(language, { style: "percent", maximumFractionDigits: 1 }) ?? "";
  return texts[outcome.is_passed === null ? "completed" : outcome.is_passed ? "passed" : "failed"].replace("{score}", score);
}

/** A screen reader reads the status each time that it is set. @param {string} text @param {boolean} isTrouble */
function showStatus(text, isTrouble) {
  if (status.textContent !== text) status.textContent = text;
  status.classList.toggle("trouble", isTrouble);
}

/** @param {Launch} launch @param {string} origin The package's. @param {boolean} isForCredit */
async function run(launch, origin, isForCredit) {
  const { token, secret, texts } = launch;
  const player = document.createElement("iframe");
  Object.assign(player, { src: `../join/${token}`, title: document.title, allow: "fullscreen; xr-spatial-tracking; autoplay" });
  document.documentElement.lang = launch.language;
  notice.hidden = true;
  notice.after(player);
  footer.hidden = false;

  let isLast = false;
  /** @type {(value?: unknown) => void} */
  let wake = () => {};
  element("exit").textContent = texts.exit;
  element("exit").onclick = () => wake((isLast = true));

  /** Passes one report to the LMS, and its receipt to the server. Returns whether the LMS has everything. */
  async function relay() {
    try {
      const report = await (await ask(`${token}/report`)).json();
      parent.postMessage({ kind: "report", ...report, secret, isLast }, origin);
      /** @type {Receipt} */
      const receipt = (await nextMessage("receipt")).data;
      const { state, why, outcome } = receipt;
      if (outcome?.is_pending) await ask(`${token}/receipts/${outcome.id}`, { state, why });
      showStatus(describe(receipt, launch, isForCredit), isForCredit && state === "refused");
      return state !== "refused" || !isForCredit;
    } catch (error) {
      showStatus(error instanceof Refusal ? texts.lapsed : texts.offline, true);
      return false;
    }
  }

  for (;;) {
    const isLeaving = isLast;
    const isSaved = await relay();
    if (isLeaving) {
      notice.textContent = isSaved ? `${status.textContent} ${texts.closed}` : texts["closed-unsaved"];
      break;
    }
    if (!isLast) await new Promise((resolve) => setTimeout((wake = resolve), INTERVAL_MS));
  }
  player.remove();
  footer.hidden = true;
  notice.hidden = false;
  parent.postMessage({ kind: "exit" }, origin);
}

nextMessage("launch").then(async ({ origin, data: { learner } }) => {
  try {
    const launch = await (await ask(location.href, learner)).json();
    await run(launch, origin, learner.is_for_credit);
  } catch (error) {
    notice.textContent = error instanceof Refusal ? error.message : (dataset.offline ?? "");
    parent.postMessage({ kind: "refused" }, origin);
  }
});
