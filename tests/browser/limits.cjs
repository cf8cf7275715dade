// What a browser is not given: a picture without WebGL2, and anything secret in an assessment.

const assert = require("node:assert/strict");
const { Trainee, run } = require("./trainee.cjs");

/** Runs in the page. */
function removeWebGl() {
  HTMLCanvasElement.prototype.getContext = () => null;
}

/** Runs in the page. Storage throws in a frame of another site. */
function refuseStorageAndKeepMessages() {
  Object.defineProperty(window, "localStorage", { get: () => { throw new DOMException("refused", "SecurityError"); } });
  window.seen.texts = [];
}

run(async (browser, { link, secrets }) => {
  const blind = await Trainee.open(browser, link, { prepare: ({ context }) => context.addInitScript(removeWebGl) });
  await blind.find("#progress.problem").getByText("WebGL2").waitFor();
  assert.ok(await blind.find("#command").isVisible());
  await blind.audit();
  await blind.close();

  const bodies = [];
  const prepare = async ({ context, page }) => {
    await context.addInitScript(refuseStorageAndKeepMessages);
    // The player's own files are the same for everybody.
    page.on("response", (response) => response.url().includes("/cached/") || bodies.push(response.text()));
  };
  const trainee = await Trainee.open(browser, link, { prepare }).then((opened) => opened.started());
  await trainee.perform("ana switch_on pump");
  for (const name of ["pump", "rig", "rig.filter", "supply"]) {
    await trainee.press("#open-things");
    if ((await trainee.find(`#things [data-thing="${name}"]`).count()) > 0) await trainee.press(`#things [data-thing="${name}"]`).then(() => trainee.find(`#menu[data-thing="${name}"]`).waitFor());
    await trainee.page.keyboard.press("Escape");
  }
  for (const line of ["wait 3 s", "ana read rig.before", "ana read rig.after"]) await trainee.perform(line);
  await trainee.find("#answer").waitFor();
  await trainee.press("#open-options");
  assert.equal(await trainee.find("#ask-hint, #speed").count(), 0);
  await trainee.press("#open-attempts");
  await trainee.find(".attempts li").waitFor();
  assert.equal(await trainee.find(".debrief").count(), 0);
  const received = [...(await Promise.all(bodies)), ...(await trainee.page.evaluate(() => window.seen.texts))].join("\n");
  assert.match(received, /rig\.before/);
  assert.deepEqual(secrets.filter((secret) => received.includes(secret)), []);
  await trainee.close();
});
