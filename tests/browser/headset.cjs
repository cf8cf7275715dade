// Works in Meta's emulator of a headset: first with controllers, and then with tracked hands.

const assert = require("node:assert/strict");
const path = require("node:path");
const { Trainee, run } = require("./trainee.cjs");

/** Runs in the page. It makes the emulated device, and ways to aim it. */
function wearHeadset() {
  const device = (window.device = new window.IWER.XRDevice(window.IWER.metaQuest3, { stereoEnabled: true }));
  device.installRuntime({ forceInstall: true });
  const turned = ([x, y, z], yaw) => [x * Math.cos(yaw) + z * Math.sin(yaw), y, z * Math.cos(yaw) - x * Math.sin(yaw)];
  const minus = (one, other) => one.map((part, axis) => part - other[axis]);
  const looking = ([x, y, z]) => {
    const [yaw, pitch] = [Math.atan2(-x, -z) / 2, Math.atan2(y, Math.hypot(x, z)) / 2];
    return [Math.cos(yaw) * Math.sin(pitch), Math.sin(yaw) * Math.cos(pitch), -Math.sin(yaw) * Math.sin(pitch), Math.cos(yaw) * Math.cos(pitch)];
  };
  window.player = () => import(document.querySelector("script").src).then(({ loading }) => loading).then(({ screen }) => screen);
  window.input = () => (device.primaryInputMode === "hand" ? device.hands : device.controllers).right;
  window.passFrames = async (count) => {
    for (let left = count; left > 0; left--) await new Promise((resolve) => device.activeSession.requestAnimationFrame(resolve));
  };
  /** Both points are in the scene's coordinates. */
  const aim = async (from, to) => {
    const { origin } = (await window.player()).headset;
    window.input().position.set(...turned(minus(from, origin.position), -origin.yaw));
    window.input().quaternion.set(...looking(turned(minus(to, from), -origin.yaw)));
    await window.passFrames(2);
  };
  window.aimAtFloor = (x, z) => aim([x, 0.5, z + 0.1], [x, 0, z]);
  window.aimAtThing = async (name) => {
    const { client } = await window.player();
    const id = window.seen.stage.things.findIndex((thing) => thing.name === name);
    const [x, y, z] = window.seen.bodies[id].pose.position;
    const [width, height] = window.seen.stage.things[id].size;
    for (const across of [0, 0.2, -0.2, 0.4, -0.4]) {
      for (const offset of [[0, 0.25, 0.03], [0, 0.1, 0.25], [0.25, 0.1, 0], [-0.25, 0.1, 0]]) {
        const to = [x + across * width, y + 0.9 * height * Math.sign(offset[1] - 0.1) + 0.05 * height, z];
        const from = to.map((part, axis) => part + offset[axis]);
        if (JSON.parse(client.castRay(Float32Array.of(...from, ...looking(minus(to, from)))))?.on === id) return aim(from, to);
      }
    }
    throw new Error(`no ray meets ${name}`);
  };
  window.findOnPanel = async (selector) => (await window.player()).headset.panel.cells.find(({ source }) => source.matches(selector));
  window.aimAtControl = async (selector) => {
    while (!(await window.findOnPanel(selector))) await window.passFrames(1);
    const { panel, panelPlace } = (await window.player()).headset;
    const { box } = await window.findOnPanel(selector);
    const scale = panel.size[1] / (Math.max(...panel.cells.map((cell) => cell.box.bottom)) + panel.cells[0].box.top);
    const at = (depth) => turned([(box.x + box.width / 2) * scale - panel.size[0] / 2, panel.size[1] / 2 - (box.y + box.height / 2) * scale, depth], panelPlace.yaw);
    await aim(...[0.4, 0].map((depth) => at(depth).map((part, axis) => part + panelPlace.position[axis])));
  };
  window.setButton = async (name, value) => {
    if (device.primaryInputMode === "hand") window.input().updatePinchValue(value);
    else window.input().updateButtonValue(name, value);
    await window.passFrames(1);
  };
  window.pull = () => window.setButton("trigger", 1).then(() => window.setButton("trigger", 0));
}

run(async (browser, { link }) => {
  const prepare = async ({ context }) => {
    const emulator = require("node:fs").readFileSync(path.join(require.resolve("iwer").replace(/(.*iwer)[\\/].*/, "$1"), "build/iwer.js"));
    await context.addInitScript(`${emulator}; window.IWER ??= IWER; (${wearHeadset})()`);
  };
  const trainee = await Trainee.open(browser, link, { size: [480, 300], prepare }).then((opened) => opened.started());
  const { page } = trainee;
  const call = (name, ...given) => page.evaluate(([name, given]) => window[name](...given), [name, given]);
  const select = (way, ...given) => call(way, ...given).then(() => call("pull"));
  /** Waits for the actor to finish what a gesture commands. */
  const commands = async (gesture) => {
    const sent = await page.evaluate(() => window.seen.sent);
    await gesture();
    await trainee.finishes(sent);
  };
  const fromMenu = (line, keys = "") => commands(async () => {
    await select("aimAtThing", line.split(" ")[2]);
    const item = `#menu [data-line$=" ${line}"]`;
    await trainee.find(item).waitFor({ state: "attached" });
    if ((await trainee.find(`#menu details [data-line$=" ${line}"]`).count()) > 0) await select("aimAtControl", "#more");
    await select("aimAtControl", item);
    for (const key of keys) await select("aimAtControl", `[data-key="${key}"]`);
    if (keys) await select("aimAtControl", "#confirm");
  });
  const take = (name) => commands(() => call("aimAtThing", name).then(() => call("setButton", "squeeze", 1)));
  const put = (name) => commands(() => call("aimAtThing", name).then(() => call("setButton", "squeeze", 0)));

  await trainee.speedUp();
  await trainee.press("#enter-headset");
  await trainee.until(() => window.device.activeSession);
  await call("passFrames", 3);
  assert.ok(await call("findOnPanel", "#instruction"));

  await commands(() => select("aimAtFloor", 0.3, 1.6));
  const { position } = await page.evaluate(async () => (await window.player()).headset.origin);
  assert.ok(Math.hypot(position[0] - 0.3, position[2] - 1.6) < 0.1, `the wearer is at ${position}`);
  await take("padlock");
  await trainee.holds("padlock");
  await put("bench");
  await trainee.find("#hands button").waitFor({ state: "detached" });
  await fromMenu("ana grasp wrench");
  await fromMenu("ana screw plug", "40");

  await page.evaluate(() => (window.device.primaryInputMode = "hand"));
  await call("passFrames", 2);
  await take("padlock");
  await trainee.holds("padlock");
  await put("bench");
  await trainee.find('#hands [data-thing="padlock"]').waitFor({ state: "detached" });
  await select("aimAtControl", '[data-answer="yes"]');
  await trainee.find('#lesson[data-outcome="Passed"]').waitFor({ state: "attached" });

  await call("aimAtControl", "#leave-headset");
  // No frame follows the end of a session, so this is not waited for.
  await page.evaluate(() => void window.pull());
  await trainee.until(() => !window.device.activeSession && document.querySelector(".scene canvas"));
  await trainee.close();
});
