//! Commands, and how a script writes them. A command refers to objects by name, so it outlives reloads.

use std::fmt::{self, Display, Formatter};

use storm_behavior::SmartEventRequest;
use storm_training::Action;
use storm_world::{
    ImposedEffect, ObjectId, Request, Scalar, Setting, TICKS_PER_SECOND, Value, World, format_number,
    seconds_in,
};

use super::{Expectation, KEYWORDS};

/// Each argument's name, and the expression that gives its value.
pub type Arguments = Vec<(String, String)>;

/// Something that an actor, an author or a story does to a run. It is displayed as its script line.
#[derive(Clone)]
pub enum Command {
    Request(Vec<NamedRequest>, Expectation),
    Stop(Vec<String>),
    Answer {
        actor: String,
        text: String,
    },
    /// Starts a smart event, which may be dropped, and does not wait for it.
    Start {
        tree: String,
        arguments: Arguments,
        priority: Option<i64>,
    },
    Set {
        agent: String,
        entries: Arguments,
    },
    Make(String),
    Inject(String),
    Load(String),
    WaitTicks(u64),
    WaitSeconds(f64),
    Hint(String),
    RewindStep,
}

#[derive(Clone)]
pub struct NamedRequest {
    actor: String,
    verb: String,
    targets: Vec<String>,
    arguments: Arguments,
}

impl NamedRequest {
    /// Takes the request's names. Its settings are left out, in favour of `arguments`.
    pub fn of(request: &Request, arguments: Arguments, world: &World) -> Self {
        let targets = request.targets.iter().map(|target| world.name(*target)).collect();
        Self { actor: world.name(request.actor), verb: request.verb.clone(), targets, arguments }
    }

    fn verb_and_targets(&self) -> String {
        self.targets.iter().fold(self.verb.clone(), |text, target| text + " " + &script_name(target))
    }
}

/// A request as a script writes it, in two parts: the actor, and the verb with its targets.
pub fn format_request(request: &Request, world: &World) -> (String, String) {
    let named = NamedRequest::of(request, Vec::new(), world);
    (script_name(&named.actor), named.verb_and_targets())
}

impl Command {
    pub fn stop(actors: &[ObjectId], world: &World) -> Self {
        Self::Stop(actors.iter().map(|actor| world.name(*actor)).collect())
    }

    pub fn make(effect: &ImposedEffect) -> Self {
        Self::Make(effect.text().to_owned())
    }

    /// The `expectation` applies only to a request.
    pub fn of_action(action: &Action, expectation: Expectation, world: &World) -> Self {
        match action {
            Action::Request(request) => {
                let arguments = request
                    .settings
                    .iter()
                    .map(|setting| (setting.name.clone(), format_value(setting, world)));
                Self::Request(vec![NamedRequest::of(request, arguments.collect(), world)], expectation)
            }
            Action::Stop(actor) => Self::stop(&[*actor], world),
            Action::Answer(actor, text) => Self::Answer { actor: world.name(*actor), text: text.clone() },
            Action::Wait(ticks) if (2 * ticks).is_multiple_of(u64::from(TICKS_PER_SECOND)) => {
                Self::WaitSeconds(seconds_in(*ticks))
            }
            Action::Wait(ticks) => Self::WaitTicks(*ticks),
        }
    }

    /// A smart event that a story starts. Its arguments are objects and texts.
    pub fn of_story_event(request: &SmartEventRequest, tree: &str, world: &World) -> Self {
        let argument = |(name, value): &(String, Value)| {
            let object = value.as_object().map(|object| format!("`{}`", world.name(object)));
            (name.clone(), object.unwrap_or_else(|| quote(value.as_text())))
        };
        let arguments = request.arguments.iter().map(argument).collect();
        Self::Start { tree: tree.to_owned(), arguments, priority: Some(request.priority.unwrap_or(0)) }
    }
}

impl Display for NamedRequest {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{} {}{}",
            script_name(&self.actor),
            self.verb_and_targets(),
            format_arguments(&self.arguments)
        )
    }
}

impl Display for Command {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.write_str(&match self {
            Self::Request(requests, expectation) => {
                let requests = requests.iter().map(NamedRequest::to_string).collect::<Vec<_>>().join(" & ");
                match expectation {
                    Expectation::Plain => requests,
                    Expectation::Refuse(None) => format!("refuse {requests}"),
                    Expectation::Refuse(Some(code)) => format!("refuse {requests} because {code}"),
                    Expectation::Try => format!("try {requests}"),
                    Expectation::Begin => format!("begin {requests}"),
                    Expectation::TryBegin => format!("try begin {requests}"),
                }
            }
            Self::Stop(actors) => {
                actors.iter().map(|actor| script_name(actor) + " stop").collect::<Vec<_>>().join(" & ")
            }
            Self::Answer { actor, text } => {
                let is_plain =
                    text.trim() == text && !text.contains(['#', '"', '\'', '`', '“', '‘', '&', '\n', '\r']);
                format!("{} answer {}", script_name(actor), if is_plain { text.clone() } else { quote(text) })
            }
            Self::Start { tree, arguments, priority } => {
                let priority = priority.map(|priority| format!(" priority={priority}")).unwrap_or_default();
                format!("try begin start {}{}{priority}", script_name(tree), format_arguments(arguments))
            }
            Self::Set { agent, entries } => {
                format!("set {}{}", script_name(agent), format_arguments(entries))
            }
            Self::Make(effect) => format!("make {effect}"),
            Self::Inject(fault) => format!("inject {}", script_name(fault)),
            Self::Load(file) => format!("load {}", quote(file)),
            Self::WaitTicks(ticks) => format!("wait {ticks} tick"),
            Self::WaitSeconds(seconds) => format!("wait {} s", format_number(*seconds)),
            Self::Hint(actor) => format!("hint {}", script_name(actor)),
            Self::RewindStep => "rewind step".to_owned(),
        })
    }
}

/// Writes ` name=value` for each argument.
pub fn format_arguments(arguments: &[(String, String)]) -> String {
    arguments.iter().map(|(name, value)| format!(" {name}={value}")).collect()
}

fn format_value(Setting { value, value_type, .. }: &Setting, world: &World) -> String {
    match (value, value_type.scalar) {
        (Value::Text(text), _) => quote(text),
        (Value::Object(Some(object)), _) => storm_training::showing::quote_path(&world.name(*object)),
        (Value::Vector(vector), Scalar::Vector) => {
            format!("[{}]", vector.to_array().map(|si| value_type.unit.display(si)).join(", "))
        }
        (Value::Number(si), _) => value_type.unit.display(*si),
        (other, _) => world.format_value(other),
    }
}

/// Writes an object's name for use in a script, with backquotes if they are needed.
pub fn script_name(name: &str) -> String {
    let is_plain = name.chars().all(|next| next.is_alphanumeric() || matches!(next, '_' | '.' | '-'));
    if is_plain && !KEYWORDS.contains(&name) && name != "because" {
        name.to_owned()
    } else {
        format!("`{name}`")
    }
}

/// Quotes a text for a script. A quotation cannot end in a backslash, so a space is added after a final
/// backslash.
pub fn quote(text: &str) -> String {
    let padding = if text.ends_with('\\') { " " } else { "" };
    format!("\"{}{padding}\"", text.replace('"', "\\\"").replace(['\n', '\r'], " "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requests_share_a_line_and_odd_names_are_quoted() {
        let request = |actor: &str| NamedRequest {
            actor: actor.to_owned(),
            verb: "fill".to_owned(),
            targets: vec!["oil can".to_owned()],
            arguments: vec![("amount".to_owned(), "2 l".to_owned())],
        };
        assert_eq!(
            Command::Request(vec![request("ann"), request("wait")], Expectation::TryBegin).to_string(),
            "try begin ann fill `oil can` amount=2 l & `wait` fill `oil can` amount=2 l"
        );
    }

    #[test]
    fn an_answer_is_quoted_only_if_it_could_be_misread() {
        let answer =
            |text: &str| Command::Answer { actor: "ann".to_owned(), text: text.to_owned() }.to_string();
        assert_eq!(answer("2 bar"), "ann answer 2 bar");
        assert_eq!(answer("#2"), "ann answer \"#2\"");
        assert_eq!([answer("2 "), answer("2\nbar")], ["ann answer \"2 \"", "ann answer \"2 bar\""]);
    }
}
