//! Linked relations, with their roles, conditions, verbs and guards.
use super::{InterfaceId, KindId};
use crate::declarations::{Access, Placement};
use crate::expr::{Effect, Expression, Template};
use crate::means::Aspect;

/// How the instances of a kind come to exist.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Formation {
    /// Not a relation at all.
    #[default]
    Capacity,
    /// A request, a plugin or a starting fact starts it.
    Started,
    /// An object forms it over its own parts.
    Composite,
    Humanoid,
    /// The host keeps one instance over each group of objects that this other relation connects.
    Spans(KindId),
}

/// A relation's definition. The slots of its expressions are `self`, then its roles, then its fields.
#[derive(Debug, Default)]
pub struct Relation {
    pub(crate) formation: Formation,
    pub roles: Vec<Role>,
    pub phrase: Template,
    pub(crate) symmetric: bool,
    pub(crate) attachment: Option<Attachment>,
    pub lends: bool,
    pub(crate) is_handling: bool,
    /// At least one of its verbs declares a reach.
    pub(crate) has_reach: bool,
    pub requires: Vec<Condition>,
    pub lasts_while: Vec<Condition>,
    pub(crate) recipe: Option<Recipe>,
}

#[derive(Debug)]
pub struct Role {
    pub name: String,
    pub needs: InterfaceId,
    pub(crate) source: Source,
    pub access: Access,
    pub optional: bool,
    pub is_list: bool,
    /// The refusal when nothing can fill the role.
    pub lacking: Option<Template>,
    /// The refusal when another relation has claimed the object.
    pub occupied: Option<Template>,
}

/// Where the object for a role comes from. The numbers are positions of earlier roles.
#[derive(Debug)]
pub(crate) enum Source {
    Named,
    Actor,
    Resource(usize),
    Held(usize),
    RelationOf(usize),
    Expression(Expression),
    PartsOf(Option<usize>),
    Members,
    Links,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Attachment {
    pub(crate) carried: usize,
    pub(crate) carrier: usize,
    pub(crate) placement: Placement,
    pub(crate) rigid: bool,
}

#[derive(Debug)]
pub struct Condition {
    pub(crate) expression: Expression,
    pub otherwise: Template,
    /// How many roles must be bound before the condition can be tested. One more than the number of roles
    /// means that the fields must be set too.
    pub(crate) roles_needed: usize,
}

/// The duration and effects that a relation declared in TOML has in place of code.
#[derive(Debug)]
pub(crate) struct Recipe {
    pub(crate) duration: Expression,
    pub(crate) effects: Vec<Effect>,
}

/// A named way for an actor to request a relation.
#[derive(Debug)]
pub struct Verb {
    pub name: String,
    pub doc: String,
    pub kind: KindId,
    /// Positions of roles.
    pub targets: Vec<usize>,
    pub(crate) reach: Option<(usize, Expression)>,
    pub parameters: Vec<Parameter>,
    /// Like parameters, but no request can give them a value.
    pub(crate) sets: Vec<Parameter>,
    pub conditions: Vec<Condition>,
    pub(crate) guards: Vec<Guard>,
    pub changes: Vec<String>,
    /// `changes`, with the names resolved.
    pub aspects: Vec<Aspect>,
    /// The plugin's `check` must accept a request before it starts.
    pub(crate) checked: bool,
    /// The engine starts this verb to bring an actor into reach. No request can name it.
    pub(crate) approaches: bool,
    /// Offers and menus leave it out.
    pub is_unlisted: bool,
    /// Unless this holds, the fields that its parameters drive only come near their values.
    pub(crate) exact_when: Option<Expression>,
    /// The field that it brings down to zero.
    pub(crate) zeroes: Option<Aspect>,
}

#[derive(Debug)]
pub struct Parameter {
    /// The relation's field that it sets.
    pub column: usize,
    pub default: Option<Expression>,
    pub minimum: Option<Expression>,
    pub maximum: Option<Expression>,
    pub drives: Option<String>,
    pub driven: Option<Aspect>,
}

/// A capacity's condition on a verb. In it, `self` is the object that has the capacity.
#[derive(Debug)]
pub(crate) struct Guard {
    pub(crate) capacity: KindId,
    pub(crate) role: Option<usize>,
    /// It applies to the participants that its object carries.
    pub(crate) is_for_contents: bool,
    pub(crate) condition: Condition,
}

impl Relation {
    /// Whether the relation means that one object lies on top of another.
    pub fn is_resting(&self) -> bool {
        self.attachment.is_some_and(|attachment| attachment.placement == Placement::Top)
    }

    pub(crate) fn actor_role(&self) -> Option<usize> {
        self.roles.iter().position(|role| matches!(role.source, Source::Actor))
    }

    pub(crate) fn is_composite(&self) -> bool {
        matches!(self.formation, Formation::Composite | Formation::Humanoid)
    }
}

impl Role {
    /// How the role is filled, in words.
    pub fn describe_source(&self, relation: &Relation) -> String {
        let name = |role: &usize| &relation.roles[*role].name;
        match &self.source {
            Source::Named => "named".to_owned(),
            Source::Actor => "whoever asks".to_owned(),
            Source::Resource(role) => format!("a resource of {}", name(role)),
            Source::Held(role) => format!("held by {}", name(role)),
            Source::RelationOf(role) => format!("a relation of {}", name(role)),
            Source::Expression(expression) => expression.text().to_owned(),
            Source::PartsOf(role) => {
                format!("the parts of {}", role.as_ref().map_or("itself", |role| name(role)))
            }
            Source::Members => "the objects of one connected group".to_owned(),
            Source::Links => "the relations that connect them".to_owned(),
        }
    }
}

impl Condition {
    pub fn text(&self) -> &str {
        self.expression.text()
    }
}
