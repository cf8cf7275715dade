## Results on their way to a record store or an LMS

delivery-unavailable = { $endpoint } cannot take statements at present ({ $answer }). Storm keeps trying.
delivery-not-a-store = { $endpoint } does not answer as a record store does ({ $answer }). Check --lrs: the statements are kept, and go out once it is right.
delivery-denied = { $endpoint } refuses the server’s credentials ({ $answer }). Check STORM_LRS_AUTH: the statements are kept, and go out once it is right.
delivery-lapsed = { $endpoint } refuses this launch’s token ({ $answer }). The results are kept, and go out when the learner launches the course again.
delivery-refused = { $endpoint } rejected a statement ({ $answer }). It is set aside, and tried again from time to time.
delivery-refused-in-session = { $endpoint } rejected a statement ({ $answer }). It is set aside, and tried again at the learner’s next launch.
delivery-in-doubt = An earlier try got no answer, so it may be there already.
delivery-no-lrs = The server was started without --lrs.
delivery-at-end = This failure is from an earlier launch. It goes out when the present launch ends, so that it does not take the place of a pass.
delivery-one-verdict = An LMS takes one result for each launch. This pass goes out when the learner launches the course again.
delivery-next-launch = No launch is open for credit. It goes out when the learner launches the course again.
delivery-on-its-way = It is on its way.
delivery-scored = The LMS has it as a score that does not count, since it takes one result for each launch and none once the learner has passed.
delivery-superseded = The LMS keeps one result for each learner, so this one gave way to another that is at least as good.
delivery-scorm-held = SCORM reports through the learner’s browser. This goes out while the course is open there, or else at the next launch.
delivery-scorm-refused = The LMS did not save a result ({ $answer }). It is tried again while the course is open, and at the next launch.
delivery-lti-unavailable = { $endpoint } cannot take grades at present ({ $answer }). Storm keeps trying.
delivery-lti-denied = Storm is not allowed to send grades to { $endpoint } ({ $answer }). Check the file of --lti, and that the LMS can read Storm’s keys: the grades are kept, and go out once it is right.
delivery-lti-refused = { $endpoint } rejected a grade ({ $answer }). It is tried again from time to time, and at the learner’s next launch.
delivery-lti-no-column = The LMS named no column for this grade. Let the activity accept grades from the tool, and it goes out at the learner’s next launch.
delivery-credit = Attempts pass or fail only in these modes: { $modes }. To add one, start the server with --credit.
delivery-cannot-pass = The LMS waits for a pass from these learners, whose mode does not count: { $names }. Import a package for assessment, or use --credit.

## Launches and packages that are refused

launch-no-token = the LMS did not give a token: { $cause }
launch-no-data = the LMS did not give its launch data: { $cause }
launch-origin = this class takes no launch from { $origin }: its server needs `--lms { $origin }`
launch-actor = `actor` is not an xAPI agent
course-no-procedure = a course needs a scenario that has a procedure

## The page that a learner gets in place of the LMS

exit-pass-held-title = Launch the course once more
exit-pass-held = You have passed, but your learning system takes one result for each launch. Launch the course again and your pass is sent at once. You need not do the job again.
exit-lapsed-title = This launch has expired
exit-lapsed = Your learning system takes nothing more from this launch. Whatever it lacks is kept, and is sent when you launch the course again. You need not do the job again.
exit-pending-title = Your learning system has not answered yet
exit-pending = Your results are kept, and are sent as soon as it answers, or when you launch the course again.
exit-retry = Try again
exit-return = Return to the course

## The trainer's page

class-missing-results = Results that have not arrived
class-verb-completed = Completed
class-verb-passed = Passed
class-verb-failed = Failed
class-delivery-waiting = Waiting
class-delivery-held = Held
class-delivery-rejected = Rejected
class-delivery-scored = Score only
class-delivery-superseded = Superseded
