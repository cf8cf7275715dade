//! A verb whose targets are given by the names of their roles, as trees give them.

use itertools::Itertools;

use super::{Catalog, Field, Parameter, Verb};
use crate::{ObjectId, Problem, Request, Setting, Value, ValueType};

/// One overload of a verb, with the arguments that a tree node gives it.
#[derive(Clone, Debug)]
pub struct VerbForm {
    pub verb: String,
    /// In the order in which they were named.
    pub arguments: Vec<Field>,
    /// The positions in `arguments` of the verb's targets, in the verb's order.
    targets: Vec<usize>,
}

impl VerbForm {
    /// `values` has one value for each argument.
    pub fn request(&self, actor: Option<ObjectId>, values: &[Value]) -> Result<Request, String> {
        let target = |position: &usize| {
            let name = &self.arguments[*position].name;
            values[*position].as_object().ok_or_else(|| format!("`{name}` is none"))
        };
        let others = (0..self.arguments.len()).filter(|position| !self.targets.contains(position));
        let setting = |position: usize| Setting::of(&self.arguments[position], values[position].clone());
        Ok(Request {
            actor: actor.ok_or("there is no actor")?,
            verb: self.verb.clone(),
            targets: self.targets.iter().map(target).try_collect()?,
            settings: others.map(setting).collect(),
        })
    }
}

impl Catalog {
    /// A verb's targets and then its parameters, each with whether it is required.
    pub fn verb_arguments(&self, verb: &Verb) -> Vec<(Field, bool)> {
        let kind = self.kind(verb.kind);
        let target = |role: &usize| (Field::plain(&kind.relation.roles[*role].name, ValueType::OBJECT), true);
        // The limits are dropped, so that a value out of range causes an ordinary refusal.
        let unbounded = |parameter: &Parameter| {
            let is_required = parameter.default.is_none();
            let field = kind.fields[parameter.column].clone();
            (Field { minimum: None, maximum: None, choices: Vec::new(), ..field }, is_required)
        };
        verb.targets.iter().map(target).chain(verb.parameters.iter().map(unbounded)).collect()
    }

    /// The first overload of the verb `name` that takes exactly the `given` arguments.
    pub fn verb_form(&self, name: &str, given: &[&str]) -> Result<VerbForm, Problem> {
        let named = self.verbs().filter(|verb| verb.name == name);
        let overloads = named.map(|verb| (verb, self.verb_arguments(verb))).collect_vec();
        if overloads.is_empty() {
            return Err(Problem::unknown("verb", name, self.verbs().map(|verb| &verb.name)));
        }
        let known = || overloads.iter().flat_map(|(_, fields)| fields).map(|(field, _)| &field.name);
        if let Some(stray) = given.iter().find(|argument| known().all(|name| name != *argument)) {
            return Err(Problem::unknown("port", stray, known()).within(format_args!("`{name}`")));
        }
        let form = |(verb, fields): &(&Verb, Vec<(Field, bool)>)| {
            let position =
                |(field, _): &(Field, bool)| given.iter().position(|argument| *argument == field.name);
            let argument =
                |wanted: &&str| Some(fields.iter().find(|(field, _)| field.name == *wanted)?.0.clone());
            fields.iter().all(|field| !field.1 || position(field).is_some()).then_some(VerbForm {
                verb: name.to_owned(),
                arguments: given.iter().map(argument).collect::<Option<_>>()?,
                targets: fields[..verb.targets.len()].iter().filter_map(position).collect(),
            })
        };
        let needs = |(_, fields): &(&Verb, Vec<(Field, bool)>)| {
            fields.iter().filter(|field| field.1).map(|field| format!("`{}`", field.0.name)).join(" and ")
        };
        let problem =
            || Problem::new(format!("`{name}` needs {}", overloads.iter().map(needs).join(", or else ")));
        overloads.iter().find_map(form).ok_or_else(problem)
    }
}
