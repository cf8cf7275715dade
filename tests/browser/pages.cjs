// Times each page on a large input and a small one, from its address to the first picture of its content.
// `cargo bench --bench scale drafts` makes the inputs, and runs this.

const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const { join } = require("node:path");
const { createInterface } = require("node:readline");
const { pathToFileURL } = require("node:url");
const { Trainee, run } = require("./trainee.cjs");

const SAMPLES = 3;

const painted = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
const drawn = (frame) => frame.waitForFunction(() => window.seen?.draws > 0, null, { polling: 20 });
const framed = async (page) => drawn(await (await page.waitForSelector("iframe")).contentFrame());
const shown = (selector) => (page) => page.locator(selector).first().waitFor();

/** Measures the pages of one size of input, by their names. */
async function measure(browser, storm, { folder, story, trainees }) {
  const times = {};
  const time = async (name, link, isReady = () => {}) => {
    const samples = [];
    while (samples.length < SAMPLES) {
      let start;
      const { page, context } = await Trainee.open(browser, link, { size: [1100, 640], prepare: () => (start = performance.now()) });
      await isReady(page);
      await painted(page);
      samples.push(performance.now() - start);
      await context.close();
    }
    times[name] = samples.sort((one, other) => one - other)[SAMPLES >> 1];
  };
  const serve = async (command, use) => {
    const server = spawn(storm, [...command, "--json"], { cwd: folder, stdio: ["ignore", "pipe", "inherit"] });
    try {
      for await (const line of createInterface(server.stdout)) {
        if (line.includes("url")) return await use(JSON.parse(line));
      }
    } finally {
      server.kill();
      await once(server, "exit");
    }
  };
  const attend = (link, name, script) => execFileSync(storm, ["join", link, "--name", name, "--script", script], { cwd: folder, stdio: "ignore" });
  const ask = async (link) => (await fetch(link)).json();

  await time("A debrief", pathToFileURL(join(folder, "debrief.html")).href);
  await time("A manual", pathToFileURL(join(folder, "manual.html")).href);
  await serve(["studio", "pack"], ({ url }) => time("The studio", url, framed));
  await serve([...story, "--serve"], ({ url }) => time("A plan's explorer", url, framed));
  await serve(["serve", "pack", "--port", "0", "--data", "one"], async ({ join_url: link, trainer_url: trainer }) => {
    await time("The player", link, async (page) => {
      await page.fill("#name", `Trainee ${performance.now()}`);
      await page.keyboard.press("Enter");
      await drawn(page);
    });
    const start = performance.now();
    attend(link, "Finisher", "job.script");
    times["`join`, with the whole job"] = performance.now() - start;
    const { id } = (await ask(`${trainer}/state`)).trainees.find(({ name }) => name === "Finisher");
    const [attempt] = (await ask(`${trainer}/state?trainee=${id}`)).detail.attempts;
    await time("The replay of an attempt", `${trainer}/attempts/${attempt.id}/replay`, drawn);
  });
  await serve(["serve", "workshop/filter", "--port", "0", "--data", "many"], async ({ join_url: link, trainer_url: trainer }) => {
    for (let number = 0; number < trainees; number++) attend(link, `Trainee ${number}`, join(__dirname, "../../content/workshop/filter.script"));
    await time("The trainer's page", trainer, shown(".cards li"));
    await time("A class's results", `${trainer}#results`, shown("main table"));
  });
  return times;
}

run(async (browser, { storm, sizes }) => {
  const [large, small] = [await measure(browser, storm, sizes[0]), await measure(browser, storm, sizes[1])];
  for (const name of Object.keys(large)) {
    const figures = [1000 * large[name], 1000 * small[name]].map((time) => time.toFixed(2).padStart(12));
    console.log(`${name}, large over small`.padEnd(64) + figures.join("") + (large[name] / small[name]).toFixed(3).padStart(8));
  }
});
