//! Resolves `object.name`: a part, a role, or a field.

use super::check::{Checker, Typed};
use super::node::{Class, Node};
use super::scope::Known;
use super::syntax::{Form, Syntax};
use crate::catalog::{Catalog, Field, InterfaceId};
use crate::{ObjectSpec, Problem, Scalar, ValueType};

/// Each segment with two readings triples the size of a path's tree, so that size must be bounded.
const PATH_NODES: usize = 10_000;

/// An interface, and the position of a field in it.
type Candidate = (InterfaceId, usize);

impl<'a> Checker<'a> {
    pub(super) fn member(&mut self, base: &Syntax, name: &str) -> Result<Typed, Problem> {
        let mut root = base;
        let mut path = vec![(name, None)];
        while let Form::Member(inner, segment) = &root.form {
            path.push((segment, Some(root)));
            root = inner;
        }
        let locate = |problem: Problem, syntax: Option<&Syntax>| match syntax {
            Some(syntax) => problem.at(syntax.span.clone()),
            None => problem,
        };
        let is_quoted = matches!(root.form, Form::Text(_));
        let mut object = if is_quoted { self.check_as(root, &ValueType::OBJECT) } else { self.check(root) }?;
        while let Some((segment, syntax)) = path.pop() {
            // In `plug.thread.torque`, `thread` only says where to look for `torque`.
            if let Some((next, whole)) = path.last().copied() {
                object = object.convert_if_dynamic(&ValueType::OBJECT);
                let qualified = self.qualified(&object, segment, next);
                if let Some(candidate) = qualified.map_err(|problem| locate(problem, whole))? {
                    object = self.qualified_field(object, candidate, segment, next)?;
                    path.pop();
                    continue;
                }
                // In `x.head.torque`, `head` cannot be the field, which is a length.
                let leads_on =
                    |field: Typed| field.value_type.is(Scalar::Object) || field.value_type.is(Scalar::Vector);
                if self.may_have_part(&object, segment)
                    && !self.try_member(object.clone(), segment).is_some_and(leads_on)
                {
                    object = child(object, segment);
                    continue;
                }
            }
            object = self.member_of(object, segment).map_err(|problem| locate(problem, syntax))?;
        }
        Ok(object)
    }

    fn spec(&self, known: Known) -> Option<&'a ObjectSpec> {
        let Known::Like(object) = known else { return None };
        self.scope.content?.spec(object)
    }

    /// The interfaces that the object is known to have. For an unknown object, all the interfaces that the
    /// pack can see.
    fn interfaces(&self, known: Known) -> Result<Vec<InterfaceId>, Problem> {
        let catalog = self.scope.catalog()?;
        let visible =
            catalog.interfaces().filter(|(_, other)| catalog.sees(self.scope.pack, other.name.pack));
        Ok(match self.spec(known) {
            Some(spec) => spec.archetype.interfaces().chain([InterfaceId::OBJECT]).collect(),
            None => visible.map(|(id, _)| id).collect(),
        })
    }

    fn qualified(&self, object: &Typed, qualifier: &str, name: &str) -> Result<Option<Candidate>, Problem> {
        if !object.value_type.is(Scalar::Object) || self.part(object.known, qualifier).is_some() {
            return Ok(None);
        }
        let catalog = self.scope.catalog()?;
        if !catalog.has_name(qualifier) {
            return Ok(None);
        }
        let mut named: Vec<_> = catalog.find_interface(self.scope.pack, qualifier).into_iter().collect();
        if let Ok(capacity) = catalog.find_capacity(self.scope.pack, qualifier) {
            named.extend(catalog.kind(capacity).interfaces());
        }
        let present = self.interfaces(object.known)?;
        named.retain(|interface| present.contains(interface));
        let found = candidates(catalog, &named, name).into_iter().next();
        let is_member = !candidates(catalog, &present, qualifier).is_empty()
            || self.role(object.known, qualifier).is_some()
            || self.may_have_part(object, qualifier);
        if found.is_none() && !named.is_empty() && !is_member {
            return Err(Problem::unknown("field", name, field_names(catalog, &named)));
        }
        Ok(found)
    }

    /// In `vendor.stall.front`, `stall` may be an interface or a field. It means the field if the object
    /// lacks the interface.
    fn qualified_field(
        &self,
        object: Typed,
        candidate: Candidate,
        qualifier: &str,
        name: &str,
    ) -> Result<Typed, Problem> {
        if object.node.size() > PATH_NODES {
            return Err(Problem::new("this path can be read in too many ways"));
        }
        let direct = self.field(object.clone(), vec![candidate])?;
        let linked =
            self.try_member(object.clone(), qualifier).and_then(|other| self.try_member(other, name));
        let has_interface = match object.known {
            Known::Implements(interface) => interface == candidate.0,
            Known::Own(kind) => self.scope.catalog()?.kind(kind).columns_of(candidate.0).is_some(),
            _ => false,
        };
        let test = || Box::new(Node::Test(Box::new(object.node.clone()), Class::Interface(candidate.0)));
        let is_unknown = self.spec(object.known).is_none();
        let node = match linked {
            // `x.switch.on` stays one field, of `x` or else of its part `switch`, so that it can be assigned.
            Some(Typed { node: Node::Field(part, of_part), value_type, .. })
                if self.may_have_part(&object, qualifier) && matches!(*part, Node::Child(..)) =>
            {
                if has_interface || !value_type.agrees_with(&direct.value_type) {
                    return Ok(direct);
                }
                let implementer = Node::Choice(test(), object.node.into(), part);
                let others = of_part.into_iter().filter(|other| *other != candidate);
                Node::Field(implementer.into(), [candidate].into_iter().chain(others).collect())
            }
            Some(linked) if is_unknown && linked.value_type.agrees_with(&direct.value_type) => {
                Node::Choice(test(), direct.node.into(), linked.node.into())
            }
            _ => return Ok(direct),
        };
        Ok(Typed::new(node, direct.value_type))
    }

    fn part(&self, known: Known, name: &str) -> Option<Known> {
        self.scope.content?.find(&format!("{}.{name}", self.spec(known)?.name)).map(Known::Like)
    }

    /// For an object whose type is known only at run time: whether any object has a part of this name.
    fn may_have_part(&self, object: &Typed, name: &str) -> bool {
        let has_part = |catalog: &Catalog| catalog.part_names(self.scope.pack).any(|part| part == name);
        object.value_type.is(Scalar::Object)
            && self.spec(object.known).is_none()
            && self.scope.catalog.is_some_and(has_part)
    }

    /// The type of the role `name`, if the object may be a relation that has such a role.
    fn role(&self, known: Known, name: &str) -> Option<(ValueType, Known)> {
        let mut kinds = self.scope.catalog().ok()?.kinds().filter(|(id, kind)| match known {
            Known::Nothing | Known::Dynamic => false,
            Known::Implements(interface) => kind.columns_of(interface).is_some(),
            Known::Own(own_kind) => own_kind == *id,
            Known::Like(_) => self.spec(known).is_some_and(|spec| spec.archetype.kinds.contains(id)),
        });
        let role = kinds.find_map(|(_, kind)| kind.relation.roles.iter().find(|role| role.name == name))?;
        Some((ValueType::OBJECT.listed(role.is_list), Known::Implements(role.needs)))
    }

    fn member_of(&self, object: Typed, name: &str) -> Result<Typed, Problem> {
        self.member_or_else(object, name, |known, interfaces| self.missing(known, interfaces, name))
    }

    /// For one of several readings of a path. It looks for no suggestion, which would take most of the time.
    fn try_member(&self, object: Typed, name: &str) -> Option<Typed> {
        self.member_or_else(object, name, |_, _| Problem::new("")).ok()
    }

    fn member_or_else(
        &self,
        object: Typed,
        name: &str,
        missing: impl FnOnce(Known, &[InterfaceId]) -> Problem,
    ) -> Result<Typed, Problem> {
        let axis = ["x", "y", "z"].iter().position(|axis| *axis == name);
        let wanted = if axis.is_some() { ValueType::POSITION } else { ValueType::OBJECT };
        let object = object.convert_if_dynamic(&wanted);
        if let Some(axis) = axis.filter(|_| object.value_type.is(Scalar::Vector)) {
            let value_type = ValueType { scalar: Scalar::Number, ..object.value_type };
            return Ok(Typed::new(Node::Axis(Box::new(object.node), axis), value_type));
        }
        if !object.value_type.is(Scalar::Object) {
            return Err(Problem::new(format!("this is {}, so it has no `{name}`", object.value_type)));
        }
        let catalog = self.scope.catalog()?;
        let part = self.part(object.known, name);
        if let (Node::Constant(_) | Node::Part(_), Some(known @ Known::Like(part))) = (&object.node, part) {
            return Ok(Typed { node: Node::Part(part), value_type: ValueType::OBJECT, known });
        }
        let part = part.map(|known| (ValueType::OBJECT, known));
        if let Some((value_type, known)) = part.or_else(|| self.role(object.known, name)) {
            return Ok(Typed { value_type, known, ..child(object, name) });
        }
        if let Known::Own(kind) = object.known
            && let Some(column) = Field::find(&catalog.kind(kind).fields, name)
        {
            let value_type = catalog.kind(kind).fields[column].value_type.clone();
            return Ok(Typed::new(Node::Own(Box::new(object.node), kind, column), value_type));
        }
        if let Known::Implements(interface) = object.known
            && let Some(position) = Field::find(&catalog.interface(interface).fields, name)
        {
            return self.field(object, vec![(interface, position)]);
        }
        let interfaces = self.interfaces(object.known)?;
        let found = candidates(catalog, &interfaces, name);
        let is_own_part = matches!(object.known, Known::Own(kind) if catalog.type_has_part(kind, name));
        if is_own_part || (found.is_empty() && self.may_have_part(&object, name)) {
            return Ok(child(object, name));
        }
        if found.is_empty() {
            return Err(missing(object.known, &interfaces));
        }
        let found = self.disambiguate(object.known, found, name)?;
        self.field(object, found)
    }

    /// A pack's own field wins over an imported one, and an older field over a newer, so that
    /// nothing added later makes a short name ambiguous.
    fn disambiguate(&self, known: Known, all: Vec<Candidate>, name: &str) -> Result<Vec<Candidate>, Problem> {
        let catalog = self.scope.catalog()?;
        let field = |candidate: &Candidate| &catalog.interface(candidate.0).fields[candidate.1];
        let beats = |one: &Candidate, other: &Candidate| {
            let (pack, other_pack) =
                (catalog.interface(one.0).name.pack, catalog.interface(other.0).name.pack);
            catalog.shadows(pack, other_pack) || (pack == other_pack && field(one).since < field(other).since)
        };
        let (mut best, beaten): (Vec<Candidate>, Vec<Candidate>) =
            all.iter().partition(|candidate| !all.iter().any(|other| beats(other, candidate)));
        let first = best[0];
        let agrees = |other: &Candidate| field(&first).value_type.agrees_with(&field(other).value_type);
        let is_same = |other: &Candidate| match self.spec(known) {
            Some(spec) => spec.archetype.provider(first.0) == spec.archetype.provider(other.0),
            None => agrees(other),
        };
        if let Some(rival) = best.iter().find(|other| !is_same(other)) {
            let [one, other] = [first.0, rival.0].map(|interface| &catalog.interface(interface).name);
            return Err(Problem::new(format!("`{name}` is ambiguous"))
                .help(format!("write `{one}.{name}` or `{other}.{name}`")));
        }
        best.extend(beaten.into_iter().filter(agrees));
        Ok(best)
    }

    fn field(&self, object: Typed, candidates: Vec<Candidate>) -> Result<Typed, Problem> {
        let (interface, position) = candidates[0];
        let value_type = self.scope.catalog()?.interface(interface).fields[position].value_type.clone();
        Ok(Typed::new(Node::Field(Box::new(object.node), candidates), value_type))
    }

    fn missing(&self, known: Known, interfaces: &[InterfaceId], name: &str) -> Problem {
        let (Ok(catalog), Some(content), Some(spec)) =
            (self.scope.catalog(), self.scope.content, self.spec(known))
        else {
            let names = self.scope.catalog.into_iter().flat_map(|catalog| {
                field_names(catalog, interfaces).into_iter().chain(catalog.part_names(self.scope.pack))
            });
            return Problem::unknown("field", name, names);
        };
        let mut kinds = spec.archetype.kinds.iter().map(|kind| catalog.kind(*kind));
        if let Some(kind) = kinds.find(|kind| Field::position(&kind.fields, name).is_ok()) {
            return Problem::new(format!("`{name}` is private to the capacity `{}`", kind.name));
        }
        let parts = spec.parts.iter().filter_map(|part| content.spec(*part)).map(ObjectSpec::short_name);
        Problem::new(format!("{} has no field or part `{name}`", spec.name))
            .code(crate::Code::NoMember { object: spec.name.clone() })
            .suggest(crate::Suggestion::find(name, field_names(catalog, interfaces).into_iter().chain(parts)))
    }
}

fn child(owner: Typed, name: &str) -> Typed {
    Typed::new(Node::Child(Box::new(owner.node), name.to_owned()), ValueType::OBJECT)
}

fn candidates(catalog: &Catalog, interfaces: &[InterfaceId], name: &str) -> Vec<Candidate> {
    let position = |id: InterfaceId| catalog.interface(id).fields.iter().position(|field| field.name == name);
    interfaces.iter().filter_map(|id| Some((*id, position(*id)?))).collect()
}

fn field_names<'a>(catalog: &'a Catalog, interfaces: &[InterfaceId]) -> Vec<&'a str> {
    interfaces.iter().flat_map(|id| &catalog.interface(*id).fields).map(|field| field.name.as_str()).collect()
}
