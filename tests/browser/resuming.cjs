// Joins by name, and goes on after each kind of interruption. It also weighs a first and a second visit.

const assert = require("node:assert/strict");
const net = require("node:net");
const { Trainee, order, run } = require("./trainee.cjs");

/** Passes connections on to the class, and counts the bytes that come back. */
async function meter(link) {
  const url = new URL(link);
  const { hostname, port } = url;
  const counted = { bytes: 0 };
  const relay = net.createServer((near) => {
    const far = net.connect(Number(port), hostname);
    far.on("data", (chunk) => (counted.bytes += chunk.length));
    for (const [from, to] of [[near, far], [far, near]]) from.on("error", () => to.destroy()).unref().pipe(to);
  });
  await new Promise((resolve) => relay.unref().listen(0, hostname, resolve));
  url.port = relay.address().port;
  return Object.assign(counted, { link: url.href });
}

run(async (browser, { link, trainer, name }) => {
  const counted = await meter(link);
  const trainee = await Trainee.open(browser, counted.link);
  const { page } = trainee;
  const seen = (key) => page.evaluate((wanted) => window.seen[wanted], key);
  assert.equal(await page.getByRole("textbox").count(), 1);
  assert.match(await trainee.find("details:not([open]) code").textContent(), /^storm join http/);
  await page.getByRole("textbox").fill(name);
  await page.keyboard.press("Enter");
  await trainee.started();
  const first = counted.bytes;
  const { token, attempt } = await seen("welcome");
  assert.ok(page.url().endsWith(`/join/${token}`));
  assert.equal(await trainee.find("h1 bdi").last().textContent(), name);
  await trainee.perform("ana grasp padlock");

  counted.bytes = 0;
  await page.reload();
  await trainee.started();
  const second = counted.bytes;
  console.log(`A first visit takes ${first} bytes, and a second ${second}.`);
  await trainee.holds("padlock");

  // The server never gets this command before the connection drops, so the player must send it again.
  await page.evaluate(() => (window.seen.sockets.at(-1).losesCommands = true));
  await trainee.openMenu("padlock");
  await trainee.choose("ana put padlock bench");
  await trainee.until(() => window.seen.sent === 2);
  await page.evaluate(() => window.seen.sockets.at(-1).close());
  await trainee.until(() => window.seen.acknowledged === 2 && !document.querySelector("#hands button, .notice"));
  assert.equal((await seen("welcome")).attempt, attempt);

  await page.evaluate(() => {
    window.lostCanvas = document.querySelector("canvas");
    window.lostCanvas.getContext("webgl2").getExtension("WEBGL_lose_context").loseContext();
    window.seen.draws = 0;
  });
  await trainee.until(() => !window.lostCanvas.isConnected && window.seen.draws > 0);
  await trainee.perform("ana grasp wrench");
  await trainee.holds("wrench");

  // With the pump's fan at rest, the scene is still.
  await trainee.perform("ana switch_off pump");
  // The run goes on for two seconds with nothing drawn, and turning the view draws again.
  await trainee.until(() => {
    const { seen } = window;
    if (seen.rest?.draws !== seen.draws) seen.rest = { draws: seen.draws, tick: seen.frame.tick };
    return seen.frame.tick > seen.rest.tick + 60;
  });
  await trainee.find("canvas").press("ArrowLeft");
  await trainee.until(() => window.seen.draws > window.seen.rest.draws);

  await order(trainer, { order: "message", text: name });
  await trainee.find("#notices").getByText(name).waitFor();
  await order(trainer, { order: "assign", scenario: "workshop/diagnosis", mode: "guide" });
  await trainee.until(() => window.seen.welcome.scenario === "workshop/diagnosis");
  await trainee.find('.ring.hinted[data-thing="pump"]').waitFor();
  await trainee.perform("ana switch_on pump");

  const guided = (await seen("welcome")).attempt;
  for (const control of ["#open-options", "#ask-again", "#confirm-again"]) await trainee.press(control);
  await trainee.until((earlier) => window.seen.welcome.attempt !== earlier, guided);
  await order(trainer, { order: "assign", scenario: "workshop/diagnosis", mode: "demonstrate" });
  await trainee.find(".doing p").waitFor();

  const other = await trainee.context.newPage();
  await other.goto(page.url());
  await trainee.find("#carry-on").waitFor();
  assert.equal(await page.locator("img").count(), 0);
  await trainee.close();
  assert.ok(first <= 3_500_000 && second < 200_000, `${first} and ${second} bytes`);
});
