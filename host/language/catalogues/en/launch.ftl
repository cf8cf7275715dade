## A SCORM package's page

scorm-opening = Opening the course…
scorm-no-lms = This page cannot reach your learning system. Open the course from there.
scorm-silent = The training server at { $server } does not answer. Check your connection, or tell your trainer: the server must be running, with `--lms { $origin }`.
scorm-name = { $name } (unverified: { $id })

## The bar under the player, in a SCORM launch

bridge-from-lms = Open this course from your learning system.
bridge-no-result = Your progress is saved as you work.
bridge-no-credit = This launch does not count in your learning system.
bridge-completed = Your learning system shows this as completed.
bridge-passed = Your learning system has your best result: passed, { $score }.
bridge-failed = Your learning system has your best result: failed, { $score }.
bridge-superseded = Your learning system keeps your earlier, better result.
bridge-refused = Your learning system is not saving. Keep this window open while Storm tries again.
bridge-offline = The training server does not answer.
bridge-lapsed = This launch no longer works. Launch the course again.
bridge-exit = Save and close
bridge-closed = You can close this window.
bridge-closed-unsaved = Your learning system may lack your latest result. Launch the course again to send it.

## LTI launches that are refused

lti-platform = this class does not know the platform { $issuer } with the client id { $client }: add it to the file of `--lti`
lti-deployment = this class does not know the deployment `{ $deployment }`: add it to `deployments` in the file of `--lti`
lti-origin = the launch names { $origin }, which is not one of the platform’s `origins` in the file of `--lti`
lti-stale = this launch has been used already, or is too old. Open the activity again in your learning system
lti-expired = this launch has expired. Open the activity again in your learning system. If that fails too, the clock of one of the two servers is wrong
lti-declined = the learning system declined the launch: { $cause }
lti-signature = this launch is not signed with one of the platform’s keys
lti-algorithm = this launch is not signed with RS256
lti-issuer = this launch comes from another issuer than its login
lti-audience = this launch is meant for another tool
lti-malformed = this is not an LTI 1.3 launch that Storm can take: { $cause }
lti-anonymous = this launch does not say who the learner is
lti-not-staff = only an instructor can add an activity
lti-no-links = the learning system takes no LTI activity in this place
lti-no-keys = the platform did not give its keys: { $cause }
lti-key-file = cannot use `{ $file }` as the LTI key: { $cause }. Restore the file, or remove it to have a new key made

## An instructor adds an activity

lti-choose-title = Add a Storm activity
lti-graded = { $mode } (graded)
lti-ungraded = { $mode } (no grade)
lti-choose = Add to the course
lti-continue = Continue

## An administrator registers Storm

lti-setup-title = Register Storm as an LTI 1.3 tool
lti-setup = Enter these addresses in your learning system. Turn on deep linking and grades, and share the learner’s name.
lti-launch-url = Tool URL, redirection URI and deep linking URL
lti-login-url = Initiate login URL
lti-keys-url = Public keyset URL
lti-canvas-url = JSON URL, which fills in the others in Canvas
lti-setup-next = The learning system then shows its client id, its deployment id and its own addresses. Put them in a file, and start the server with --lti and that file. docs/lms.md has examples.

## The trainer's page

class-format = Format
class-lti-setup = Register Storm as an LTI 1.3 tool, in place of a package
class-unverified = Name not verified (SCORM)
