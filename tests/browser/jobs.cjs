// Finishes jobs side by side. Each has a script, a way of working, and a link for each of its actors.

const assert = require("node:assert/strict");
const { Trainee, run } = require("./trainee.cjs");

async function gather(browser, { links, means, language }) {
  const size = means === "finger" ? [390, 844] : undefined;
  const team = {};
  for (const [actor, link] of Object.entries(links)) {
    team[actor] = await Trainee.open(browser, link, { means, size, locale: language }).then((trainee) => trainee.started());
  }
  return team;
}

async function finish(team, { script, language, isTimed }) {
  const members = Object.values(team);
  assert.equal(await members[0].find("html").getAttribute("lang"), language);
  // On a busy machine, a clock that runs four times as fast would use up a job's time limit.
  if (members.length === 1 && !isTimed) await members[0].speedUp();
  for (const line of script) {
    await (team[line.split(" ")[0]] ?? members[0]).perform(line).catch((cause) => Promise.reject(new Error(line, { cause })));
  }
  for (const member of members) {
    await member.passes();
    await member.close();
  }
}

run(async (browser, jobs) => {
  // All tabs share one software adapter, on which a tab starts slowly while others are drawing.
  const teams = await Promise.all(jobs.map((job) => gather(browser, job)));
  await Promise.all(jobs.map((job, position) => finish(teams[position], job)));
});
