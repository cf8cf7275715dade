use crate::bindings::storm::plugin::declarations as wit;
use crate::declaration::condition;

/// A way for an actor to request a relation.
pub struct Verb(pub(crate) wit::Verb);

/// A field of the relation that a request may set.
pub struct Parameter(wit::Parameter);

impl Verb {
    /// `targets` are the roles that a script line names, in order.
    pub fn new(name: &str, targets: &[&str]) -> Self {
        Self(wit::Verb {
            name: name.to_owned(),
            doc: String::new(),
            targets: targets.iter().map(|target| (*target).to_owned()).collect(),
            reach: None,
            parameters: Vec::new(),
            sets: Vec::new(),
            conditions: Vec::new(),
            changes: Vec::new(),
            checked: false,
            approaches: false,
            extras: Vec::new(),
        })
    }

    /// The actor first comes within arm's reach of this role. Its own role must be named `actor`.
    pub fn reach(self, role: &str) -> Self {
        self.within(role, "actor.reach")
    }

    /// The actor first comes within `distance`, an expression, of this role.
    pub fn within(mut self, role: &str, distance: &str) -> Self {
        self.0.reach = Some((role.to_owned(), distance.to_owned()));
        self
    }

    /// Unless `expression` holds, the request is refused with this code and text.
    pub fn when(mut self, expression: &str, code: &str, text: &str) -> Self {
        self.0.conditions.push(condition(expression, code, text));
        self
    }

    pub fn parameter(mut self, parameter: Parameter) -> Self {
        self.0.parameters.push(parameter.0);
        self
    }

    /// Sets a field to an expression, so that one relation can serve several verbs.
    pub fn sets(mut self, field: &str, value: &str) -> Self {
        self.0.sets.push((field.to_owned(), value.to_owned()));
        self
    }

    /// The relations and `interface.field`s that it may change. Planners try no other verbs for a goal.
    pub fn changes(mut self, changes: &[&str]) -> Self {
        self.0.changes.extend(changes.iter().map(|change| (*change).to_owned()));
        self
    }

    /// [`crate::Behavior::check`] runs after the conditions.
    pub fn checked(mut self) -> Self {
        self.0.checked = true;
        self
    }

    /// Unless `expression` holds, what its parameters drive only comes near their values. Planners then prefer
    /// another tool.
    pub fn exact_when(mut self, expression: &str) -> Self {
        self.0.extras.push(("exact-when".to_owned(), expression.to_owned()));
        self
    }

    /// The `interface.field` that it brings down to zero. The values on the way then meet no goal.
    pub fn zeroes(mut self, field: &str) -> Self {
        self.0.extras.push(("zeroes".to_owned(), field.to_owned()));
        self
    }

    /// Offers and menus leave it out. It is for trees and scripts.
    pub fn unlisted(mut self) -> Self {
        self.0.extras.push(("unlisted".to_owned(), "true".to_owned()));
        self
    }

    /// Nobody requests it: the engine uses it to bring actors into reach, setting its `within`.
    pub fn approaches(mut self) -> Self {
        self.0.approaches = true;
        self
    }
}

impl Parameter {
    /// One that every request must give.
    pub fn required(field: &str) -> Self {
        Self(wit::Parameter {
            name: field.to_owned(),
            default: None,
            minimum: None,
            maximum: None,
            drives: None,
        })
    }

    /// `default` is an expression over the roles.
    pub fn new(field: &str, default: &str) -> Self {
        Self(wit::Parameter { default: Some(default.to_owned()), ..Self::required(field).0 })
    }

    /// Both are expressions over the roles.
    pub fn between(self, minimum: &str, maximum: &str) -> Self {
        Self(wit::Parameter {
            minimum: Some(minimum.to_owned()),
            maximum: Some(maximum.to_owned()),
            ..self.0
        })
    }

    /// The `interface.field` that ends up at this value.
    pub fn drives(self, field: &str) -> Self {
        Self(wit::Parameter { drives: Some(field.to_owned()), ..self.0 })
    }
}
