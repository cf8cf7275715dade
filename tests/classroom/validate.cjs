// Judges the xAPI statements in the file that is named.

const assert = require("node:assert/strict");
const validate = require("@learninglocker/xapi-validation").default;

const statements = JSON.parse(require("node:fs").readFileSync(process.argv[2]));
assert.notDeepEqual(validate({ ...statements[0], id: "not a UUID" }), []);
statements.forEach((statement) => assert.deepEqual(validate(statement), [], JSON.stringify(statement)));
