## An instructional film. The manual shares its warnings.

film-step = Step { $number } of { $count }
film-warning = Warning: { $text }
film-caution = Caution: { $text }
film-mistake = Mistake: { $action }
film-avoid = This must not happen. { $breach }
film-answer = In this case: { $answer }
film-yes = Yes
film-no = No

## How a narrator says a unit that follows a number.

spoken-Nm = newton metres
spoken-ft-lb = foot pounds
spoken-mm = millimetres
spoken-psi = P S I
spoken-kg = kilograms
spoken-L = litres
spoken-V = volts
spoken-kohm = kilohms

## The manual.

manual-kind = Work instruction
manual-contents = Contents
manual-one-step = Step { $first }
manual-steps = Steps { $first } to { $last }
manual-examples = The pictures show one example. Your own readings and findings may differ, so record and follow those.
manual-safety = Safety
manual-tools = Tools
manual-parts = Parts and equipment
manual-exploded = Exploded view: { $thing }
manual-number = No.
manual-part = Part
manual-quantity = Qty
manual-procedure = Procedure
manual-any-order = Do these in any order.
manual-one-of = Follow just one of these ways.
manual-way = Way { $number } of { $count }
manual-optional = This may be left out.
manual-only-if = Only if: { $condition }
manual-until = Repeat until: { $condition }
manual-times = Do this { $count } times.
manual-repeat-step = Repeat step { $first } for each of these:
manual-repeat-steps = Repeat steps { $first } to { $last } for each of these:
manual-and = and
manual-or = or
manual-not = not
manual-role = Who
manual-tool = Tool
manual-value = Value
manual-job-card = Job card
manual-equipment = Equipment or serial number
manual-work-order = Work order
manual-step = Step
manual-record = Reading or finding
manual-done = Done
manual-if-it-applies = (if it applies)
manual-done-by = Done by
manual-checked-by = Checked by
manual-date = Date
manual-signature = Signature
