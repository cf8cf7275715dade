//! The script language. `docs/scripts.md` has its grammar.

mod cursor;
mod parse;

use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use cursor::quote;
pub use cursor::spell_name;
pub use parse::duration;
use storm_pack::{Diagnostic, Origin, SourceFile};
use storm_world::{Content, Expression, ObjectId, Problem};

pub const KEYWORDS: [&str; 12] =
    ["wait", "expect", "show", "offers", "why", "refuse", "try", "begin", "save", "load", "rewind", "hint"];

/// Lines whose names, types and units have been checked against a scenario.
pub struct Script {
    pub lines: Vec<Line>,
}

pub struct Line {
    /// Without its comment.
    pub origin: Origin,
    pub number: usize,
    pub(crate) statement: Statement,
}

pub(crate) enum Statement {
    /// A comment that starts with `##`, which the timeline shows.
    Heading(String),
    Do(Vec<Order>, Manner),
    Stop(Vec<ObjectId>),
    Wait(u64),
    WaitUntil(Expression, u64),
    Expect(Expression),
    ShowObject(ObjectId),
    Show(Expression),
    Offers(ObjectId),
    Why(Order),
    Save(PathBuf),
    Load(PathBuf),
    Rewind(u64),
    Hint,
}

/// A request whose parameters have yet to be evaluated.
pub(crate) struct Order {
    pub(crate) actor: ObjectId,
    pub(crate) verb: String,
    pub(crate) targets: Vec<ObjectId>,
    pub(crate) settings: Vec<(String, Expression)>,
}

#[derive(PartialEq)]
pub(crate) enum Manner {
    /// It must succeed.
    Plain,
    /// It must be refused, with this code if there is one.
    Refuse(Option<String>),
    /// It may be refused.
    Try,
    /// It must be accepted, and the script does not wait for it.
    Begin,
    /// It may be refused, and the script does not wait for it.
    TryBegin,
}

impl Line {
    /// Whether it puts another moment in place of the present.
    pub(crate) fn is_jump(&self) -> bool {
        matches!(self.statement, Statement::Load(_) | Statement::Rewind(_))
    }
}

impl Script {
    /// Gives every fault, not just the first.
    pub fn compile(file: &Arc<SourceFile>, content: &Content) -> Result<Self, Vec<Diagnostic>> {
        let (mut lines, mut diagnostics): (Vec<Line>, Vec<Diagnostic>) = (Vec::new(), Vec::new());
        let mut start: usize = 0;
        for (number, whole) in (file.first_line..).zip(file.text.split('\n')) {
            let heading: Option<&str> = whole.trim_start().strip_prefix("##");
            let text: &str = cursor::without_comment(whole).trim();
            let indent: usize = whole.len() - whole.trim_start().len();
            let origin: Origin =
                Origin { file: file.clone(), span: start + indent..start + indent + text.len() };
            start += whole.len() + 1;
            let statement: Result<Statement, Problem> = match heading {
                Some(heading) => Ok(Statement::Heading(heading.trim_matches([' ', '#']).to_owned())),
                None if text.is_empty() => continue,
                None => parse::statement(text, content),
            };
            match statement {
                Ok(statement) => lines.push(Line { origin, number, statement }),
                Err(problem) => diagnostics.push(origin.report_in(text, problem)),
            }
        }
        if diagnostics.is_empty() { Ok(Self { lines }) } else { Err(diagnostics) }
    }
}
