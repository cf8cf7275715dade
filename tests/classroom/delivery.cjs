// Finds a pass that has not arrived on the trainer's page. The arguments are its address, and the learner's name.

const assert = require("node:assert/strict");
const { execSync } = require("node:child_process");
const { chromium } = require("playwright-core");

const [address, name] = process.argv.slice(2);

async function use(browser) {
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  await page.goto(`${address}#learning`);
  const row = await page.locator("li:visible", { hasText: "Passed · 100%" }).textContent();
  for (const words of [name, "Change a pressure filter", "HTTP 401", "Held"]) assert.ok(row.includes(words), row);
}

const executablePath = execSync("command -v chromium").toString().trim();
chromium.launch({ executablePath }).then((browser) => use(browser).finally(() => browser.close()));
