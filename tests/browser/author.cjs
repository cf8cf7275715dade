// An author in the studio, who uses only its forms and its scene. Controls are found by the words that an author reads.

const assert = require("node:assert/strict");
const { Trainee } = require("./trainee.cjs");

class Author {
  static async open(browser, link) {
    const visitor = await Trainee.open(browser, link, { size: [1100, 640] });
    const author = new Author(visitor.page);
    await author.settles();
    return Object.assign(author, { audit: () => visitor.audit(), close: () => visitor.close() });
  }

  constructor(page) {
    this.page = page;
    this.dialog = page.locator("dialog[open]");
    this.form = page.locator("aside.form");
    this.stage = page.frameLocator("iframe");
  }

  /** Waits until the edits are saved and checked, and gives the verdict. */
  async settles() {
    await this.page.locator(".bar:has(.saved:text-is('Saved')) .verdict:not(.busy)").waitFor();
    return this.page.locator(".verdict").textContent();
  }

  async isFinishable() {
    assert.equal(await this.settles(), "Can be finished", await this.page.locator("#report").textContent());
  }

  press(name, within = this.page) {
    return within.getByRole("button", { name, exact: typeof name === "string" }).first().click();
  }

  /** Chooses an entry of the open dialog by its title. */
  pick(title) {
    return this.dialog.locator(".choice").filter({ has: this.page.locator("b").getByText(title, { exact: true }) }).first().click();
  }

  async fill(label, text, within = this.form) {
    await within.getByLabel(label).last().fill(text);
    await this.page.keyboard.press("Enter");
    await this.settles();
  }

  async select(label, option, within = this.form) {
    await within.getByLabel(label).last().selectOption({ label: option });
    await this.settles();
  }

  /** Puts a type from the library on a thing, or at a share of the scene's width and height. */
  async add(type, where) {
    await this.press("Add a thing");
    await this.dialog.getByLabel("Search the library").fill(type);
    await this.dialog.locator(`[data-type="${type}"]`).click();
    const surface = this.page.locator(".surface");
    const { width, height } = await surface.boundingBox();
    if (typeof where === "string") await this.select("Put it on", where, this.page);
    else await surface.click({ position: { x: where[0] * width, y: where[1] * height } });
    await this.form.getByText("Stands on").waitFor();
    await this.settles();
  }

  async paste(lines, replacesAll) {
    await this.press("Procedure");
    await this.press("Paste steps");
    await this.dialog.getByLabel("The instruction").fill(lines.join("\n"));
    if (replacesAll) await this.dialog.getByLabel("In place of the present steps").check();
    await this.press(`Add ${lines.length} steps`, this.dialog);
    await this.settles();
  }

  async step(number) {
    await this.page.locator(".row[data-step] .entry").nth(number - 1).click();
    await this.form.getByRole("heading", { name: `Step ${number}` }).waitFor();
  }

  /** Adds a sentence about a thing to the form's first list of them, and gives its row. */
  async say(thing, title) {
    const rows = this.form.locator(".sentences").first().locator(".sentence");
    const count = await rows.count();
    await this.press("Add a sentence", this.form);
    await this.pick(thing);
    await this.pick(title);
    await rows.nth(count).waitFor();
    await this.settles();
    return rows.nth(count);
  }

  /** Turns the form's last sentence into its opposite. */
  async deny() {
    await this.form.getByLabel("Whether it holds").last().selectOption({ index: 1 });
    await this.settles();
  }

  /** Has a place in a sentence stand for these things. */
  async fillIn(sentence, place, things) {
    await this.press(place, sentence);
    for (const thing of things) await this.dialog.getByLabel(thing, { exact: true }).check();
    await this.press("OK", this.dialog);
    await this.dialog.waitFor({ state: "detached" });
    await this.settles();
  }

  /** Does these requests in the scene, as a trainee would, and keeps the result as the selected step's goal. */
  async show(...requests) {
    await this.press("Show it in the scene");
    const frame = await (await this.page.locator("iframe").elementHandle()).contentFrame();
    await frame.waitForFunction(() => window.seen.welcome.token.includes("show") && window.seen.frame.clock?.is_running !== false);
    for (const request of requests) {
      const sent = await frame.evaluate(() => window.seen.sent);
      await this.stage.locator("#open-things").click();
      await this.stage.locator(`#things [data-thing="${request.split(" ")[1]}"]`).click();
      await this.stage.locator(`#menu [data-line$=" ${request}"]`).click();
      await Trainee.prototype.finishes.call({ until: (holds, argument) => frame.waitForFunction(holds, argument, { polling: 40 }) }, sent);
    }
    await this.press("Done");
    await this.form.locator(".sentence, .slot:not(:text('Choose…'))").first().waitFor();
    await this.settles();
  }
}

module.exports = { Author };
