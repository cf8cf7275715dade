// Takes the manual's picture of the studio, for `docs/pictures/remake`.

const { Author } = require("./author.cjs");
const { run } = require("./trainee.cjs");

const SETTLING_MILLISECONDS = 6000;

run(async (browser, { link, file }) => {
  const author = await Author.open(browser, link);
  await author.page.setViewportSize({ width: 1280, height: 760 });
  await author.press("Procedure");
  await author.page.locator(".row[data-step] .entry").nth(4).click();
  await author.page.waitForTimeout(SETTLING_MILLISECONDS);
  await author.page.screenshot({ path: file });
});
