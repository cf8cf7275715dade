// Measures the player's processor time for a frame, while the view turns and a job is demonstrated:
//   storm serve workshop/filter --mode demonstrate
//   node tests/browser/benchmark.cjs '{"link": "THE CLASS'S LINK"}'
// It counts the page's thread, so a software adapter's own work is left out.

const { Trainee, run } = require("./trainee.cjs");

const WARMING_FRAMES = 60;
const FRAMES = 200;

/** Runs in the page. It times each animation frame that draws. */
function timeFrames() {
  const request = requestAnimationFrame;
  window.times = [];
  window.requestAnimationFrame = (callback) => request((now) => {
    const [start, draws] = [performance.now(), window.seen.draws];
    callback(now);
    if (window.seen.draws > draws) window.times.push(performance.now() - start);
  });
  setInterval(() => document.querySelector("canvas")?.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft", bubbles: true })), 200);
}

run(async (browser, { link }) => {
  const trainee = await Trainee.open(browser, link, { size: [1280, 800], prepare: ({ context }) => context.addInitScript(timeFrames) });
  await trainee.type("#name", `Benchmark ${Date.now()}\n`);
  await trainee.until((count) => window.times.length >= count, WARMING_FRAMES);
  const session = await trainee.context.newCDPSession(trainee.page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  await trainee.page.evaluate(() => (window.times = []));
  await trainee.page.waitForFunction((count) => window.times.length >= count, FRAMES, { polling: 1000 });
  const { metrics } = await session.send("Performance.getMetrics");
  const times = (await trainee.page.evaluate(() => window.times)).sort((one, other) => one - other);
  const script = metrics.find(({ name }) => name === "ScriptDuration").value;
  console.log(`median of a frame that draws, by the clock: ${times[times.length >> 1].toFixed(1)} ms`);
  console.log(`all scripts and wasm, in processor time for each frame drawn: ${((1000 * script) / times.length).toFixed(1)} ms`);
  await trainee.close();
});
