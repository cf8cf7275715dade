// Runs axe-core on each tab and dialog of the trainer's page, and on the pages that it leads to.
// The argument is the page's address.

const assert = require("node:assert/strict");
const { execSync } = require("node:child_process");
const axe = require("axe-core");
const { chromium } = require("playwright-core");

const [address] = process.argv.slice(2);

/** @param {import("playwright-core").Browser} browser */
async function use(browser) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  page.setDefaultTimeout(120_000);
  const violations = [];
  const judge = async (screen) => {
    await page.evaluate(`window.axe || (() => { ${axe.source} })(), null`);
    const found = (await page.evaluate("axe.run({ resultTypes: ['violations'] })")).violations;
    const serious = found.filter(({ impact }) => impact === "serious" || impact === "critical");
    violations.push(...serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${screen}: ${id}: ${html}`)));
  };
  const press = (label) => page.getByRole("button", { name: label, exact: true }).first().click();
  const link = (label) => page.locator("aside").getByRole("link", { name: label }).first().evaluate(({ href }) => href);

  await page.goto(address);
  await press("Stuck");
  await page.locator("aside .steps .open").waitFor();
  await judge("trainees");
  assert.equal(await link("Watch"), `${address}/watch/2`);
  assert.equal(await link("Replay"), (await link("Debrief")).replace(/debrief$/, "replay"));
  await page.locator(".link img").evaluateAll((codes) => Promise.all(codes.map((code) => code.decode())));
  for (const label of ["Message", "Rewind", "Inject a fault", "Assign", "Rename", "Remove", "Replace the link"]) {
    await press(label);
    await judge(label);
    await press("Cancel");
  }
  await press("Done");
  await page.locator("aside .steps .done").first().waitFor();
  const others = [await link("Debrief"), await link("QR code"), `${address}/attempts/0/debrief`];
  await page.setViewportSize({ width: 390, height: 844 });
  await page.locator("aside[aria-modal]").waitFor();
  await judge("a phone's panel");
  await press("Close");
  for (const [tab, content] of [["Results", "tbody tr"], ["Learning system", "form.inline"]]) {
    await page.getByRole("link", { name: tab }).click();
    await page.locator(content).first().waitFor();
    await judge(tab);
  }
  for (const other of others) {
    await page.goto(other);
    await page.locator("details").evaluateAll((all) => all.forEach((details) => (details.open = true)));
    await judge(other);
  }
  assert.deepEqual(violations, []);
}

const executablePath = execSync("command -v chromium").toString().trim();
chromium.launch({ executablePath }).then((browser) => use(browser).finally(() => browser.close()));
