//! Checks the names and labels of objects and parts.

use crate::Diagnostic;
use crate::limits::NAME;
use crate::tree::Text;

pub(crate) fn require_short(what: &str, text: &Text) -> Result<(), Diagnostic> {
    match text.value.chars().nth(NAME) {
        Some(_) => Err(text.error(format!("a {what} can have {NAME} characters at most"))),
        None => Ok(()),
    }
}

pub(crate) fn require_name(name: &Text) -> Result<(), Diagnostic> {
    let is_valid = !name.value.trim().is_empty()
        && !name.value.contains(|next: char| next == '.' || next == '`' || next.is_control());
    if is_valid {
        require_short("name", name)
    } else {
        Err(name.error("a name cannot be empty, or have `.`, a backtick or a line break in it"))
    }
}
