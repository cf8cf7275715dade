# Plain words for a technician's screen.

label-ana =
    .plain = Ana
label-ben =
    .plain = Ben
label-supply =
    .plain = supply hose
label-return =
    .plain = return hose
label-unit =
    .plain = test unit
label-rig =
    .plain = test rig
