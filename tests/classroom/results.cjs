// Sorts the results, and follows a link to a debrief. The argument is the address of the trainer's page.

const assert = require("node:assert/strict");
const { execSync } = require("node:child_process");
const { chromium } = require("playwright-core");

async function use(browser) {
  const context = await browser.newContext();
  context.setDefaultTimeout(120_000);
  const page = await context.newPage();
  await page.goto(`${process.argv[2]}#results`);
  const steps = page.locator("main:visible table").first();
  const sortBy = async (name) => {
    await steps.getByRole("button", { name, exact: true }).click();
    return steps.locator("tbody th").first().textContent();
  };

  // One person has made three mistakes on the sum, and two have made one each on the product.
  assert.match(await sortBy("Mistakes"), /^What is 2 \+ 2/);
  assert.match(await sortBy("People who erred"), /^What is 2 \* 3/);
  const links = steps.locator("tbody tr").first().getByRole("link");
  assert.deepEqual(await links.allTextContents(), ["B", "C"]);
  const [debrief] = await Promise.all([context.waitForEvent("page"), links.last().click()]);
  assert.equal(await debrief.locator("#report-trainee").textContent(), "C");
  assert.match(await sortBy("Step"), /^Light the red lamp/);
  assert.deepEqual(await page.locator("main:visible table").last().getByRole("link").allTextContents(), ["A", "B", "C"]);
}

const executablePath = execSync("command -v chromium").toString().trim();
chromium.launch({ executablePath }).then((browser) => use(browser).finally(() => browser.close()));
