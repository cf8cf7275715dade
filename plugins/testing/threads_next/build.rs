//! Edits the standard threads plugin as an author might: one field is renamed, and one is new.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

const SOURCES: &str = "../../standard/threads/src";
/// Each file, with what is replaced in it.
const EDITS: [(&str, &str, &str); 9] = [
    (
        "joint",
        "#[storm(min = \"0\")]\n    turns",
        "#[storm(min = \"0\", formerly(\"turns\"))]\n    revolutions",
    ),
    ("joint", "self.turns", "self.revolutions"),
    (
        "joint",
        "pub(crate) hole: Id,\n    pub(crate) turns",
        "pub(crate) hole: Id,\n    pub(crate) revolutions",
    ),
    ("joint", "turns: seat_turns(", "revolutions: seat_turns("),
    ("handling", "turns: 0.0, torque", "revolutions: 0.0, torque"),
    (
        "lib",
        "thread: Thread,\n}",
        "thread: Thread,\n    #[storm(default = \"'zinc'\")]\n    finish: String,\n}",
    ),
    (
        "lib",
        "kind.wording(\"unknown_size\"",
        "kind.wording(\"seats\", \"{self} ({finish}) seats\").wording(\"unknown_size\"",
    ),
    (
        "lib",
        "(self.thread.mate, self",
        "if self.thread.torque == 0.0 && command.torque > 0.0 { cx.notice(\"seats\"); }\n(self.thread.mate, self",
    ),
    ("lib", "//!", "//"),
];

fn edited(module: &str) -> Result<String, Box<dyn Error>> {
    let mut text: String = fs::read_to_string(format!("{SOURCES}/{module}.rs"))?;
    for (_, old, new) in EDITS.iter().filter(|(file, ..)| *file == module) {
        text = text
            .contains(old)
            .then(|| text.replace(old, new))
            .ok_or(format!("`{old}` is no longer in {module}.rs"))?;
    }
    Ok(text)
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={SOURCES}");
    let mut whole: String = edited("lib")?;
    for module in
        ["adjusting", "designation", "fastener", "handling", "joint", "size", "tables", "tools", "turning"]
    {
        whole = whole.replace(&format!("mod {module};"), &format!("mod {module} {{ {} }}", edited(module)?));
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("threads.rs"), whole)?)
}
