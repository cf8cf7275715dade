// Uses each screen on a phone, and audits it with axe. Then it audits the trainer's pages.

const assert = require("node:assert/strict");
const { Trainee, run } = require("./trainee.cjs");

/** Runs in the page, and stands in for a browser's voices. */
function addVoice() {
  window.spoken = [];
  window.SpeechSynthesisUtterance = class {
    constructor(text) {
      this.text = text;
    }
  };
  speechSynthesis.getVoices = () => [{ lang: "en-GB", localService: true }];
  speechSynthesis.speak = (utterance) => window.spoken.push(utterance.text);
}

/** Waits until the camera has come to rest. */
async function centreOf(trainee, selector) {
  let box, earlier;
  do {
    await trainee.page.waitForTimeout(400);
    [earlier, box] = [box, await trainee.find(selector).first().boundingBox()];
  } while (box.x !== earlier?.x || box.y !== earlier?.y);
  return [box.x + box.width / 2, box.y + box.height / 2];
}

async function useFingers(trainee) {
  const { page } = trainee;
  // The camera is on the step's padlock, until the trainee takes it.
  await trainee.find('.tag[data-thing="padlock"]').waitFor();
  assert.ok(await trainee.find("#go-to-work").isHidden());
  await trainee.press("#next-view");
  await trainee.find("#go-to-work").waitFor();
  // The list rings the thing that has the focus, which tells where to tap.
  await trainee.press("#open-things");
  await trainee.find('#things [data-thing="padlock"]').focus();
  const [x, y] = await centreOf(trainee, '.ring[data-thing="padlock"]');
  await page.keyboard.press("Escape");
  await trainee.pressAt([x, y]);
  await trainee.find('#menu[data-thing="padlock"] .item').first().waitFor();
  const menu = await trainee.find("#menu").boundingBox();
  assert.ok(y < menu.y || y > menu.y + menu.height, "the menu covers its thing");
  await trainee.audit();
  await trainee.choose("ana grasp padlock");
  await trainee.holds("padlock");

  const sent = await page.evaluate(() => window.seen.sent);
  const touches = await trainee.context.newCDPSession(page);
  for (const [from, to] of [[[[100, 620]], [[160, 620]]], [[[170, 620], [220, 620]], [[150, 620], [240, 620]]]]) {
    const before = await trainee.find(".tag").evaluateAll((tags) => tags.map((tag) => tag.style.translate).join());
    for (const [type, points] of [["touchStart", from], ["touchMove", to], ["touchEnd", []]]) {
      await touches.send("Input.dispatchTouchEvent", { type, touchPoints: points.map(([x, y], id) => ({ x, y, id })) });
    }
    await trainee.until((places) => [...document.querySelectorAll(".tag")].map((tag) => tag.style.translate).join() !== places, before);
  }
  assert.equal(await page.evaluate(() => window.seen.sent), sent, "a drag or a pinch counted as a tap");
}

async function useDial(trainee) {
  await trainee.perform("ana grasp wrench");
  await trainee.openMenu("plug");
  await trainee.find('#menu [data-line$=" ana screw plug"]').dispatchEvent("click");
  await trainee.find("#menu .dial").waitFor();
  await trainee.audit();
  const dial = await trainee.find("#menu .dial").boundingBox();
  await trainee.pressAt([dial.x + dial.width / 2, dial.y + 10]);
  const read = async (name) => Number(await trainee.find("#menu .dial").getAttribute(`aria-value${name}`));
  const [low, turned, high] = [await read("min"), await read("now"), await read("max")];
  assert.ok(Math.abs(turned - (low + high) / 2) < (high - low) / 20, `the top of the dial gives ${turned}`);
  await trainee.find("#menu .dial").press("ArrowUp");
  assert.ok(Number(await trainee.find("#menu input").inputValue()) > turned);
  await trainee.find("#menu input").fill("a lot");
  await trainee.press("#confirm");
  await trainee.find("#menu .problem:not(:empty)").waitFor();
  await trainee.press("#close-menu");
}

/** Watches the trainee, and then replays their finished attempt. */
async function spectate(viewer, trainer, { trainee, attempt }) {
  await viewer.page.goto(`${trainer}/watch/${encodeURIComponent(trainee)}`);
  await viewer.started();
  await viewer.find("#timeline .live").waitFor();
  assert.equal(await viewer.find("#open-things, #ask-hint").count(), 0);
  await viewer.audit();
  await viewer.page.goto(`${trainer}/attempts/${attempt}/replay`);
  await viewer.started();
  await viewer.find("#seek").press("End");
  await viewer.passes();
  await viewer.audit();
  await viewer.press("#play");
  await viewer.find('#lesson[data-outcome=""]').waitFor();
  await viewer.press("#pause");
  await viewer.until(() => window.seen.frame.clock.is_paused);
}

run(async (browser, { link, trainer, markup }) => {
  const prepare = ({ context }) => context.addInitScript(addVoice);
  const trainee = await Trainee.open(browser, link, { means: "finger", size: [390, 844], prepare });
  const { page } = trainee;
  await trainee.audit();
  await trainee.type("#name", `${markup}\n`);
  await trainee.started();
  assert.equal(await trainee.find("#instruction").textContent(), markup);
  await trainee.until(() => document.querySelector("#picture img").naturalWidth > 0);
  await trainee.audit();
  await trainee.press("#picture");
  await trainee.audit();
  await trainee.press("#close-drawer");
  // The model and the picture came by their hashes, and nothing lists those.
  const stage = await page.evaluate(() => window.seen.stage);
  assert.deepEqual([stage.models[0].bytes, stage.pictures], ["", [""]]);
  const file = await fetch(new URL(`../files/${stage.file_hashes[0]}`, link));
  assert.match(file.headers.get("cache-control"), /immutable/);
  for (const path of ["files", "files/", `files/${"0".repeat(64)}`]) assert.equal((await fetch(new URL(`../${path}`, link))).status, 404);

  assert.deepEqual(await page.evaluate(() => window.spoken), []);
  await trainee.press("#speak");
  assert.deepEqual([await page.evaluate(() => window.spoken), await trainee.find("#caption").textContent()], [[markup], markup]);
  await trainee.press("#speak");
  await trainee.press("#ask-hint");
  await trainee.until(() => window.seen.frame.lesson.hint && document.querySelector("#hint").textContent === window.seen.frame.lesson.hint);

  await useFingers(trainee);
  await useDial(trainee);
  await trainee.press("#open-things");
  await trainee.audit();
  await trainee.press("#open-things");
  for (const controls of [["#open-steps", "#history summary"], ["#open-options"]]) {
    for (const control of controls) await trainee.press(control);
    await trainee.audit();
    await trainee.press("#close-drawer");
  }
  await trainee.perform("ana screw plug torque=40 Nm");
  await trainee.find(".question button").first().waitFor();
  await trainee.audit();
  await trainee.perform("ana answer yes");
  await trainee.passes();
  await trainee.find("#lesson .debrief").waitFor();
  await trainee.audit();
  const [debrief] = await Promise.all([trainee.context.waitForEvent("page"), trainee.press("#lesson .debrief")]);
  await debrief.getByText(markup).first().waitFor();
  await trainee.audit(debrief);
  await debrief.close();
  const welcome = await page.evaluate(() => window.seen.welcome);
  await trainee.press("#again");
  await trainee.find('#lesson[data-outcome=""]').waitFor();
  for (const control of ["#open-options", "#open-attempts"]) await trainee.press(control);
  await trainee.find(".attempts li").nth(1).waitFor();
  await trainee.audit();
  await trainee.press("#close-drawer");
  assert.equal(await page.locator("img[src=x]").count(), 0);

  await trainee.press("#open-options");
  await trainee.find("#language").selectOption("ar");
  await trainee.find("html[dir=rtl] #instruction").getByText("خذ القفل").waitFor();
  const [things, options] = [await centreOf(trainee, "#open-things"), await centreOf(trainee, "#open-options")];
  assert.ok(things[0] > options[0], "the controls are not mirrored");

  await spectate(trainee, trainer, welcome);
  await page.setViewportSize({ width: 1280, height: 800 });
  await page.goto(trainer);
  await trainee.find(".card .name").first().click();
  await trainee.find("aside .steps").waitFor();
  for (const tab of await trainee.find("nav a").all()) {
    await tab.click();
    await trainee.audit();
  }
  await trainee.close();
});
