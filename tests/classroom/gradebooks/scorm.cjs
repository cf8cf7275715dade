// Takes a SCORM package through an LMS whose run-time is scorm-again. The arguments are the setup and the format.

const assert = require("node:assert/strict");
const { execFile, execSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const { readFileSync } = require("node:fs");
const { createServer } = require("node:http");
const { dirname, join } = require("node:path");
const { createInterface } = require("node:readline");
const { promisify } = require("node:util");
const { chromium } = require("playwright-core");

const { folder, program, variables } = JSON.parse(process.argv[2]);
const format = process.argv[3];
const is12 = format === "scorm12";
const options = { cwd: folder, env: Object.fromEntries(Object.entries({ ...process.env, ...variables }).filter(([, value]) => value !== null)) };
const runTime = readFileSync(join(dirname(require.resolve("scorm-again")), `${format}.min.js`), "utf8");

/** The files of a ZIP file that is not compressed. */
function unzip(bytes) {
  const files = {};
  for (let at = 0; bytes.readUInt32LE(at) === 0x04034b50; ) {
    const nameEnd = at + 30 + bytes.readUInt16LE(at + 26);
    const start = nameEnd + bytes.readUInt16LE(at + 28);
    const end = start + bytes.readUInt32LE(at + 18);
    files[bytes.toString("utf8", at + 30, nameEnd)] = bytes.toString("utf8", start, end);
    at = end;
  }
  return files;
}

let files = {};
const TYPES = { js: "text/javascript", css: "text/css", html: "text/html" };

async function startSite() {
  const site = createServer(({ url }, response) => {
    response.setHeader("Content-Type", `${TYPES[url.split(".").pop()] ?? "text/html"}; charset=utf-8`);
    response.end(files[url.slice(1)] ?? "<!doctype html><title>LMS</title><body style='margin:0'>");
  });
  await once(site.listen(0, "127.0.0.1").unref(), "listening");
  return `http://localhost:${site.address().port}`;
}

let server;
let trainerUrl;
process.on("exit", () => server?.kill("SIGKILL"));

async function serve(origin) {
  if (server?.kill("SIGKILL")) await once(server, "exit");
  const flags = ["--port", "0", "--json", "--lms", origin, "--course", "course.zip", "--course-format", format];
  server = spawn(program, ["serve", "workshop/filter", ...flags], { ...options, stdio: ["ignore", "pipe", "inherit"] });
  const [line] = await once(createInterface(server.stdout), "line");
  trainerUrl = JSON.parse(line).trainer_url;
  files = unzip(readFileSync(join(folder, "course.zip")));
}

const state = async () => (await fetch(`${trainerUrl}/state`)).json();
const missing = async () => (await state()).statements.missing.map(({ verb, state }) => `${verb} ${state}`);
const play = (link, script, ...flags) => promisify(execFile)(program, ["join", link, "--script", `${script}.script`, ...flags], options);

async function eventually(read, expected) {
  for (let tries = 0; tries < 1200 && JSON.stringify(await read()) !== JSON.stringify(expected); tries++) {
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  assert.deepEqual(await read(), expected);
}

/** One learner's record in the LMS, which holds only what has been committed. */
class Learner {
  record = { status: "", score: "", secret: "", seconds: 0 };

  constructor(browser, origin, id) {
    Object.assign(this, { browser, origin, id });
  }

  /** Opens the LMS's page, with the package's first unit in a frame. */
  async open(credit = "credit") {
    const { status, score, secret, seconds } = this.record;
    const name = "Silva, <b>Ana</b>";
    const shared = { credit, entry: secret ? "resume" : "ab-initio", score: score ? { raw: score } : {} };
    const clock = new Date(1000 * seconds).toISOString().slice(11, 19);
    const cmi = is12
      ? { core: { ...shared, student_id: this.id, student_name: name, lesson_status: status || "not attempted", total_time: clock } }
      : { ...shared, learner_id: this.id, learner_name: name, success_status: status || "unknown", total_time: `PT${seconds}S` };
    this.page = await this.browser.newPage({ viewport: { width: 640, height: 480 } });
    this.page.setDefaultTimeout(120_000);
    // The job is done through the learner's link, so the player's page loads without its scripts.
    const isForPlayer = (request) => !request.isNavigationRequest() && request.frame().url().includes("/join/");
    await this.page.route("**", (route) => (isForPlayer(route.request()) ? route.abort() : route.continue()));
    await this.page.goto(this.origin);
    await this.page.addScriptTag({ content: runTime });
    const href = /<resource [^>]*href="([^"]+)"/.exec(files["imsmanifest.xml"])[1];
    await this.page.evaluate(startLms, { is12, href, cmi: { ...cmi, suspend_data: secret } });
    this.unit = this.page.frameLocator("iframe");
    this.bridge = this.unit.frameLocator("iframe");
  }

  /** Returns the learner's own link. */
  async launch(credit) {
    await this.open(credit);
    await this.bridge.locator("#status:not(:empty)").waitFor();
    await this.bridge.frameLocator("iframe").getByText("<b>Ana</b>").first().waitFor({ state: "attached" });
    return this.bridge.locator("iframe").evaluate((frame) => frame.src);
  }

  async result() {
    const { status, score } = await this.page.evaluate(() => window.saved);
    return [status, score];
  }

  /** Leaves by the button, or else as when the learner goes elsewhere in the LMS. */
  async leave(isByButton) {
    if (isByButton) await this.bridge.getByRole("button", { name: "Save and close" }).click();
    else await this.page.evaluate(() => (document.querySelector("iframe").src = "about:blank"));
    await this.page.waitForFunction(() => window.isTerminated);
    const [saved, errors] = await this.page.evaluate(() => [window.saved, window.errors]);
    assert.deepEqual(errors, []);
    assert.equal(saved.exit, "suspend");
    const [hours, minutes, seconds] = saved.time.match(/\d+/g).map(Number);
    this.record = { ...saved, seconds: this.record.seconds + 3600 * hours + 60 * minutes + seconds };
    await this.page.close();
  }
}

/** Runs in the LMS's page. */
function startLms({ is12, href, cmi }) {
  const lms = new window[is12 ? "Scorm12API" : "Scorm2004API"]({ logLevel: 5 });
  lms.loadFromJSON({ cmi });
  const prefix = is12 ? "LMS" : "";
  const written = {};
  window.errors = [];
  const watch = (name, after) => (...values) => {
    if (name === "Commit" && window.isFull) return "false";
    const answer = lms[prefix + name](...values);
    if (lms[`${prefix}GetLastError`]() !== "0" && name !== "GetValue") window.errors.push([name, ...values]);
    after?.(...values);
    return answer;
  };
  const save = () => {
    const core = is12 ? lms.cmi.core : lms.cmi;
    const status = is12 ? core.lesson_status : core.success_status;
    const { exit, session_time: time } = written;
    window.saved = { status, score: core.score.raw, scaled: core.score.scaled, completion: core.completion_status, secret: lms.cmi.suspend_data, exit, time };
  };
  const hooks = { SetValue: (name, value) => (written[name.split(".").pop()] = value), Commit: save, [is12 ? "Finish" : "Terminate"]: () => (window.isTerminated = true) };
  const names = ["Initialize", "GetValue", "GetLastError", "GetErrorString", ...Object.keys(hooks)];
  window[is12 ? "API" : "API_1484_11"] = Object.fromEntries(names.map((name) => [prefix + name, watch(name, hooks[name])]));
  document.body.append(Object.assign(document.createElement("iframe"), { src: href, style: "width:100vw;height:98vh;border:0" }));
}

async function use(browser) {
  const origin = await startSite();
  await serve(origin);
  const noResult = [is12 ? "incomplete" : "unknown", ""];
  const ana = new Learner(browser, origin, "s1");

  // An assessment under way has no score, and resumes after a suspend.
  const link = await ana.launch();
  await play(link, "start");
  await ana.leave(true);
  assert.deepEqual([ana.record.status, ana.record.score], noResult);
  const [card] = (await state()).trainees;
  assert.deepEqual([card.name, card.unverified], ["Silva, <b>Ana</b> (unverified: s1)", true]);
  assert.equal(ana.record.seconds, Math.floor(card.seconds));
  assert.deepEqual(await (await fetch(`${link.replace("/join/", "/scorm/")}/report`)).json(), { seconds: card.seconds, outcome: null });
  assert.equal(await ana.launch(), link);
  await ana.leave(false);

  // A pass that is reached with the LMS's window closed waits, across a restart, for a commit that succeeds.
  await play(link, "rest");
  await eventually(missing, ["passed held"]);
  await serve(origin);
  assert.deepEqual(await missing(), ["passed held"]);
  const { seconds } = (await state()).trainees[0];
  await ana.launch();
  await eventually(() => ana.result(), ["passed", "100"]);
  await eventually(missing, []);

  // A later failure leaves the pass.
  await play(link, "fail");
  await eventually(missing, ["failed superseded"]);
  const later = (await state()).trainees[0].seconds;
  await ana.leave(true);
  assert.deepEqual([ana.record.status, ana.record.score, ana.record.seconds], ["passed", "100", Math.floor(seconds + later)]);
  if (!is12) assert.deepEqual([ana.record.scaled, ana.record.completion], ["1", "completed"]);

  // The same id without the secret is somebody new, who sees nothing of the first.
  const other = new Learner(browser, origin, "s1");
  other.record.secret = "0".repeat(32);
  const otherLink = await other.launch();
  assert.notEqual(otherLink, link);
  assert.deepEqual(await other.result(), noResult);

  // A commit that fails is shown to the trainer, and is tried again.
  await other.page.evaluate(() => (window.isFull = true));
  await play(otherLink, "fail");
  await eventually(async () => (await missing()).includes("failed rejected"), true);
  await other.page.evaluate(() => (window.isFull = false));
  await eventually(() => other.result(), ["failed", "0"]);
  await eventually(missing, ["failed superseded"]);
  await other.leave(false);

  // An attempt in a launch without credit is never reported.
  await play(await other.launch("no-credit"), "pass");
  await other.leave(true);
  await other.launch();
  await other.leave(true);
  assert.deepEqual([other.record.status, other.record.score], ["failed", "0"]);

  // An LMS that has lost the secret still keeps its pass.
  ana.record.secret = "";
  await play(await ana.launch(), "fail");
  await eventually(missing, ["failed superseded", "failed superseded"]);
  assert.deepEqual(await ana.result(), ["passed", "100"]);
  await ana.leave(false);
  assert.equal((await state()).statements.delivered, 2);

  // Another site cannot frame the server, and an edited unit is refused.
  const stranger = new Learner(browser, await startSite(), "s2");
  await stranger.open();
  await eventually(() => stranger.page.frames().some((frame) => frame.url().startsWith("chrome-error:")), true);
  for (const name of Object.keys(files)) files[name] = files[name].replace("mode=assess", "mode=guide");
  await ana.open();
  await ana.bridge.getByText("this link is not one of this class").waitFor();
  assert.equal((await state()).trainees.length, 3);

  // Practice is completed, and never passed.
  files = unzip(Buffer.from(await (await fetch(`${trainerUrl}/course.zip?format=${format}&mode=practise`)).arrayBuffer()));
  const practising = new Learner(browser, origin, "s3");
  await play(await practising.launch(), "pass");
  await practising.bridge.getByText("completed").waitFor();
  await practising.leave(true);
  const { status, score, completion } = practising.record;
  assert.deepEqual([status, score, completion], is12 ? ["completed", "", undefined] : ["unknown", "", "completed"]);
}

const executablePath = execSync("command -v chromium").toString().trim();
chromium.launch({ executablePath }).then((browser) => use(browser).finally(() => browser.close()).then(() => process.exit()));
