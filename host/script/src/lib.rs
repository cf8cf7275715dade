//! The script language. `docs/scripts.md` has its grammar.
//!
//! Internal to Storm. Text is parsed into a [`Statement`], and a [`Command`] is printed as text.

mod command;
mod cursor;
mod parse;
mod stories;
mod trees;

use std::sync::{Arc, Weak};

pub use command::{Arguments, Command, NamedRequest, format_arguments, format_request, quote, script_name};
use glam::DVec3;
pub use parse::duration;
use storm_files::Location;
use storm_pack::{BoundStory, Diagnostic, Origin, Scenario, SourceFile, StoryFiles};
use storm_world::{Content, Expression, ImposedEffect, ObjectId, Problem};

pub const KEYWORDS: [&str; 21] = [
    "wait",
    "expect",
    "show",
    "offers",
    "why",
    "refuse",
    "try",
    "begin",
    "save",
    "load",
    "rewind",
    "hint",
    "start",
    "set",
    "trees",
    "make",
    "story",
    "checklist",
    "demo",
    "draft",
    "inject",
];

/// Lines whose names, types and units have been checked against a scenario.
pub struct Script {
    pub lines: Vec<Line>,
}

pub struct Line {
    /// Where the line is in its file. The span leaves out any comment.
    pub origin: Origin,
    pub number: usize,
    pub statement: Statement,
    /// The content that the statement's ids refer to.
    content: Weak<Content>,
    /// How many of the line's ticks had passed when a reload interrupted it.
    pub elapsed: u64,
}

pub enum Statement {
    /// A comment that starts with `##`, which the timeline shows.
    Heading(String),
    Do(Vec<RequestLine>, Expectation),
    Stop(Vec<ObjectId>),
    Start(StartLine, Expectation),
    Set(ObjectId, Vec<(String, Expression)>),
    ShowTrees(ObjectId),
    Wait(u64),
    WaitUntil(Expression, u64),
    Expect(Expression),
    ShowObject(ObjectId),
    Show(Expression),
    Offers(ObjectId),
    Why(RequestLine),
    Save(Location),
    Load(Location),
    /// Rewinds by a number of ticks, or else to the start of the step.
    Rewind(Option<u64>),
    /// With no actor, the hint is for the player. The flag asks for the exact action.
    Hint(Option<ObjectId>, bool),
    Checklist,
    Reply(ObjectId, String),
    Demo,
    Draft(String),
    Inject(String),
    Make(ImposedEffect),
    /// A `story` line whose files have not been read. It becomes `Story` once their base folder is known.
    UnreadStory(StoryFiles),
    Story(StoryFiles, Arc<BoundStory>),
}

/// A request whose parameters have yet to be evaluated.
pub struct RequestLine {
    pub actor: ObjectId,
    pub verb: String,
    pub targets: Vec<ObjectId>,
    pub settings: Vec<(String, Argument)>,
}

/// The value of a request's parameter.
pub enum Argument {
    Written(Expression),
    /// A spot that was clicked, in metres.
    Position(DVec3),
}

/// The arguments as a script writes them.
pub fn written(expressions: &[(String, Expression)]) -> Arguments {
    expressions.iter().map(|(name, value)| (name.clone(), value.text().to_owned())).collect()
}

impl RequestLine {
    pub fn arguments(&self) -> Arguments {
        let text = |argument: &Argument| match argument {
            Argument::Written(expression) => expression.text().to_owned(),
            Argument::Position(DVec3 { x, y, z }) => format!("[{x} m, {y} m, {z} m]"),
        };
        self.settings.iter().map(|(name, argument)| (name.clone(), text(argument))).collect()
    }
}

/// A smart event whose arguments have yet to be evaluated.
pub struct StartLine {
    pub tree: usize,
    pub priority: Option<i64>,
    pub arguments: Vec<(String, Expression)>,
}

/// What a line expects of its request or smart event, and whether it waits for the result.
#[derive(Clone, PartialEq)]
pub enum Expectation {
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
    fn new(origin: Origin, number: usize, statement: Statement, scenario: &Scenario) -> Self {
        Self { origin, number, statement, content: Arc::downgrade(&scenario.content), elapsed: 0 }
    }

    /// A line that nobody has written. `text` is how reports show it, and is parsed only after a reload.
    pub fn of(statement: Statement, text: &impl ToString, scenario: &Scenario) -> Self {
        let text = text.to_string();
        let origin = Origin { span: 0..text.len(), file: SourceFile::new("the command", &text, 1) };
        Self::new(origin, 1, statement, scenario)
    }

    /// Whether the line replaces the current state, by loading or rewinding.
    pub fn is_jump(&self) -> bool {
        matches!(self.statement, Statement::Load(_) | Statement::Rewind(_))
    }

    /// Whether the line continues the run, as opposed to querying or rewinding it.
    pub fn advances_run(&self) -> bool {
        matches!(
            self.statement,
            Statement::Do(..)
                | Statement::Stop(_)
                | Statement::Start(..)
                | Statement::Set(..)
                | Statement::Make(_)
                | Statement::Reply(..)
                | Statement::Demo
                | Statement::Inject(_)
                | Statement::Story(..)
                | Statement::Wait(_)
                | Statement::WaitUntil(..)
                | Statement::Load(_)
        )
    }

    /// Parses the line again if the content has been reloaded since it was checked. None if the statement is
    /// still valid.
    pub fn reparse(&self, scenario: &Scenario) -> Result<Option<Statement>, String> {
        if std::ptr::eq(self.content.as_ptr(), Arc::as_ptr(&scenario.content))
            || matches!(self.statement, Statement::Heading(_) | Statement::Story(..))
        {
            return Ok(None);
        }
        statement(&self.origin, scenario).map(Some).map_err(|problem| Diagnostic::from(problem).brief())
    }
}

/// Parses a line. In a pack's own script, paths are relative to the script's folder and must stay inside the
/// pack.
fn statement(origin: &Origin, scenario: &Scenario) -> Result<Statement, Problem> {
    let mut statement = parse::statement(origin.text(), scenario)?;
    if let (Statement::Save(file) | Statement::Load(file), Some((folder, pack))) =
        (&mut statement, &origin.file.home)
    {
        *file = folder.join(&file.to_string());
        pack.require_contains(file)?;
    }
    Ok(statement)
}

/// Whether the line is empty or only a comment. A heading is a statement.
pub fn is_blank(line: &str) -> bool {
    heading(line).is_none() && cursor::without_comment(line).trim().is_empty()
}

fn heading(line: &str) -> Option<&str> {
    line.trim_start().strip_prefix("##")
}

/// The line's keyword, if it is only for authors. The rest is not parsed, since its errors could reveal file
/// names and secrets.
pub fn authors_keyword(line: &str) -> Option<&'static str> {
    const FOR_AUTHORS: [&str; 10] =
        ["save", "load", "story", "make", "inject", "start", "set", "trees", "demo", "draft"];
    let mut cursor = cursor::Cursor::new(cursor::without_comment(line).trim());
    while ["refuse", "try", "begin"].iter().any(|expectation| cursor.keyword(expectation)) {}
    FOR_AUTHORS.into_iter().find(|keyword| cursor.keyword(keyword))
}

impl Script {
    /// A script that only performs a story.
    pub fn of_story(story_files: StoryFiles, bound: Arc<BoundStory>, scenario: &Scenario) -> Self {
        let text = stories::format_line(&story_files);
        Self { lines: vec![Line::of(Statement::Story(story_files, bound), &text, scenario)] }
    }

    /// The script's file, if the script only performs one story.
    pub fn lone_story(&self) -> Option<Arc<SourceFile>> {
        match &self.lines[..] {
            [Line { origin, statement: Statement::Story(..), .. }] => Some(origin.file.clone()),
            _ => None,
        }
    }

    /// The files that must come with the script: its stories' files, and the saves that it loads without
    /// making them first.
    pub fn needed_files(&self) -> Vec<&Location> {
        let mut made = Vec::new();
        let mut needed = Vec::new();
        for line in &self.lines {
            match &line.statement {
                Statement::Save(file) => made.push(file),
                Statement::Load(file) if !made.contains(&file) => needed.push(file),
                Statement::Story(story_files, _) => needed.extend(story_files.files()),
                _ => {}
            }
        }
        needed
    }

    /// On failure, returns the errors of all lines and not just the first.
    pub fn compile(file: &Arc<SourceFile>, scenario: &Scenario) -> Result<Self, Vec<Diagnostic>> {
        let mut lines = Vec::new();
        let mut diagnostics = Vec::new();
        let mut start: usize = 0;
        for (number, whole) in (file.first_line..).zip(file.text.split('\n')) {
            let text = cursor::without_comment(whole).trim();
            let indent = whole.len() - whole.trim_start().len();
            let origin = Origin { file: file.clone(), span: start + indent..start + indent + text.len() };
            start += whole.len() + 1;
            let statement = match heading(whole) {
                Some(heading) => Ok(Statement::Heading(heading.trim_matches([' ', '#']).to_owned())),
                None if text.is_empty() => continue,
                None => statement(&origin, scenario),
            };
            let statement = match statement {
                Ok(Statement::UnreadStory(story_files)) => stories::read(story_files, &origin, scenario),
                other => other.map_err(|problem| vec![origin.report_in(text, problem)]),
            };
            match statement {
                Ok(statement) => lines.push(Line::new(origin, number, statement, scenario)),
                Err(errors) => diagnostics.extend(errors),
            }
            if diagnostics.len() >= Diagnostic::LIMIT {
                break;
            }
        }
        if diagnostics.is_empty() { Ok(Self { lines }) } else { Err(diagnostics) }
    }
}
