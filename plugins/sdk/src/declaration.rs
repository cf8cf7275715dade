use crate::bindings::storm::plugin::declarations as wit;
pub use crate::bindings::storm::plugin::declarations::Placement;
use crate::cells::{Cell, Record};
use crate::operations::OPERATIONS;
use crate::role::Filling;
use crate::{Gesture, Interface, Message, Verb};

/// What a capacity or a relation tells the host about itself.
///
/// Expressions, and each `{expression}` in a text, see `self`, the roles and the kind's own fields.
pub struct Declaration {
    kind: wit::Kind,
    public: Vec<wit::Field>,
}

impl Declaration {
    /// Another default, as an expression, for a field of an implemented interface.
    #[track_caller]
    pub fn default(&mut self, field: &str, value: &str) -> &mut Self {
        let Some(found) = self.kind.fields.iter_mut().find(|own| own.name == field) else {
            panic!("`{}` has no field `{field}`", self.kind.name);
        };
        found.default = value.to_owned();
        self
    }

    /// The words for a notice, a failure, or a refusal by [`crate::Behavior::check`].
    pub fn wording(&mut self, code: &str, text: &str) -> &mut Self {
        self.kind.wordings.push(wording(code, text));
        self
    }

    /// Refuses any plugin's `verb`, or with `*` every verb, on this object unless `expression` holds.
    /// It sees `self` and `actor`.
    pub fn guard(&mut self, verb: &str, expression: &str, code: &str, text: &str) -> &mut Self {
        self.kind.guards.push(wit::Guard {
            verb: verb.to_owned(),
            role: None,
            condition: condition(expression, code, text),
        });
        self
    }

    /// A guard for when this object is in one role. It also sees the verb's roles and parameters.
    pub fn guard_as(
        &mut self,
        verb: &str,
        role: &str,
        expression: &str,
        code: &str,
        text: &str,
    ) -> &mut Self {
        let condition: wit::Condition = condition(expression, code, text);
        self.kind.guards.push(wit::Guard { verb: verb.to_owned(), role: Some(role.to_owned()), condition });
        self
    }

    /// What a figure is seen to do while this lasts. Of two for one hand, the later is shown.
    pub fn gesture(&mut self, gesture: Gesture) -> &mut Self {
        self.kind.gestures.push(gesture.0);
        self
    }

    pub fn verb(&mut self, verb: Verb) -> &mut Self {
        let doc: String = self.kind.doc.clone();
        self.relation().verbs.push(wit::Verb { doc, ..verb.0 });
        self
    }

    /// A condition for the relation to start, whoever starts it.
    pub fn requires(&mut self, expression: &str, code: &str, text: &str) -> &mut Self {
        self.relation().requires.push(condition(expression, code, text));
        self
    }

    /// The host ends the relation when this stops holding. It is tested when a participant changes.
    pub fn lasts_while(&mut self, expression: &str, code: &str, text: &str) -> &mut Self {
        self.relation().lasts_while.push(condition(expression, code, text));
        self
    }

    /// The refusal when nothing fits a role.
    pub fn lacking(&mut self, role: &str, code: &str, text: &str) -> &mut Self {
        self.role(role).lacking = Some(wording(code, text));
        self
    }

    /// The refusal when all that fits a role is in use. `{blockers}` is the relations in the way.
    pub fn occupied(&mut self, role: &str, code: &str, text: &str) -> &mut Self {
        self.role(role).occupied = Some(wording(code, text));
        self
    }

    /// While the relation lasts, `carried` moves with `carrier`, and can be picked up from it.
    pub fn carries(&mut self, carried: &str, carrier: &str, placement: Placement) -> &mut Self {
        self.attach(carried, carrier, placement, false)
    }

    /// The same, rigidly: the relation is `carried`'s `fastening`.
    pub fn fastens(&mut self, carried: &str, carrier: &str, placement: Placement) -> &mut Self {
        self.attach(carried, carrier, placement, true)
    }

    /// The carrier is a resource, and what it carries lends its capacities to the humanoid.
    pub fn lends(&mut self) -> &mut Self {
        self.relation().lends = true;
        self
    }

    /// It only sets a tool up, so a trainee may start or end it at any time.
    pub fn handling(&mut self) -> &mut Self {
        self.kind.extras.push(("handling".to_owned(), "true".to_owned()));
        self
    }

    /// Its first two roles mean the same either way round.
    pub fn symmetric(&mut self) -> &mut Self {
        self.relation().symmetric = true;
        self
    }

    /// Content gives it to an object, which becomes an unbreakable relation over its own parts.
    pub fn composite(&mut self) -> &mut Self {
        self.formed(wit::Formation::Composite)
    }

    /// A composite whose parts are resources, and which can make requests.
    pub fn humanoid(&mut self) -> &mut Self {
        self.formed(wit::Formation::Humanoid)
    }

    /// The host keeps one for each connected component of `relation`. Its first role is the `members`.
    pub fn spans(&mut self, relation: &str) -> &mut Self {
        self.formed(wit::Formation::Spans(relation.to_owned()))
    }

    fn formed(&mut self, formation: wit::Formation) -> &mut Self {
        self.relation().formation = formation;
        self
    }

    fn attach(&mut self, carried: &str, carrier: &str, placement: Placement, rigid: bool) -> &mut Self {
        self.relation().attachment = Some(wit::Attachment {
            carried: carried.to_owned(),
            carrier: carrier.to_owned(),
            placement,
            rigid,
        });
        self
    }

    fn relation(&mut self) -> &mut wit::Relation {
        let name: &str = &self.kind.name;
        self.kind
            .relation
            .as_mut()
            .unwrap_or_else(|| panic!("`{name}` is a capacity, and declares what only a relation can"))
    }

    fn role(&mut self, name: &str) -> &mut wit::Role {
        let kind: String = self.kind.name.clone();
        let found: Option<&mut wit::Role> = self.relation().roles.iter_mut().find(|role| role.name == name);
        found.unwrap_or_else(|| panic!("`{kind}` has no role `{name}`"))
    }
}

#[doc(hidden)]
impl Declaration {
    pub fn new(name: &str, doc: &str, phrase: Option<&str>) -> Self {
        let relation = |phrase: &str| wit::Relation {
            formation: wit::Formation::Started,
            roles: Vec::new(),
            phrase: phrase.to_owned(),
            symmetric: false,
            attachment: None,
            lends: false,
            requires: Vec::new(),
            lasts_while: Vec::new(),
            verbs: Vec::new(),
        };
        let kind: wit::Kind = wit::Kind {
            name: name.to_owned(),
            doc: doc.to_owned(),
            fields: Vec::new(),
            implements: Vec::new(),
            views: Vec::new(),
            handles: Vec::new(),
            sends: Vec::new(),
            wordings: Vec::new(),
            guards: Vec::new(),
            gestures: Vec::new(),
            relation: phrase.map(relation),
            extras: Vec::new(),
        };
        Self { kind, public: Vec::new() }
    }

    pub fn add_field(&mut self, field: wit::Field, is_public: bool) {
        self.public.extend(is_public.then(|| field.clone()));
        self.kind.fields.push(field);
    }

    pub fn add_interface<Implemented: Interface>(&mut self) {
        self.kind.implements.push(Implemented::ID.to_owned());
        self.kind.fields.extend(Implemented::fields());
    }

    pub fn add_role<Filled: Filling>(&mut self, name: &str, source: wit::Source, access: wit::Access) {
        self.relation().roles.push(wit::Role {
            name: name.to_owned(),
            needs: Filled::Seen::ID.to_owned(),
            source,
            access,
            optional: Filled::OPTIONAL,
            is_list: Filled::IS_LIST,
            lacking: None,
            occupied: None,
            extras: Vec::new(),
        });
    }

    pub fn add_view<Filled: Filling>(&mut self, role: &str, watched: bool) {
        let role: Option<String> = (role != "self").then(|| role.to_owned());
        self.kind.views.push(wit::View {
            role,
            protocol: Filled::Seen::ID.to_owned(),
            fields: Filled::Seen::fields(),
            watched,
        });
    }

    /// With no `port`, it is memory.
    pub fn add_port(&mut self, mut field: wit::Field, port: &str) {
        field.extras.extend((!port.is_empty()).then(|| ("port".to_owned(), port.to_owned())));
        self.kind.fields.push(field);
    }

    pub fn add_seen_port<Filled: Filling>(&mut self, field: wit::Field, port: &str, name: &str) {
        self.add_port(wit::Field { is_list: Filled::IS_LIST, ..field }, port);
        self.add_view::<Filled>(name, false);
    }

    pub fn make_node(&mut self, shape: &str, has_children: bool) {
        self.kind.extras.push(("node".to_owned(), shape.to_owned()));
        for (name, port) in
            [("child_count", "children"), ("last_child", "child")].into_iter().filter(|_| has_children)
        {
            self.add_port(field::<i32>(&FieldOptions { name, ..FieldOptions::default() }), port);
        }
    }

    pub fn add_handled<Received: Message>(&mut self) {
        self.kind.handles.push(signature::<Received>());
    }

    pub fn add_sent<Sent: Message>(&mut self) {
        self.kind.sends.push(signature::<Sent>());
    }

    /// The kind, and the interface that its `pub` fields form. A relation always has an interface of
    /// its own name, so that other relations can ask for it in a role.
    pub(crate) fn finish(self) -> (wit::Kind, Option<wit::Protocol>) {
        let Self { mut kind, public } = self;
        if kind.extras.iter().any(|(key, _)| key == "node") {
            return (kind, None);
        }
        kind.sends.extend(OPERATIONS.iter().map(|operation| operation.1()));
        let is_named: bool = kind.implements.iter().any(|id| short_name(id) == kind.name);
        if public.is_empty() && (is_named || kind.relation.is_none()) {
            return (kind, None);
        }
        assert!(
            !is_named,
            "`{}` implements an interface of its own name, so its other fields cannot be `pub`",
            kind.name
        );
        kind.implements.push(kind.name.clone());
        let (name, doc): (String, String) = (kind.name.clone(), kind.doc.clone());
        (
            kind,
            Some(wit::Protocol {
                name,
                major: 1,
                doc,
                fields: public,
                commands: Vec::new(),
                extras: Vec::new(),
            }),
        )
    }

    pub(crate) fn wording_position(&self, code: &str) -> u32 {
        let position: Option<usize> = self.kind.wordings.iter().position(|wording| wording.code == code);
        position.unwrap_or_else(|| panic!("`{code}` has no wording")) as u32
    }
}

#[derive(Default)]
pub struct FieldOptions {
    pub name: &'static str,
    pub doc: &'static str,
    pub unit: &'static str,
    pub default: &'static str,
    pub minimum: &'static str,
    pub maximum: &'static str,
    pub choices: &'static [&'static str],
    pub formerly: &'static [&'static str],
    pub hidden: bool,
    pub detail: bool,
    pub constant: bool,
    pub since: u32,
}

pub fn field<Value: Cell>(options: &FieldOptions) -> wit::Field {
    typed_field(options, Value::SCALAR, Value::IS_LIST)
}

fn typed_field(options: &FieldOptions, scalar: wit::Scalar, is_list: bool) -> wit::Field {
    let owned = |texts: &[&str]| texts.iter().map(|text| (*text).to_owned()).collect();
    wit::Field {
        name: options.name.to_owned(),
        doc: options.doc.to_owned(),
        scalar,
        is_list,
        unit: options.unit.to_owned(),
        default: options.default.to_owned(),
        minimum: options.minimum.to_owned(),
        maximum: options.maximum.to_owned(),
        choices: owned(options.choices),
        hidden: options.hidden,
        detail: options.detail,
        since: options.since,
        formerly: owned(options.formerly),
        extras: Vec::from_iter(options.constant.then(|| ("constant".to_owned(), "true".to_owned()))),
    }
}

pub fn signature<Own: Message>() -> wit::Signature {
    let (owner, name, doc): (String, String, String) =
        (Own::OWNER.to_owned(), Own::NAME.to_owned(), Own::DOC.to_owned());
    wit::Signature { owner, name, doc, parameters: Own::fields(), optional: Own::OPTIONAL }
}

pub fn protocol<Own: Interface>() -> wit::Protocol {
    let (name, major): (&str, &str) = Own::ID.split_once('@').unwrap_or((Own::ID, "1"));
    wit::Protocol {
        name: name.to_owned(),
        major: major.parse().unwrap_or_else(|_| panic!("the id `{}` must end in a whole number", Own::ID)),
        doc: Own::DOC.to_owned(),
        fields: Own::fields(),
        commands: Own::commands(),
        extras: Vec::new(),
    }
}

/// `thread` for `standard:thread@1`.
pub(crate) fn short_name(id: &str) -> &str {
    let name: &str = id.split_once('@').map_or(id, |(name, _)| name);
    name.split_once(':').map_or(name, |(_, short)| short)
}

fn wording(code: &str, text: &str) -> wit::Wording {
    wit::Wording { code: code.to_owned(), text: text.to_owned() }
}

pub(crate) fn condition(expression: &str, code: &str, text: &str) -> wit::Condition {
    wit::Condition { expression: expression.to_owned(), otherwise: wording(code, text) }
}
