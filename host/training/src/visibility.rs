//! What a person who stands in the scene could see of it. The rest has to be inspected, measured or known.

use std::collections::BTreeSet;

use storm_procedure::{Formula, Procedure, Progress, Task};
use storm_world::catalog::InterfaceId;
use storm_world::means::{Aspect, Read};
use storm_world::{Closure, Datum, Dimension, Expression, ObjectId, Phrase, Request, Scalar, World};

/// Decides which fields a trainee can see. It is derived from declarations, so a pack hides its answers by
/// default.
pub struct Visibility {
    /// What the author has listed as `visible`.
    listed: BTreeSet<Read>,
    /// What a look or a joint shows as it changes, such as a gauge's needle.
    displayed: BTreeSet<Read>,
    /// The fields in which inspecting and measuring record their results.
    findings: BTreeSet<Aspect>,
    /// The fields that would give the lesson away: faults, default values, and conditions that no verb
    /// changes.
    secrets: BTreeSet<Aspect>,
}

/// Counts, lengths and angles can be judged by eye. A pressure or a torque takes an instrument.
fn is_visual(dimension: Dimension) -> bool {
    [Dimension::NONE, Dimension::LENGTH, Dimension::ANGLE].contains(&dimension)
}

/// Every formula that decides whether a step is done or a rule is kept.
fn criteria(procedure: &Procedure) -> impl Iterator<Item = &Formula> {
    let of_steps = procedure.steps.iter().flat_map(|step| {
        let of_task = match &step.task {
            Task::Ask(question) => Some(&question.answer),
            Task::Repeat(until) => Some(until),
            _ => None,
        };
        step.goal.iter().chain(&step.when).chain(of_task)
    });
    let of_variables = procedure.variables.iter().map(|variable| &variable.definition);
    of_steps.chain(of_variables).chain(procedure.rules.iter().map(|rule| &rule.condition))
}

impl Visibility {
    /// `looks` are the expressions that drive how things are drawn.
    pub fn new<'a>(
        progress: &Progress,
        world: &'a World,
        looks: impl Iterator<Item = &'a Expression>,
    ) -> Self {
        let procedure = progress.procedure();
        let reads = |formula: &Formula| progress.with_closure(formula, world, |closure| closure.reads(world));
        let (mut worked, mut findings, mut secrets) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        for verb in world.catalog().verbs() {
            worked.extend(verb.aspects.iter().copied());
            findings.extend(verb.aspects.iter().copied().filter(|_| world.is_observation(verb)));
            let defaults = verb.parameters.iter().filter_map(|parameter| parameter.default.as_ref());
            secrets.extend(defaults.flat_map(|default| world.aspects_read(default, verb)));
        }
        secrets.extend(criteria(procedure).flat_map(reads).map(|read| read.aspect));
        secrets.retain(|aspect| !worked.contains(aspect));
        secrets.extend(world.fault_fields());
        // A fixed flaw that shows only in the picture is for the trainee to notice there.
        let can_change = |read: &Read| worked.contains(&read.aspect) || is_simulated(read, world);
        let joints = world.content().objects.iter().filter_map(|spec| Some(&spec.joint.as_ref()?.amount));
        let drawn =
            looks.chain(joints).flat_map(|expression| Closure { expression, slots: &[] }.reads(world));
        let listed = procedure.visible.iter().flat_map(reads).collect();
        Self { listed, displayed: drawn.filter(can_change).collect(), findings, secrets }
    }

    pub fn shows(&self, read: &Read, world: &World) -> bool {
        let field = match read.aspect {
            Aspect::Field(InterfaceId::OBJECT, _) | Aspect::Relation(_) | Aspect::Time => return true,
            Aspect::Field(interface, position) => &world.catalog().interface(interface).fields[position],
            Aspect::Private(_) => return self.listed.contains(read),
        };
        let is_plain = match field.value_type.scalar {
            Scalar::Number | Scalar::Integer | Scalar::Vector => is_visual(field.value_type.unit.dimension),
            _ => true,
        };
        self.listed.contains(read)
            || self.displayed.contains(read)
            || self.findings.contains(&read.aspect)
            || (is_plain && !field.detail && !self.secrets.contains(&read.aspect))
    }

    /// Hides the torques, pressures and the like in a refusal. A limit that the trainee's own value broke is
    /// still shown.
    pub fn conceal(refusal: &mut Phrase) {
        let is_range = matches!(&*refusal.code, "too_low" | "too_high");
        for argument in &mut refusal.arguments {
            match &mut argument.datum {
                Datum::Quantity(_, unit) if !(is_range && &*argument.name == "limit") => {
                    argument.hidden |= !is_visual(unit.dimension);
                }
                Datum::Relation(inner) => Self::conceal(inner),
                _ => {}
            }
        }
    }
}

/// Whether a plugin computes the field. Otherwise it keeps the value that a file gave it.
fn is_simulated(read: &Read, world: &World) -> bool {
    let provider = |object: ObjectId, interface| world.content().spec(object)?.archetype.provider(interface);
    match (read.object, read.aspect) {
        (Some(object), Aspect::Field(interface, _)) => {
            provider(object, interface).is_some_and(|kind| world.catalog().kind(kind).plugin().is_some())
        }
        _ => false,
    }
}

/// The parameters of a request whose values some step judges. In an assessment, none of them has a default.
pub fn judged_parameters(request: &Request, progress: &Progress, world: &World) -> Vec<String> {
    let Some(forecast) = world.forecast(request).filter(|forecast| !forecast.adjustments.is_empty()) else {
        return Vec::new();
    };
    let reads: BTreeSet<_> =
        progress.procedure().leaves().flat_map(|step| progress.reads(step, world)).collect();
    let is_judged = |field: &Read| reads.contains(field) || reads.contains(&Read { object: None, ..*field });
    let judged = forecast.adjustments.into_iter().filter(|adjustment| is_judged(&adjustment.field));
    judged.map(|adjustment| adjustment.parameter).collect()
}
