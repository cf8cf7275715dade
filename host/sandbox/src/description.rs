//! Turns the description of WIT 0.1 into the engine's declarations.

use storm_world::declarations::{
    Access, Attachment, Condition, Description, Field, Flow, Formation, Gesture, Guard, Interface, Kind,
    Parameter, Placement, Relation, Role, Shape, Signature, Source, Verb, View, Wording,
};
use storm_world::{Scalar, find_named};

use crate::bindings::storm::plugin::declarations as wit;

const FLOWS: [(&str, Flow); 6] = [
    ("required", Flow::Required),
    ("input", Flow::Input),
    ("output", Flow::Output),
    ("inout", Flow::InOut),
    ("children", Flow::Children),
    ("child", Flow::Child),
];
const SHAPES: [(&str, Shape); 4] = [
    ("action", Shape::Action),
    ("condition", Shape::Condition),
    ("decorator", Shape::Decorator),
    ("control", Shape::Control),
];

fn extra<'a>(extras: &'a wit::Extras, key: &str) -> Option<&'a str> {
    extras.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
}

pub(crate) fn lift(given: wit::Description) -> Description {
    Description {
        name: given.name,
        version: given.version,
        doc: given.doc,
        interfaces: each(given.protocols, interface),
        kinds: each(given.kinds, kind),
    }
}

fn each<Given, Lifted>(items: Vec<Given>, lift: fn(Given) -> Lifted) -> Vec<Lifted> {
    items.into_iter().map(lift).collect()
}

fn field(given: wit::Field) -> Field {
    Field {
        name: given.name,
        doc: given.doc,
        scalar: match given.scalar {
            wit::Scalar::Flag => Scalar::Flag,
            wit::Scalar::Number => Scalar::Number,
            wit::Scalar::Integer => Scalar::Integer,
            wit::Scalar::Text => Scalar::Text,
            wit::Scalar::Object => Scalar::Object,
            wit::Scalar::Vector => Scalar::Vector,
        },
        is_list: given.is_list,
        unit: given.unit,
        default: given.default,
        minimum: given.minimum,
        maximum: given.maximum,
        choices: given.choices,
        hidden: given.hidden,
        detail: given.detail,
        constant: extra(&given.extras, "constant") == Some("true"),
        since: given.since,
        formerly: given.formerly,
        flow: extra(&given.extras, "port").map_or(Ok(Flow::Memory), |port| find_named("port", port, &FLOWS)),
    }
}

fn signature(wit::Signature { owner, name, doc, parameters, optional }: wit::Signature) -> Signature {
    Signature { owner, name, doc, parameters: each(parameters, field), optional }
}

fn interface(wit::Protocol { name, major, doc, fields, commands, .. }: wit::Protocol) -> Interface {
    Interface { name, major, doc, fields: each(fields, field), commands: each(commands, signature) }
}

fn wording(wit::Wording { code, text }: wit::Wording) -> Wording {
    Wording { code, text }
}

fn condition(given: wit::Condition) -> Condition {
    Condition { expression: given.expression, otherwise: wording(given.otherwise) }
}

fn role(given: wit::Role) -> Role {
    Role {
        name: given.name,
        needs: given.needs,
        source: match given.source {
            wit::Source::Named => Source::Named,
            wit::Source::Actor => Source::Actor,
            wit::Source::Resource(role) => Source::Resource(role),
            wit::Source::Held(role) => Source::Held(role),
            wit::Source::RelationOf(role) => Source::RelationOf(role),
            wit::Source::Expression(text) => Source::Expression(text),
            wit::Source::PartsOf(role) => Source::PartsOf(role),
            wit::Source::Members => Source::Members,
            wit::Source::Links => Source::Links,
        },
        access: match given.access {
            wit::Access::Shared => Access::Shared,
            wit::Access::Exclusive => Access::Exclusive,
            wit::Access::Takeover => Access::Takeover,
        },
        optional: given.optional,
        is_list: given.is_list,
        lacking: given.lacking.map(wording),
        occupied: given.occupied.map(wording),
    }
}

fn verb(given: wit::Verb) -> Verb {
    let parameter = |wit::Parameter { name, default, minimum, maximum, drives }| Parameter {
        name,
        default,
        minimum,
        maximum,
        drives,
    };
    Verb {
        name: given.name,
        doc: given.doc,
        targets: given.targets,
        reach: given.reach,
        parameters: each(given.parameters, parameter),
        sets: given.sets,
        conditions: each(given.conditions, condition),
        changes: given.changes,
        checked: given.checked,
        approaches: given.approaches,
        exact_when: extra(&given.extras, "exact-when").map(str::to_owned),
        zeroes: extra(&given.extras, "zeroes").map(str::to_owned),
        unlisted: extra(&given.extras, "unlisted") == Some("true"),
    }
}

fn attachment(given: wit::Attachment) -> Attachment {
    let placement = match given.placement {
        wit::Placement::Keep => Placement::Keep,
        wit::Placement::Socket => Placement::Socket,
        wit::Placement::Top => Placement::Top,
    };
    Attachment { carried: given.carried, carrier: given.carrier, placement, rigid: given.rigid }
}

fn relation(given: wit::Relation, extras: &wit::Extras) -> Relation {
    Relation {
        formation: match given.formation {
            wit::Formation::Started => Formation::Started,
            wit::Formation::Composite => Formation::Composite,
            wit::Formation::Humanoid => Formation::Humanoid,
            wit::Formation::Spans(name) => Formation::Spans(name),
        },
        roles: each(given.roles, role),
        phrase: given.phrase,
        symmetric: given.symmetric,
        attachment: given.attachment.map(attachment),
        lends: given.lends,
        handling: extra(extras, "handling") == Some("true"),
        requires: each(given.requires, condition),
        lasts_while: each(given.lasts_while, condition),
        verbs: each(given.verbs, verb),
        recipe: None,
    }
}

fn kind(given: wit::Kind) -> Kind {
    let view = |wit::View { role, protocol, fields, watched }| View {
        role,
        interface: protocol,
        fields: each(fields, field),
        watched,
    };
    let guard = |given: wit::Guard| Guard {
        verb: given.verb,
        role: given.role,
        contents: false,
        condition: condition(given.condition),
    };
    let gesture = |wit::Gesture { name, by, at, using, when, beat, .. }| Gesture {
        name,
        by,
        at,
        using,
        when,
        beat,
        ..Gesture::default()
    };
    Kind {
        name: given.name,
        doc: given.doc,
        fields: each(given.fields, field),
        implements: given.implements,
        views: each(given.views, view),
        handles: each(given.handles, signature),
        sends: each(given.sends, signature),
        wordings: each(given.wordings, wording),
        guards: each(given.guards, guard),
        gestures: each(given.gestures, gesture),
        relation: given.relation.map(|declared| relation(declared, &given.extras)),
        node: extra(&given.extras, "node").map(|shape| find_named("kind of node", shape, &SHAPES)),
    }
}
