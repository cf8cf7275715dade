// Judges each case in `cases.json` by its schema. The argument is the folder that has both.

const assert = require("node:assert/strict");
const Ajv = require("ajv");

const [ajv, folder] = [new Ajv({ strict: false }), process.argv[2]];
for (const { name, schema, document, is_valid: isValid } of require(`${folder}/cases.json`)) {
  assert.equal(ajv.validate(require(`${folder}/${schema}.json`), document), isValid, `${name}: ${ajv.errorsText()}`);
}
