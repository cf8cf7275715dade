//! The engine's messages as data: a stable code and typed values. They become text only when they are shown.

use std::borrow::Borrow;
use std::sync::Arc;

use glam::DVec3;

use crate::catalog::PackId;
use crate::state::{RelationPhase, RelationState};
use crate::{Audience, ObjectId, Unit, Value, World, format_number};

/// A refusal, a notice, or the description of a relation. It copies its values, so it stays valid when the
/// world changes.
#[derive(Clone, Debug, PartialEq)]
pub struct Phrase {
    pub code: Arc<str>,
    /// The English text, with `{name}` for each argument.
    pub pattern: Arc<str>,
    pub arguments: Vec<Argument>,
    pub namespace: PhraseNamespace,
}

/// The pack and kind that declared a phrase. Each pack has its own codes, and each of its kinds may give a
/// code its own text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PhraseNamespace {
    pub pack: PackId,
    pub kind: Option<Arc<str>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub name: Arc<str>,
    pub datum: Datum,
    /// The value was computed from a hidden field.
    pub hidden: bool,
}

/// A value as a phrase shows it: with its unit, and with objects resolved to their names.
#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Nothing,
    Flag(bool),
    /// In SI units, with the unit to show it in.
    Quantity(f64, Unit),
    Vector(DVec3, Unit),
    Text(String),
    Object {
        name: String,
        label: String,
    },
    Relation(Box<Phrase>),
    List(Vec<Datum>),
}

/// The engine's own reasons. `docs/scripts.md` lists them.
const ENGINE_WORDINGS: &[(&str, &str)] = &[
    ("not_an_actor", "{actor} cannot act"),
    ("unknown_verb", "nothing provides the verb {verb}"),
    ("wrong_targets", "write it as: {usage}"),
    ("not_applicable", "{object} is the wrong kind of thing: it has no `{interface}` capacity"),
    ("same_object", "{object} cannot take two roles in this"),
    ("gone", "{object} is gone"),
    ("not_held", "{holder} is not holding {object}"),
    ("nothing_held", "{holder} holds no {interface}"),
    ("no_resource", "{owner} has no {interface}"),
    ("too_few", "this takes one more {interface} than {owner} has"),
    ("unfilled", "nothing can serve as its {role}"),
    ("busy", "{object} is busy: {blockers}"),
    ("in_use", "{object} is in use: {blockers}"),
    ("built_in", "{object} is built into {owner}"),
    ("carries", "{object} carries {carrier}, so it cannot be carried by it"),
    ("crowded", "{object} is in too many relations"),
    ("unknown_parameter", "{verb} takes no {parameter}"),
    ("missing_parameter", "give {parameter} a value"),
    ("bad_parameter", "{problem}"),
    ("too_low", "{parameter} must be at least {limit}, not {value}"),
    ("too_high", "{parameter} must be at most {limit}, not {value}"),
    ("out_of_reach", "{object} is out of {actor}'s reach"),
    ("cannot_evaluate", "`{expression}` cannot be worked out: {problem}"),
    ("suspended", "the {capacity} of {object} is suspended after a fault in the plugin {plugin}"),
    ("plugin_fault", "the plugin {plugin} failed: {cause}"),
    ("ended", "it is no longer so that {relation}"),
    ("on_the_way", "{relation} (on the way there)"),
    ("bad_value", "{object}'s {problem}"),
    ("displaced", "{relation}"),
    ("stopped", "{actor} stops"),
    ("edited", "the files were edited"),
    ("called_off", "{problem}"),
    ("in_event", "{object} is in {event}"),
    ("no_cast", "{parameter} has nobody"),
    ("hidden_field", "it depends on a hidden field"),
    ("no_means", "nothing that anyone here can do makes `{goal}` true"),
    ("no_effect", "{attempt}, but that does not bring it about"),
    ("no_targets", "{verb} cannot be done to what this step names"),
    ("would_break", "it would break a rule: {rule}"),
    ("answered", "{actor} answers: {answer}"),
    ("endless", "it does not come to an end"),
    ("wrong_order", "this work on {object} is not what comes next: the step is “{step}”"),
    ("wrong_place", "{part} does not go in {place}: the step is “{step}”"),
    ("wrong_role", "that is {actor}'s part"),
    ("wrong_tool", "{tool} is the wrong tool for this step"),
    ("wrong_value", "{parameter} {value} does not meet this step, which takes {wanted}"),
    ("other_value", "another value"),
    ("wrong_answer", "{answer} is not the right answer"),
    ("no_question", "there is no question to answer now"),
    ("no_choice", "{answer} is not one of {choices}"),
    ("late", "this step has taken more than {limit}"),
    ("out_of_time", "the job has taken more than {limit}"),
    ("no_more_tries", "there are no more tries at this question"),
];

impl Phrase {
    pub fn engine<const COUNT: usize>(code: &str, arguments: [(&str, Datum); COUNT]) -> Self {
        let pattern = ENGINE_WORDINGS.iter().find(|entry| entry.0 == code).map(|entry| entry.1);
        debug_assert!(pattern.is_some(), "`{code}` has no wording");
        let argument =
            |(name, datum): (&str, Datum)| Argument { name: Arc::from(name), datum, hidden: false };
        Self {
            code: Arc::from(code),
            pattern: Arc::from(pattern.unwrap_or(code)),
            arguments: arguments.map(argument).into(),
            namespace: PhraseNamespace::default(),
        }
    }

    pub fn of_texts<const COUNT: usize>(code: &str, arguments: [(&str, &str); COUNT]) -> Self {
        Self::engine(code, arguments.map(|(name, text)| (name, Datum::text(text))))
    }

    /// The engine's own codes, each with its English text.
    pub fn engine_wordings() -> &'static [(&'static str, &'static str)] {
        ENGINE_WORDINGS
    }

    pub fn to_english(&self, audience: Audience) -> String {
        self.fill_pattern(|argument| match argument.hidden && audience == Audience::Trainee {
            true => "(hidden)".to_owned(),
            false => argument.datum.to_english(audience),
        })
    }

    /// Fills in the English pattern, with `format_argument` giving the text of each argument.
    pub fn fill_pattern(&self, format_argument: impl Fn(&Argument) -> String) -> String {
        let mut text = String::new();
        let mut rest: &str = &self.pattern;
        while let Some((before, after)) = rest.split_once('{') {
            let (name, after) = after.split_once('}').unwrap_or((after, ""));
            let argument = self.arguments.iter().find(|argument| *argument.name == *name);
            text += before;
            text += &argument.map_or_else(|| name.to_owned(), &format_argument);
            rest = after;
        }
        text + rest
    }
}

impl Datum {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub fn to_english(&self, audience: Audience) -> String {
        match self {
            Self::Nothing => "none".to_owned(),
            Self::Flag(flag) => flag.to_string(),
            Self::Quantity(si, unit) => unit.display(*si),
            Self::Vector(vector, unit) => {
                // Below a thousandth, a position shows only rounding noise.
                let numbers =
                    vector.to_array().map(|si| format_number((unit.value_in_unit(si) * 1e3).round() / 1e3));
                format!("[{}] {}", numbers.join(", "), unit.symbol()).trim_end().to_owned()
            }
            Self::Text(text) | Self::Object { label: text, .. } => text.clone(),
            Self::Relation(phrase) => phrase.to_english(audience),
            Self::List(items) => {
                let texts: Vec<String> = items.iter().map(|item| item.to_english(audience)).collect();
                match texts.as_slice() {
                    // Listing every member of a large network would bury the rest of the message.
                    many if many.len() > 12 && matches!(items[0], Self::Object { .. }) => {
                        format!("{} and {} more", many[..8].join(", "), many.len() - 8)
                    }
                    [] => "none".to_owned(),
                    _ => english_list(&texts),
                }
            }
        }
    }
}

/// "a", "a and b" or "a, b and c".
pub fn english_list<Text: Borrow<str>>(texts: &[Text]) -> String {
    match texts {
        [others @ .., last] if !others.is_empty() => format!("{} and {}", others.join(", "), last.borrow()),
        _ => texts.concat(),
    }
}

impl World {
    pub fn datum(&self, value: &Value, unit: &Unit) -> Datum {
        self.datum_at(value, unit, 0)
    }

    pub fn mention(&self, object: ObjectId) -> Datum {
        self.datum(&Value::object(object), &Unit::NONE)
    }

    /// One of the engine's phrases, whose arguments are all objects.
    pub fn phrase<const COUNT: usize>(&self, code: &str, objects: [(&str, ObjectId); COUNT]) -> Phrase {
        Phrase::engine(code, objects.map(|(name, object)| (name, self.mention(object))))
    }

    pub(crate) fn datum_at(&self, value: &Value, unit: &Unit, depth: u32) -> Datum {
        const NESTED_RELATIONS_AT_MOST: u32 = 2;
        match value {
            Value::Flag(flag) => Datum::Flag(*flag),
            Value::Number(number) => Datum::Quantity(*number, unit.clone()),
            Value::Vector(vector) => Datum::Vector(**vector, unit.clone()),
            Value::Text(text) => Datum::text(text),
            Value::List(items) => {
                Datum::List(items.iter().map(|item| self.datum_at(item, unit, depth)).collect())
            }
            Value::Object(None) => Datum::Nothing,
            Value::Object(Some(id)) => match (self.content.spec(*id), self.state.relation_state(*id)) {
                (Some(spec), _) => Datum::Object { name: spec.name.clone(), label: spec.label.clone() },
                (None, Some(&RelationState { kind, phase, .. })) if depth < NESTED_RELATIONS_AT_MOST => {
                    let template = &self.catalog().relation(kind).phrase;
                    let mut phrase = template.fill(&mut self.evaluator(*id, kind), depth + 1);
                    if phase == RelationPhase::Approaching {
                        phrase = Phrase::engine("on_the_way", [("relation", Datum::Relation(phrase.into()))]);
                    }
                    Datum::Relation(phrase.into())
                }
                (None, _) => Datum::Text(self.name(*id)),
            },
        }
    }

    /// What a relation is doing, or what is true while it lasts.
    pub fn describe(&self, relation: ObjectId) -> Option<Phrase> {
        let kind = self.state.relation_state(relation)?.kind;
        Some(self.catalog().relation(kind).phrase.fill(&mut self.evaluator(relation, kind), 1))
    }
}
