// Makes a course with a lockout rule, a measurement, a question and a worn part, from a CAD file and eight lines.

const assert = require("node:assert/strict");
const { Author } = require("./author.cjs");
const { run } = require("./trainee.cjs");

const INSTRUCTION = [
  "1. Switch the isolator off.",
  "2. Lock the isolator with your padlock.",
  "3. Take both nuts off the rod.",
  "4. Pull the rod out.",
  "5. Measure the rod.",
  "6. Is the rod worn below 9.9 mm?",
  "7. Put the rod back.",
  "8. Take your padlock off.",
];

async function buildScene(author, model) {
  const { page, form, dialog } = author;
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), author.press("Import a CAD file")]);
  await chooser.setFiles(model);
  await dialog.getByText("Storm found 18 parts, of which 14 are fasteners").waitFor({ timeout: 600_000 });
  await author.press("Close", dialog.locator("footer"));
  await author.isFinishable();
  for (const tool of ["padlock", "caliper", "isolator"]) await author.add(tool, "Tool bench");
  await form.locator("summary", { hasText: "Switch" }).click();
  await form.getByLabel("On", { exact: true }).check();
  await page.getByLabel("Find a thing").fill("nut");
  await author.press("nut 1");
  await author.press(/^A nut, M10/);
  await dialog.getByLabel("Torque, in Nm").fill("32");
  await author.press("Apply");
  await form.getByText("A nut, M10, 32 Nm").waitFor();
  await author.isFinishable();
  await page.getByLabel("Find a thing").fill("rod");
  await author.press("rod");
  await author.press("Add a capacity");
  await author.pick("Measurable");
  await author.fill("Dimension", "10");
  await author.audit();
}

async function writeSteps(author) {
  await author.paste(INSTRUCTION, true);
  assert.equal(await author.settles(), "8 to complete");
  await author.show("switch_off isolator");
  await author.step(2);
  await author.show("grasp padlock", "lock isolator");
  await author.step(3);
  const nuts = await author.say("nut 1", "nut 1 is threaded into …");
  await author.fillIn(nuts, "nut 1", ["nut 2"]);
  await author.deny();
  await author.step(4);
  await author.say("rod", "rod is fitted to …");
  await author.deny();
  await author.step(5);
  await author.select("The trainee", "Checks or measures something");
  await author.press("Choose…");
  await author.pick("Measure");
  await author.pick("rod");
  await author.step(6);
  await author.select("The trainee", "Answers a question");
  await author.say("rod", "the measured value of rod is …");
  await author.select("Comparison", "is less than");
  await author.fill("Value", "9.9");
  await author.step(7);
  await author.say("rod", "rod is fitted to …");
  await author.step(8);
  await author.say("isolator", "… locks isolator, fitted by …");
  await author.deny();
  await author.isFinishable();
  await author.audit();
}

async function addRuleAndFault(author) {
  await author.press("Rules and faults");
  await author.press("Add a rule");
  await author.form.getByRole("heading", { name: "Safety rule" }).waitFor();
  await author.fill("The rule, in words", "Never take the rod out before the isolator is locked.");
  for (const [thing, sentence] of [["rod", "rod is fitted to …"], ["isolator", "… locks isolator, fitted by …"]]) {
    await author.say(thing, sentence);
    await author.deny();
  }
  await author.press("Add a fault");
  await author.form.getByRole("heading", { name: "Hidden fault" }).waitFor();
  await author.fill("Name", "The rod is worn");
  await author.say("rod", "the dimension of rod is …");
  await author.fill("Value", "9.6");
  await author.isFinishable();
  await author.audit();
}

run(async (browser, { link, model }) => {
  const author = await Author.open(browser, link);
  await buildScene(author, model);
  await writeSteps(author);
  await addRuleAndFault(author);
  await author.close();
});
