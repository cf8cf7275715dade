## The debrief

report-title = Debrief
report-unfinished = This recording has no end: the run was cut short, or is still going on.
report-trainee = Trainee
report-role = Role
report-mode = Mode
report-date = Started
report-duration = Duration
report-left-at = The first step that is not done: { $step }
report-steps = Steps
report-step = Step
report-took = Took
report-mistakes = Mistakes
report-hints = Hints
report-none = None.
report-blocked = prevented
report-undone = undone by going back
report-doing = Action: { $action }
report-during = Step: { $step }
report-followed = What followed:
report-plots = Measurements
report-score = Score
report-count = Times
report-each = Each
report-total = Total
report-log = Everything that happened
state-done = Done
state-open = Not finished
state-waiting = Not reached
state-skipped = Left out
report-line-failed = This command failed: { $command }
report-team = The whole team
report-left-team = Left the team at { $time }. What followed does not count for them.
report-counts-as = counts as { $count } hints
report-undone-count = { $count } undone
report-damaged = { $count ->
        [1] Line { $lines } of this recording is damaged, and was left out.
       *[other] { $count } lines of this recording are damaged, and were left out: { $lines }.
    } Steps, mistakes and hints may be missing from this page.
report-last-readable = A damaged line may have changed the result. The last score that can be read is { $share }, at { $time }.
outcome-interrupted = Procedure interrupted by a partner’s mistake: neither passed nor failed
outcome-demonstrated = Demonstration: not graded
outcome-unknown = The result is not known

## The results on the trainer's page. It fills in the values itself, so these cannot choose a plural.

class-interrupted = Interrupted
class-demonstrated = Demonstrated
class-unknown = Result unknown
class-shared = whole team
class-results-erred = People who erred
class-results-outcome = Outcome
class-results-debrief-of = Debrief of { $name }
class-results-unknown = Left out of these totals because the recording is missing or damaged: { $name }.
