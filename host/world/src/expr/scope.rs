//! Scopes, which map the names in an expression to slots and objects.
use itertools::chain;

use crate::catalog::{Catalog, InterfaceId, KindId, PackId};
use crate::{Content, Expression, ObjectId, ObjectSpec, PhraseNamespace, Problem, ValueType};

/// The names that an expression can use.
#[derive(Clone, Default)]
pub struct Scope<'a> {
    pub(super) catalog: Option<&'a Catalog>,
    /// Only scenarios and scripts can name objects.
    pub(super) content: Option<&'a Content>,
    pub(super) pack: PackId,
    pub(super) slots: Vec<Slot>,
    /// Names are tried as parts of this object, and of its owners, before they are tried alone.
    pub(super) inside: Option<ObjectId>,
    /// The expression is an author's imposed effect, which may set any public field, as editing the file
    /// could.
    pub(super) may_set_any_field: bool,
    pub(crate) role_count: usize,
}

/// A named variable, whose value is supplied when the expression is evaluated.
#[derive(Clone)]
pub(super) struct Slot {
    pub(super) name: String,
    pub(super) value_type: ValueType,
    pub(super) known: Known,
    pub(super) hidden: bool,
}

/// What is known of an object at compile time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Known {
    Nothing,
    Implements(InterfaceId),
    /// The object has the kind that the expression belongs to.
    Own(KindId),
    /// The object is this object of the scenario, or has the same type.
    Like(ObjectId),
    /// The value may not be an object at all, and is converted to whatever type its use needs.
    Dynamic,
}

impl Slot {
    pub(super) fn new(name: &str, value_type: ValueType, known: Known) -> Self {
        Self { name: name.to_owned(), value_type, known, hidden: false }
    }
}

impl<'a> Scope<'a> {
    pub fn of_scenario(content: &'a Content) -> Self {
        Self { content: Some(content), ..Self::of_pack(&content.catalog, content.pack) }
    }

    /// The scope of an expression in a type's definition, for one object of that type, which is `self`.
    pub fn of_object(content: &'a Content, object: ObjectId, pack: PackId) -> Self {
        Self { pack, inside: Some(object), ..Self::of_scenario(content) }
    }

    pub(crate) fn of_kind(catalog: &'a Catalog, kind: KindId) -> Self {
        Self::of_guard(catalog, kind, kind, true)
    }

    /// The scope of a pack's expression about a kind, which another pack may have declared.
    pub fn of_kind_in(catalog: &'a Catalog, kind: KindId, pack: PackId) -> Self {
        Self { pack, ..Self::of_kind(catalog, kind) }
    }

    /// The slots of `verb_kind`, with `self` standing for an object that has `capacity`. Without
    /// `sees_roles`, only the actor has a name, since the other roles differ between verbs.
    pub(crate) fn of_guard(
        catalog: &'a Catalog,
        capacity: KindId,
        verb_kind: KindId,
        sees_roles: bool,
    ) -> Self {
        let kind = catalog.kind(verb_kind);
        let roles = kind.relation.roles.iter().enumerate().map(|(position, role)| {
            let is_actor = kind.relation.actor_role() == Some(position);
            let anonymous = if is_actor { "actor" } else { "" };
            let name = if sees_roles { &role.name } else { anonymous };
            Slot::new(name, ValueType::OBJECT.listed(role.is_list), Known::Implements(role.needs))
        });
        let fields = kind.fields.iter().map(|field| {
            let name = if sees_roles { &field.name } else { "" };
            Slot { hidden: field.hidden, ..Slot::new(name, field.value_type.clone(), Known::Nothing) }
        });
        let self_slot = Slot::new("self", ValueType::OBJECT, Known::Own(capacity));
        Self {
            slots: chain!([self_slot], roles, fields).collect(),
            role_count: kind.relation.roles.len(),
            ..Self::of_pack(catalog, catalog.kind(capacity).name.pack)
        }
    }

    /// A scope that cannot name objects.
    pub(crate) fn of_pack(catalog: &'a Catalog, pack: PackId) -> Self {
        Self { catalog: Some(catalog), pack, ..Self::default() }
    }

    /// The scope of a pack's expression about a scenario that uses the pack.
    pub fn of_pack_in(content: &'a Content, pack: PackId) -> Self {
        Self { pack, ..Self::of_scenario(content) }
    }

    /// Adds a slot that holds this object, or another of its type.
    pub fn with_like(mut self, name: &str, example: ObjectId) -> Self {
        self.slots.push(Slot::new(name, ValueType::OBJECT, Known::Like(example)));
        self
    }

    /// Adds a slot that holds the result of this expression.
    pub fn with_result(mut self, name: &str, expression: &Expression) -> Self {
        self.slots.push(Slot::new(name, expression.value_type.clone(), expression.known));
        self
    }

    /// The namespace in which translations of this scope's templates are looked up.
    pub(super) fn namespace(&self) -> PhraseNamespace {
        let kind = match (self.slots.first().map(|slot| slot.known), self.catalog) {
            (Some(Known::Own(kind)), Some(catalog)) => Some(catalog.kind(kind).name.short.as_str().into()),
            _ => None,
        };
        PhraseNamespace { pack: self.pack, kind }
    }

    /// Adds a slot that may hold a value of any type.
    pub fn with_dynamic(mut self, name: &str) -> Self {
        self.slots.push(Slot::new(name, ValueType::NUMBER, Known::Dynamic));
        self
    }

    pub fn with(mut self, name: &str, value_type: ValueType) -> Self {
        self.slots.push(Slot::new(name, value_type, Known::Nothing));
        self
    }

    pub(super) fn catalog(&self) -> Result<&'a Catalog, Problem> {
        self.catalog.ok_or_else(|| Problem::new("only a constant can stand here"))
    }

    /// Finds an object by its dotted name.
    pub fn find_object(&self, name: &str) -> Result<ObjectId, Problem> {
        let Some(content) = self.content else {
            let slots = self.slots.iter().map(|slot| &slot.name).filter(|name| !name.is_empty());
            return Err(Problem::unknown("name", name, slots));
        };
        let owners = || std::iter::successors(self.inside, |object| content.spec(*object)?.owner);
        if let Some(object) = self.inside.filter(|_| name == "self") {
            return Ok(object);
        }
        let relative =
            owners().find_map(|owner| content.find(&format!("{}.{name}", content.spec(owner)?.name)));
        relative.or_else(|| content.find(name)).ok_or_else(|| {
            let siblings =
                owners().flat_map(|owner| content.parts(owner)).filter_map(|part| content.spec(*part));
            let slots = self.slots.iter().map(|slot| slot.name.as_str());
            let is_part = name.contains('.');
            let objects = content.objects.iter().filter(|spec| is_part || spec.owner.is_none());
            let known =
                chain!(siblings.map(ObjectSpec::short_name), slots, objects.map(|spec| spec.name.as_str()));
            let is_cut_short = |spec: &&ObjectSpec| {
                spec.name.strip_prefix(name).is_some_and(|rest| rest.starts_with([' ', '-']))
            };
            let problem = Problem::unknown("object", name, known);
            match content.objects.iter().find(is_cut_short) {
                Some(spec) => problem.help(format!("put the whole name in quotes: \"{}\"", spec.name)),
                None => problem,
            }
        })
    }
}
