# Plain words for a technician's screen. Elsewhere, things keep the names that scripts use.

label-a =
    .plain = end A
label-b =
    .plain = end B
label-p1 =
    .plain = port 1
label-p2 =
    .plain = port 2
label-p3 =
    .plain = port 3
label-p4 =
    .plain = port 4

needed-caliper = a caliper
needed-graspable = the thing to use
needed-hammer = a hammer
needed-padlock = a padlock
needed-tool = a tool
needed-wrench = a wrench
needed-bit = a socket or a bit
