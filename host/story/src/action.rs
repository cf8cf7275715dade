//! The actions that a story's steps can perform. Packs define them.

use storm_world::catalog::{InterfaceId, Name, PackId};
use storm_world::{Audience, Content, Expression, ObjectId, Problem, Template, Value, World};

/// Something that a story can ask for, with the tree that performs it.
pub struct Action {
    pub name: Name,
    pub doc: String,
    pub parameters: Vec<(String, ParameterKind)>,
    /// The positions of two parameters: the one who acts, and the one that a camera frames with them.
    pub agent: usize,
    pub target: Option<usize>,
    pub preconditions: Vec<Expression>,
    pub marks: Vec<Mark>,
    pub tree: usize,
    pub effects: Vec<Expression>,
    pub caption: Template,
}

/// The values that a parameter accepts.
#[derive(Clone, Debug)]
pub enum ParameterKind {
    Text,
    Type(Name),
    Interface(InterfaceId),
}

/// A spot where a body stands. It is chosen as the action starts, and passed to the action's tree.
pub struct Mark {
    pub name: String,
    pub among: Expression,
    /// A filter, which sees the candidate as `it`.
    pub only: Option<Expression>,
}

#[derive(Default)]
pub struct Actions(pub Vec<Action>);

impl Actions {
    /// Finds an action by name. It also accepts `TIE-UP` for `tie_up`, as planners write it.
    pub fn find(&self, content: &Content, from: PackId, name: &str) -> Result<usize, Problem> {
        let all = || self.0.iter().map(|action| &action.name).enumerate();
        let resolve = |name: &str| content.catalog.resolve("action", from, name, all());
        resolve(name).or_else(|problem| resolve(&name.to_lowercase().replace('-', "_")).map_err(|_| problem))
    }
}

impl ParameterKind {
    pub fn name<'a>(&'a self, content: &'a Content) -> &'a str {
        match self {
            Self::Text => "text",
            Self::Type(name) => &name.short,
            Self::Interface(id) => &content.catalog.interface(*id).name.short,
        }
    }

    pub fn admits(&self, content: &Content, object: ObjectId) -> bool {
        content.spec(object).is_some_and(|spec| match self {
            Self::Text => false,
            Self::Type(name) => spec.archetype.is_a(&name.full),
            Self::Interface(id) => content.implements_anywhere(spec, *id),
        })
    }
}

/// Tests a condition. One that cannot be evaluated, such as a field of no object, is false.
pub(crate) fn holds(world: &World, condition: &Expression, arguments: &[Value]) -> bool {
    world.evaluate_with(condition, arguments.iter().cloned().map(Some)).is_ok_and(|value| value.is_true())
}

impl Action {
    pub(crate) fn format_caption(&self, world: &World, arguments: &[Value]) -> String {
        let caption = world.fill(&self.caption, arguments.to_vec()).to_english(Audience::Trainee);
        // Labels such as "the sheriff" are written for the middle of a sentence.
        caption.chars().take(1).flat_map(char::to_uppercase).chain(caption.chars().skip(1)).collect()
    }

    /// Formats a condition with the arguments in place of the parameters.
    pub(crate) fn format_condition(
        &self,
        world: &World,
        condition: &Expression,
        arguments: &[Value],
    ) -> String {
        let is_part = |next: char| next.is_alphanumeric() || next == '_';
        let mut text = String::new();
        let mut rest = condition.text();
        while let Some(first) = rest.chars().next() {
            let length = rest.find(|next: char| !is_part(next)).unwrap_or(rest.len()).max(first.len_utf8());
            let given = self.parameters.iter().zip(arguments).find(|((name, _), _)| *name == rest[..length]);
            match given.filter(|_| !text.ends_with('.')) {
                Some((_, value)) => text += &world.format_value(value),
                None => text += &rest[..length],
            }
            rest = &rest[length..];
        }
        text
    }
}

impl Mark {
    pub(crate) fn candidates(&self, world: &World, arguments: &[Value]) -> Vec<ObjectId> {
        let among = world.evaluate_with(&self.among, arguments.iter().cloned().map(Some)).ok();
        let suits = |candidate: &ObjectId| {
            let arguments = || [arguments, &[Value::object(*candidate)]].concat();
            self.only.as_ref().is_none_or(|only| holds(world, only, &arguments()))
        };
        among.iter().flat_map(Value::objects).filter(suits).collect()
    }
}
