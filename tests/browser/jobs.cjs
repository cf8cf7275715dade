// Finishes jobs side by side. Each has a script, a way of working, and a link for each of its actors.

const assert = require("node:assert/strict");
const { Trainee, run } = require("./trainee.cjs");

async function finish(browser, { script, links, means, language }) {
  const size = means === "finger" ? [390, 844] : undefined;
  const team = {};
  for (const [actor, link] of Object.entries(links)) {
    team[actor] = await Trainee.open(browser, link, { means, size, locale: language }).then((trainee) => trainee.started());
  }
  const members = Object.values(team);
  assert.equal(await members[0].find("html").getAttribute("lang"), language);
  if (members.length === 1) await members[0].speedUp();
  for (const line of script) {
    await (team[line.split(" ")[0]] ?? members[0]).perform(line).catch((cause) => Promise.reject(new Error(line, { cause })));
  }
  for (const member of members) {
    await member.passes();
    await member.close();
  }
}

run((browser, jobs) => Promise.all(jobs.map((job) => finish(browser, job))));
