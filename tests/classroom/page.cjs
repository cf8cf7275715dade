// Uses each control of the trainer's page. The arguments are its address, and the name of a trainee who is stuck.

const assert = require("node:assert/strict");
const { execSync } = require("node:child_process");
const { chromium } = require("playwright-core");

const [address, name] = process.argv.slice(2);

async function use(browser) {
  const [context, troubles] = [await browser.newContext({ viewport: { width: 1400, height: 900 } }), []];
  context.setDefaultTimeout(120_000);
  context.on("request", (own) => own.url().startsWith(new URL(address).origin) || troubles.push(own.url()));
  context.on("console", (own) => own.type() === "error" && !own.location().url.endsWith("/orders") && troubles.push(own.text()));
  context.on("weberror", (own) => troubles.push(own.error()));
  context.on("dialog", (own) => troubles.push(own.message()) && own.dismiss());
  const page = await context.newPage();
  const press = (label, within = page) => within.getByRole("button", { name: label, exact: true }).click();
  const [panel, dialog] = [page.locator("aside"), page.locator("dialog")];
  const confirm = (label) => press(label, dialog).then(() => dialog.waitFor({ state: "detached" }));

  await page.goto(address);
  await page.locator(".card .plan img").nth(1).waitFor();
  assert.deepEqual(await page.locator(".card .name").allTextContents(), ["Done", name]);
  assert.deepEqual(await page.locator(".card .badge").allTextContents(), ["Passed", "Stuck"]);
  await page.getByRole("button", { name: /^Stuck/ }).click();
  assert.deepEqual(await page.locator(".card:visible .name").allTextContents(), [name]);
  await page.getByRole("button", { name: /^All/ }).click();

  await press(name);
  await panel.locator(".steps .open").waitFor();
  await press("Message", panel);
  await dialog.getByRole("textbox").fill(" ");
  await press("Send");
  await dialog.getByText("a message has from 1").waitFor();
  await dialog.getByRole("textbox").fill(name);
  await confirm("Send");
  await press("Pause", panel);
  await press("Resume", panel);
  await press("Inject a fault", panel);
  await confirm("Inject a fault");
  await press("Rewind", panel);
  await dialog.getByLabel("How far").selectOption("10");
  await confirm("Rewind");

  const [debrief] = await Promise.all([context.waitForEvent("page"), panel.getByRole("link", { name: "Debrief" }).first().click()]);
  await debrief.getByText(name).first().waitFor();
  await debrief.goto(await panel.locator("code").textContent());
  await debrief.getByText(name).waitFor();
  await debrief.close();

  await press("Add a trainee");
  await dialog.getByRole("textbox").fill("New");
  await confirm("Add a trainee");
  await press("New");
  await press("Assign", panel);
  await dialog.getByLabel("Scenario").selectOption("workshop/hydraulics");
  await dialog.getByLabel("Partner").selectOption({ label: name });
  await confirm("Assign");

  await page.getByRole("link", { name: "Results" }).click();
  assert.match(await page.locator("tbody tr").first().textContent(), /1\/2/);
  const save = async (control) => (await Promise.all([page.waitForEvent("download"), control.click()]))[0].suggestedFilename();
  assert.equal(await save(page.getByRole("link", { name: "By step (CSV)" })), "steps.csv");
  await page.getByRole("link", { name: "Learning system" }).click();
  assert.equal(await save(page.getByRole("button", { name: "Download the package" })), "course.zip");
  assert.equal(await page.locator("img[src=x]").count(), 0);
  assert.deepEqual(troubles, []);
}

const executablePath = execSync("command -v chromium").toString().trim();
chromium.launch({ executablePath }).then((browser) => use(browser).finally(() => browser.close()));
