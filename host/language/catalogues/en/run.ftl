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
breach = It also breaks this rule: { $reason }
out-of-sight = `{ $expression }` cannot be seen by eye: inspect it, measure it or read a gauge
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
charge-part = part
charge-tool = tool
charge-value = value
charge-time = time
charge-minor = safety, minor
charge-serious = safety, serious
charge-critical = safety, critical
charge-hint = hint
charge-rewind = going back

## Plain words. On a technician's screen, `plain-ID` takes the place of the message or the engine's reason `ID`.

plain-part-of = { $owner } { $part }
plain-hidden = an unknown value
plain-mistake = Mistake ({ $kind }): { $reason }
plain-not_applicable = that cannot be done with { $object }
plain-same_object = { $object } cannot be used on itself
plain-not_held = pick up { $object } first
plain-nothing_held = first pick up { $interface }
plain-no_resource = { $owner } cannot do that
plain-too_few = that takes more than { $owner } can do alone
plain-unfilled = something that this needs is missing
plain-crowded = nothing more can be joined to { $object }
plain-missing_parameter = you set the { $parameter }
plain-bad_parameter = that value cannot be used
plain-cannot_evaluate = that cannot be done now
plain-suspended = the simulation of { $object } has stopped, so tell your trainer
plain-plugin_fault = a part of the simulation has stopped, so tell your trainer
plain-in_event = { $object } is busy
plain-hidden_field = that cannot be done now
plain-no_means = nothing here can bring that about
plain-no_targets = that cannot be done here
needed-other = something to do it with
chosen-spot = the chosen spot

## The window

ui-play-as = Play as
ui-camera = Camera
ui-orbit = Orbit
ui-follow = Follow
ui-first-person = First person
ui-film = Film
ui-views = Views
ui-show = Show
ui-work = Work
ui-overview = Overview
ui-inside = Inside
ui-whole = Whole
ui-exploded = { $thing }, exploded
ui-in-section = { $thing }, in section
ui-section-depth = Depth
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
ui-help-work =
    W
    Let the camera follow the work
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
