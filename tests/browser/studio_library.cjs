// Makes an electrical course from the library's parts alone, and then tries, translates and bundles it.

const assert = require("node:assert/strict");
const { Author } = require("./author.cjs");
const { run } = require("./trainee.cjs");

const INSTRUCTION = [
  "1. Switch the isolator off.",
  "2. Lock it with your padlock.",
  "3. Measure the lamp's resistance.",
  "4. Is the lamp broken?",
  "5. Take your padlock off.",
];
const WIRES = [["single phase supply's L1", "isolator's L1"], ["isolator's T1", "lamp's X1"], ["lamp's X2", "single phase supply's N"]];

async function buildScene(author) {
  const { page, form } = author;
  await author.press("Add a thing");
  await author.dialog.locator(".picture img").first().waitFor();
  await page.keyboard.press("Escape");
  for (const type of ["single_phase_supply", "lamp", "multimeter", "padlock", "isolator"]) await author.add(type, "Bench");
  await form.locator("summary", { hasText: "Switch" }).click();
  await form.getByLabel("On", { exact: true }).check();
  for (const [index, ends] of WIRES.entries()) {
    await author.add("wire", "Bench");
    if (index === 0) await form.locator("summary", { hasText: "Wire" }).click();
    for (const [end, terminal] of ends.entries()) {
      await form.locator(`[data-key$=".${["from", "to"][end]}"]`).click();
      await author.pick(terminal);
      await author.settles();
    }
  }
  await author.add("crate", [0.8, 0.85]);
  const across = await form.getByLabel("Across").inputValue();
  await page.locator('[data-handle="move"]').dragTo(page.locator(".surface"), { targetPosition: { x: 330, y: 560 }, force: true });
  await page.waitForFunction((earlier) => document.querySelector(".axes input").value !== earlier, across);
}

async function writeSteps(author) {
  const { page } = author;
  await author.paste(INSTRUCTION, false);
  await author.say("isolator", "isolator is not on");
  await author.step(2);
  await author.say("isolator", "… locks isolator, fitted by …");
  await author.step(3);
  await author.show("grasp multimeter", "probe lamp.x1", "probe lamp.x2", "read_ohms multimeter");
  await author.step(4);
  await author.select("The trainee", "Answers a question");
  await author.say("multimeter", "the resistance of multimeter is …");
  await author.select("Comparison", "is more than");
  await author.fill("Value", "1 MΩ");
  await author.step(5);
  await author.say("isolator", "… locks isolator, fitted by …");
  await author.deny();
  await author.isFinishable();
  // Unlocking first leaves nothing to do, and the studio says so.
  const steps = page.locator(".row[data-step]");
  await steps.nth(4).dragTo(steps.first(), { targetPosition: { x: 40, y: 2 } });
  await steps.first().getByRole("img", { name: "nothing to do" }).waitFor();
  await author.press(/^Undo/);
  await author.isFinishable();
}

async function addRuleAndFault(author) {
  await author.press("Rules and faults");
  await author.press("Add a rule");
  await author.form.getByRole("heading", { name: "Safety rule" }).waitFor();
  await author.say("lamp's X1", "… is on lamp's X1");
  await author.say("isolator", "… locks isolator, fitted by …");
  await author.deny();
  await author.press("Add a fault");
  await author.form.getByRole("heading", { name: "Hidden fault" }).waitFor();
  await author.say("lamp's X1", "lamp's X1 is broken");
  await author.isFinishable();
}

async function tryAndPublish(author) {
  const { page } = author;
  await author.press("Try it");
  await author.stage.locator("#instruction", { hasText: "Switch the isolator off." }).waitFor();
  await author.press("Back to editing");
  await author.press("Translate");
  await author.fill("Translation of Is the lamp broken?", "La lampe est-elle <b>grillée</b> ?", page);
  await page.getByText(/^1 of \d+ are translated/).waitFor();
  await author.audit();
  await author.press("Publish");
  await author.press("Make the bundle");
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: "Download course.storm" }).click()]);
  assert.equal(await download.failure(), null);
  await author.audit();
}

run(async (browser, { link }) => {
  const author = await Author.open(browser, link);
  await buildScene(author);
  await writeSteps(author);
  await addRuleAndFault(author);
  await tryAndPublish(author);
  await author.close();
});
