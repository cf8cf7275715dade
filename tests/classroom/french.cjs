// Uses the page of a French class at a tablet's width, and then hangs its server.
// The arguments are the page's address and the server's process id.

const assert = require("node:assert/strict");
const { execSync } = require("node:child_process");
const { chromium } = require("playwright-core");

const [address, server] = process.argv.slice(2);
const ENGLISH = /\b(the|is|has|and|of|this|with|cannot|undefined|null)\b/i;

async function use(browser) {
  const page = await browser.newPage({ viewport: { width: 768, height: 1024 } });
  page.setDefaultTimeout(120_000);
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(error));
  const press = (label, within = page) => within.getByRole("button", { name: label, exact: true }).click();
  const [panel, dialog] = [page.locator("aside"), page.locator("dialog")];
  const confirm = (label) => press(label, dialog).then(() => dialog.waitFor({ state: "detached" }));
  const assertFrench = async () => assert.doesNotMatch(await page.locator("body").innerText(), ENGLISH);
  const card = (name) => page.locator(".card", { has: page.getByRole("button", { name, exact: true }) });

  await page.goto(address);
  await card("A").getByText("Panne cachée").waitFor();
  await card("B").getByText("car C est en pause").waitFor();
  assert.equal(await card("B").locator(".badge").textContent(), "En pause");
  await card("C").getByText("Messages en attente").waitFor();
  await page.locator(".troubles summary").click();
  await page.locator(".troubles").getByText("manque dans le dossier").waitFor();
  await assertFrench();

  await press("A");
  await panel.locator(".steps li").first().waitFor();
  assert.equal(await page.evaluate(() => document.activeElement.closest("[aria-modal] h2")?.textContent), "A");
  for (let presses = 0; presses < 20; presses++) {
    await page.keyboard.press("Tab");
    assert.ok(await page.evaluate(() => document.activeElement === document.body || document.activeElement.closest("aside") !== null));
  }
  await press("Renommer", panel);
  await dialog.getByRole("textbox").fill("b");
  await press("Renommer", dialog);
  await dialog.getByText("B fait déjà partie de la classe").waitFor();
  await assertFrench();
  await dialog.getByRole("textbox").fill("Zoé");
  await confirm("Renommer");
  await panel.getByRole("heading", { name: "Zoé" }).waitFor();
  await page.keyboard.press("Escape");
  assert.equal(await page.evaluate(() => document.activeElement.textContent), "Zoé");

  await press("C");
  await press("Retirer", panel);
  await dialog.getByText(/coéquipier virtuel pour.: B/).waitFor();
  await confirm("Retirer");
  await press("Réinscrire dans la classe", panel);
  await press("Attribuer", panel);
  await assertFrench();
  await press("Annuler", dialog);
  await press("Fermer", panel);

  await page.getByRole("link", { name: "Résultats" }).click();
  await page.locator("tbody tr").first().waitFor();
  await assertFrench();
  await page.getByRole("link", { name: "Plateforme de formation" }).click();
  await page.getByText("Traces xAPI").waitFor();
  await assertFrench();

  const outage = page.getByText("Le serveur ne répond pas");
  process.kill(Number(server), "SIGSTOP");
  await outage.waitFor().finally(() => process.kill(Number(server), "SIGCONT"));
  await outage.waitFor({ state: "hidden" });

  for (const path of ["/", "/join/0", "/trainer/0", `${address}/attempts/0/debrief`]) {
    await page.goto(new URL(path, address).href);
    await page.getByText("Ce lien est inutilisable").waitFor();
    await assertFrench();
  }
  assert.deepEqual(troubles, []);
}

const executablePath = execSync("command -v chromium").toString().trim();
chromium.launch({ executablePath }).then((browser) => use(browser).finally(() => browser.close()));
