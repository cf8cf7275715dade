# The host's own words. The engine's refusals are in `host/world/src/phrase.rs`, and content has its own.

## Values

decimal-mark = .
percent = { $number }%
hidden = (hidden)
none = none
true = true
false = false
list = { $first } and { $last }
list-more = { $first } and { $count } more
part-of = { $owner }.{ $part }

## The timeline

cannot = { $actor } cannot { $request }: { $reason }
no-longer = no longer: { $what }
broken-off = broken off: { $what } ({ $reason })
went-back = went back { $time }
went-back-to-limit = went back { $time }, which is as far as the past is kept
not-your-actor = you play { $actor }, and cannot command anyone else
only-watch = this is a demonstration, so there is nothing to command
only-replay = This is a recording, so it cannot be changed.
no-help = there is no help in an assessment, and no going back

## The tutor

mode-demonstrate = Demonstration
mode-guide = Guided
mode-practise = Practice
mode-assess = Assessment
alternative = one way of several
optional = optional
undone = undone: { $step }
mistake = MISTAKE ({ $kind }): { $reason }
move = { $verb }: { $objects }
turn-of = { $actor }'s part: { $step }
on-your-own = Do the job without help.
hint-finished = There is nothing left to do.
hint-busy = Let this finish first.
hint-object = Turn to { $object }.
hint-again = This has been undone, so put it right first: { $step }
hint-other = { $actor } has to act next, for this step: { $step }
stuck = There is no way from here to do this step: { $step }
undecided = No way has been found yet to do this step: { $step }
damaged = Damaged: { $objects }.
obstacle = In the way: { $reason }.
outcome-passed = Procedure complete: passed
outcome-below = Procedure complete: below the pass mark
outcome-failed = Procedure failed
outcome-incomplete = Procedure incomplete
score = Score { $share }
score-rule = The score is the share of the steps that are done, less these costs. A failed attempt scores nothing.
score-pass = The pass mark is { $share }.
score-steps = Steps done
charge-order = order
charge-tool = tool
charge-value = value
charge-time = time
charge-minor = safety, minor
charge-serious = safety, serious
charge-critical = safety, critical
charge-hint = hint
charge-rewind = going back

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

## The window

ui-play-as = Play as
ui-camera = Camera
ui-orbit = Orbit
ui-follow = Follow
ui-first-person = First person
ui-film = Film
ui-views = Views
ui-show = Show
ui-names = Names
ui-relations = Relations
ui-procedure = Procedure
ui-edit = Edit
ui-watch = Watch the job
ui-watch-anyway = Yes: start again, and lose what I have done
ui-help = Help
ui-play = Play
ui-pause = Pause
ui-key-space = Space
ui-tick-back = One tick back
ui-tick-on = One tick on
ui-past = This is the past. Play to see it again, or act to carry on differently from here.
ui-first-advice = Click a thing to see what { $actor } can do with it, or the floor to walk there.
ui-you-play = You play { $actor }. Click on a thing, or on the floor.
ui-log-empty = What happens is logged here.
ui-go-back = Go back to this moment
ui-prompt = A script line, such as: offers { $actor }
ui-things = Things
ui-parts = Parts
ui-stop = Stop
ui-back = Back
ui-suspended = suspended after a fault
ui-plot = Plot this over time
ui-plotted = { $thing }, over seconds
ui-free = free
ui-busy = busy
ui-busy-with = busy with { $thing }
ui-holding = holding
ui-holding-with = holding { $thing }
ui-one-of = one of { $count }
ui-not-now = Not now
ui-stops-first = { $actor } stops first
ui-zoom-to = Zoom to
ui-hint = Hint
ui-thinking = Working it out…
ui-back-to-step = Back to the start of this step
ui-scoring = How it is scored
ui-your-answer = Your answer, then Enter
ui-help-thing = Click a thing
    What can be done with it
ui-help-floor = Click the floor
    Walk there
ui-help-number = Click a blue number
    Plot it over time
ui-help-drag = Drag
    Look around
ui-help-right-drag = Right-drag
    Move sideways
ui-help-wheel = Wheel
    Zoom
ui-help-zoom = F
    Zoom to the selected thing
ui-help-home = Home
    The opening view
ui-help-camera = C
    Next camera
ui-help-actor = N
    Next actor
ui-help-hint = H
    A hint
ui-help-trees = T
    The trees of whoever was clicked
ui-help-pause = Space
    Pause
ui-help-tick = Left, Right
    One tick back or on
ui-help-line = Enter
    Type a script line
ui-help-close = Esc
    Close the menu, then deselect

## A class, for its trainees

for-authors = `{ $keyword }` is for authors, and a class does not take it
shared-time = you share this world, so only the trainer can wind it back
attempt-spent = This attempt has reached its limit of time or size. Ask the trainer for another.
trainee-help = A line is ACTOR VERB TARGETS. There are also: offers ACTOR, why ACTOR VERB TARGETS, show THING, hint, rewind step.
trainer-injected = The trainer brought about a fault: { $fault }
trainer-rewound = The trainer has wound this attempt back.
trainer-paused = The trainer has paused this attempt.
trainer-resumed = The trainer has ended the pause.
trainer-says = Trainer: { $text }
partner-away = Your partner ({ $role }) is not connected.
guest = Guest { $number }
ui-reconnecting = The connection is lost. Trying again…
join-refused = This link cannot be used
join-your-name = Your name
join-how = To start, run this in a terminal
join-own-link = This link is yours alone. It leads back to where you left off.
join-class-link = Storm then gives you a link of your own, which leads back to your attempt.
join-results = Your results
join-session = They go to your learning system as you work. Come back here when you are done.
join-session-over = This session is over. Launch the course again for another.
join-exit = Finish and return to the course

## The trainer's page. It fills in the values itself, so these cannot choose a plural.

class-title = Classroom
class-needs-script = This page needs JavaScript.
class-unreachable = The server does not answer. What you see may be out of date.
class-refused = That could not be done
class-tab-trainees = Trainees
class-tab-results = Results
class-tab-learning = Learning system
class-to-join = Anybody can join with
class-copy = Copy
class-copied = Copied
class-cancel = Cancel
class-close = Close
class-filter-all = All
class-filter-present = Connected
class-filter-stuck = Stuck
class-filter-finished = Finished
class-no-trainees = Nobody has joined yet. Hand out the command above, or add trainees by name.
class-nobody = Nobody, at the moment.
class-no-attempt = No attempt yet
class-plan = The scene from above
class-with = with { $name }
class-working = Working
class-away = Disconnected
class-not-joined = Not started
class-paused = Paused
class-trouble = Stopped
class-stuck = Stuck
class-stuck-dead-end = No way on from here. A rewind may help.
class-stuck-struggling = Several mistakes or hints on this step.
class-stuck-idle = No step done for two minutes.
class-passed = Passed
class-not-passed = Below the pass mark
class-failed = Failed
class-incomplete = Incomplete
class-step = Step
class-steps = Steps
class-step-waiting = Still to come
class-step-open = Under way
class-step-done = Done
class-step-skipped = Left out
class-mistakes = Mistakes
class-mistakes-count = mistakes: { $count }
class-hints = Hints
class-hints-count = hints: { $count }
class-undone = undone
class-score = Score
class-time = Time
class-attempts = Attempts
class-debrief = Debrief
class-recording = Recording
class-own-link = Own link
class-everybody = the whole class
class-pause = Pause
class-resume = Resume
class-pause-all = Pause all
class-resume-all = Resume all
class-message = Message
class-message-all = Message all
class-message-to = A message for { $name }
class-send = Send
class-assign = Assign
class-assign-all = Assign to all
class-assign-to = A scenario for { $name }
class-assign-note = A new attempt starts at once. Earlier ones stay in the results.
class-scenario = Scenario
class-mode = Mode
class-role = Role
class-partner = Partner
class-virtual = A virtual teammate
class-inject = Inject a fault
class-inject-for = A fault for { $name }
class-inject-note = The trainee is not told, and sees only its effects.
class-fault = Fault
class-rewind = Rewind
class-rewind-for = Rewind { $name }
class-rewind-note = The debrief keeps the mistakes that are undone.
class-how-far = How far
class-to-step = To the start of the step
class-by-seconds = By { $count } seconds
class-add = Add a trainee
class-name = Name
class-renew = Replace the link
class-renew-own-note = The present link stops working, and whoever uses it is disconnected. The attempt goes on by the new one.
class-renew-class-note = The class’s present link stops working. Those who have joined keep their own.
class-csv-links = Links (CSV)
class-csv-attempts = By attempt (CSV)
class-csv-steps = By step (CSV)
class-no-results = Results appear here once somebody has started a procedure.
class-finished = Finished
class-mean-score = Mean score
class-median = Median time
class-statements = xAPI statements
class-delivered = Delivered
class-waiting = Waiting
class-rejected = Rejected
class-lrs-is = They go to { $name }, or to the LMS that launched the attempt.
class-lrs-none = Only attempts that an LMS launches are reported. To report all, start the server with --lrs.
class-course = cmi5 course
class-course-note = Import this package into your LMS. Each launch hands the learner a link to this class.
class-course-download = Download the package
class-all-scenarios = All that have a procedure
class-lms-is = Launches are taken from { $name }.
class-lms-none = To take launches, start the server with --lms and the address of your LMS.
