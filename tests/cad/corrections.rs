//! An author overrules the importer, and the course that is drafted again still teaches.

use std::fs;

use super::{assert_teaches, draft, named};
use crate::support::{Desk, assert_says, file};

const MODEL: &str = "content/gearbox/models/gearbox.glb";

#[test]
fn parts_are_joined_fixed_and_designated_and_keep_their_names() {
    let desk = Desk::new();
    draft(&desk, file(MODEL), &["--up=z"]).exits(0);
    desk.replace("course/types/gearbox.toml", "label = \"cover\"", "label = \"lid\"");
    let corrections = [
        "--join=cover+gasket",
        "--fixed=housing",
        "--fixed=dowel pin#2",
        "--fastener=cap_screw#3=screw, m5, hex, 7.5 Nm",
        "--fastener=M10 washer=none",
    ];
    let run = draft(&desk, file(MODEL), &corrections).exits(0);
    assert_eq!(named(&run, "role", "fixed"), ["housing", "dowel_pin_2"]);
    assert_eq!((run.events("part").len(), named(&run, "thread", "M5").len()), (24, 6));
    assert!(named(&run, "role", "component").contains(&"m10_washer".to_owned()));
    let changes = run.events("change");
    let removed = changes.iter().filter(|change| change["change"] == "removed").map(|change| &change["name"]);
    assert_eq!(Vec::from_iter(removed), ["gearbox.gasket"]);
    assert_says(
        fs::read_to_string(desk.path("course/main.toml")).unwrap(),
        &["7.5 Nm", "8 mm spanner", "Fit the lid."],
    );
    assert_teaches(&desk);
}

#[test]
fn a_correction_that_cannot_be_right_is_refused_with_its_cause() {
    let desk = Desk::new();
    for (option, cause) in [
        ("--fastener=dowel pin=nut", "no round bore"),
        ("--fastener=cap screw=screw,2,5 Nm", "comma"),
        ("--fastener=cap screw=scerw", "did you mean `screw`"),
        ("--fastener=gasket=washer,M8", "only a screw or a nut"),
        ("--join=cover+cap screw#7", "unknown node"),
    ] {
        assert_says(draft(&desk, file(MODEL), &["--up=z", option]).exits(2).stdout, &[cause]);
    }
}
