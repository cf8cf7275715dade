//! Decides whether a request can be carried out now, and if not, why.

use super::binding::{Binder, Binding, Given};
use crate::catalog::{Field, InterfaceId, Kind, Verb, VerbId};
use crate::state::Instance;
use crate::{Datum, ObjectId, Phrase, PluginFailure, Plugins, Value, ValueType, World};

/// An actor's request to perform a verb. Script lines, clicks, tree leaves and story steps all become
/// requests.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub actor: ObjectId,
    pub verb: String,
    pub targets: Vec<ObjectId>,
    pub settings: Vec<Setting>,
}

/// A value for one of a verb's parameters.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub name: String,
    pub value: Value,
    pub value_type: ValueType,
}

impl Setting {
    pub(crate) fn of(field: &Field, value: Value) -> Self {
        Self { name: field.name.clone(), value, value_type: field.value_type.clone() }
    }
}

/// Why a request or a relation cannot start.
#[derive(Clone, Debug, PartialEq)]
pub struct Refusal {
    pub reason: Phrase,
    /// The relations whose claims were in the way.
    pub(super) blockers: Vec<ObjectId>,
    /// How many tests passed before the refusal. Of several refusals, the one that got furthest is reported.
    pub(super) progress: u32,
}

impl Refusal {
    pub(super) fn new(reason: Phrase) -> Self {
        Self { reason, blockers: Vec::new(), progress: 0 }
    }

    /// The failure of a plugin's `check`, if that is why the request is refused.
    pub fn plugin_failure(&self, request: &Request, world: &World) -> Option<PluginFailure> {
        let arguments = (&*self.reason.code == "plugin_fault").then_some(&self.reason.arguments)?;
        let [plugin, cause] = [0, 1].map(|place| match &arguments.get(place)?.datum {
            Datum::Text(text) => Some(text.clone()),
            _ => None,
        });
        Some(PluginFailure {
            plugin: plugin?,
            kind: request.verb.clone(),
            object: world.name(request.actor),
            cause: cause?,
        })
    }

    /// Ranks the refusal above all others, for a request that passed all of the binder's tests.
    pub(super) fn with_max_progress(self) -> Self {
        Self { progress: u32::MAX, ..self }
    }
}

/// An accepted binding, with the sub-relation that must first bring its actor into reach, if any.
pub(super) struct Admission {
    pub(super) binding: Binding,
    pub(super) approach: Option<Binding>,
}

impl World {
    /// Why the request would be refused if it were made now. Asking changes nothing.
    pub fn why_not(&self, request: &Request, plugins: &mut dyn Plugins) -> Option<Refusal> {
        self.assess(request, &[], plugins).err()
    }

    pub(super) fn assess(
        &self,
        request: &Request,
        protected: &[ObjectId],
        plugins: &mut dyn Plugins,
    ) -> Result<Admission, Refusal> {
        let mut objects = request.targets.iter().chain([&request.actor]);
        if let Some(gone) = objects.find(|object| !self.exists(**object)) {
            return Err(Refusal::new(self.phrase("gone", [("object", *gone)])));
        }
        if !self.is_humanoid(request.actor) {
            return Err(Refusal::new(self.phrase("not_an_actor", [("actor", request.actor)])));
        }
        let mut best: Option<Refusal> = None;
        for (id, _) in self.overloads(&request.verb, &request.targets) {
            let results = match self.bind_request(id, request, protected) {
                Ok(bindings) => self.check_and_approach(bindings, protected, plugins),
                Err(refusal) => vec![Err(refusal)],
            };
            for result in results {
                match result {
                    Ok(plan) => return Ok(plan),
                    Err(refusal) if best.as_ref().is_some_and(|best| best.progress >= refusal.progress) => {}
                    Err(refusal) => best = Some(refusal),
                }
            }
        }
        let misuse = || match self.catalog().verbs().find(|verb| verb.name == request.verb) {
            Some(verb) => Phrase::of_texts("wrong_targets", [("usage", &self.catalog().usage(verb))]),
            None => Phrase::of_texts("unknown_verb", [("verb", &request.verb)]),
        };
        Err(best.unwrap_or_else(|| Refusal::new(misuse())))
    }

    pub(super) fn binder(&self, id: VerbId, actor: ObjectId) -> Binder<'_> {
        let verb = self.catalog().verb(id);
        let mut binder = Binder::new(self, verb.kind);
        binder.verb = Some(verb);
        binder.finds_all = true;
        if let Some(role) = self.catalog().relation(verb.kind).actor_role() {
            binder.given[role] = Given::Fixed(Value::object(actor));
        }
        binder
    }

    fn bind_request(
        &self,
        id: VerbId,
        request: &Request,
        protected: &[ObjectId],
    ) -> Result<Vec<Binding>, Refusal> {
        let verb = self.catalog().verb(id);
        let kind = self.catalog().kind(verb.kind);
        let mut binder = self.binder(id, request.actor);
        binder.protected = protected;
        // An overload that does not apply to the targets gets low progress, so that its refusal is not the
        // one reported.
        for (matched, (role, target)) in (0..).zip(verb.targets.iter().zip(&request.targets)) {
            let needs = kind.relation.roles[*role].needs;
            if self.implementers(*target, needs).is_empty() {
                return Err(Refusal { progress: matched, ..Refusal::new(self.inapplicable(*target, needs)) });
            }
            binder.given[*role] = Given::Named(*target);
        }
        let applies =
            |refusal: Refusal| Refusal { progress: refusal.progress + verb.targets.len() as u32, ..refusal };
        for setting in &request.settings {
            if binder.name_tool(setting) {
                continue;
            }
            let column =
                parameter_column(kind, verb, setting).map_err(|reason| applies(Refusal::new(reason)))?;
            binder.settings[column] = Some(setting.value.clone());
        }
        binder.bind().map(|bindings| with_verb(bindings, id)).map_err(applies)
    }

    pub(super) fn out_of_reach(&self, actor: ObjectId, target: ObjectId) -> Phrase {
        self.phrase("out_of_reach", [("object", target), ("actor", actor)])
    }

    pub(super) fn inapplicable(&self, object: ObjectId, interface: InterfaceId) -> Phrase {
        let interface = Datum::text(&self.catalog().interface(interface).name);
        Phrase::engine("not_applicable", [("object", self.mention(object)), ("interface", interface)])
    }

    pub(super) fn suspended_phrase(&self, instance: Instance) -> Phrase {
        let kind = self.catalog().kind(instance.kind);
        let object = ("object", self.mention(instance.object));
        let capacity = ("capacity", Datum::text(&kind.name));
        Phrase::engine("suspended", [object, capacity, ("plugin", Datum::text(&kind.provider))])
    }
}

pub(super) fn plugin_failure_phrase(plugin: &str, cause: &str) -> Phrase {
    Phrase::of_texts("plugin_fault", [("plugin", plugin), ("cause", cause)])
}

pub(super) fn with_verb(mut bindings: Vec<Binding>, verb: VerbId) -> Vec<Binding> {
    bindings.iter_mut().for_each(|binding| binding.relation_state.verb = Some(verb));
    bindings
}

fn parameter_column(kind: &Kind, verb: &Verb, setting: &Setting) -> Result<usize, Phrase> {
    let mut columns = verb.parameters.iter().map(|parameter| parameter.column);
    let unknown =
        || Phrase::of_texts("unknown_parameter", [("verb", &verb.name), ("parameter", &setting.name)]);
    let column = columns.find(|column| kind.fields[*column].name == setting.name).ok_or_else(unknown)?;
    let expected = &kind.fields[column].value_type;
    if expected.agrees_with(&setting.value_type) {
        return Ok(column);
    }
    Err(Phrase::of_texts("bad_parameter", [("problem", &format!("`{}` must be {expected}", setting.name))]))
}
