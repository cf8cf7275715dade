//! A scenario as its files describe it. It does not change during a run.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use glam::DVec3;

use crate::catalog::{Catalog, Formation, InterfaceId, Kind, KindId, Name, PackId};
use crate::{Expression, Fact, ImposedEffect, Inputs, ObjectId, Pose, Value};

/// The catalog, objects, starting facts and equipment faults of one scenario.
pub struct Content {
    pub catalog: Arc<Catalog>,
    /// The pack that the scenario's own names start from.
    pub pack: PackId,
    /// The names of the scenario's types.
    pub types: Vec<Name>,
    /// Each object comes after its owner. `ObjectId::authored` turns a position into an id.
    pub objects: Vec<ObjectSpec>,
    /// The relations that hold at the start.
    pub facts: Vec<Fact>,
    /// What can go wrong with the equipment.
    pub faults: Vec<Fault>,
    /// How far, in metres, `offers` looks.
    pub horizon: f64,
    pub(crate) solids: Vec<ObjectId>,
    /// The humanoids, each with its radius.
    pub(crate) people: Vec<(ObjectId, f64)>,
    names: BTreeMap<String, ObjectId>,
    /// For each object, whether it or a part has a joint. Computed on first use, since joints are added after
    /// construction.
    jointed: OnceLock<Vec<bool>>,
    members: OnceLock<Members>,
    /// The sockets that are moved to leave a modelled part where its model has it. The first start finds them.
    pub(crate) moved_sockets: OnceLock<BTreeMap<ObjectId, Pose>>,
    /// For each kind, whether some kind watches one of its interfaces on the same object.
    watched: Vec<bool>,
    /// For each kind, what its lasting conditions read of its participants. None if any change may matter to it.
    lasting_inputs: Vec<Option<Inputs>>,
    /// For each kind, the archetype of an object that has only that kind, as a relation does.
    relation_archetypes: Vec<Arc<Archetype>>,
}

/// The objects of each type, by its full name, and of each interface that no relation has.
pub(crate) struct Members {
    pub(crate) of_type: BTreeMap<String, Vec<ObjectId>>,
    pub(crate) of_interface: BTreeMap<InterfaceId, Vec<ObjectId>>,
}

/// A fault in the scenario's equipment, which the seed draws or a trainer injects.
#[derive(Debug)]
pub struct Fault {
    pub name: String,
    pub label: String,
    pub effects: Vec<ImposedEffect>,
    /// The seed picks one of the faults that have this flag, and the run starts with it.
    pub is_drawn: bool,
}

/// What objects of one type, with the same additions, have in common.
#[derive(Clone, Debug, Default)]
pub struct Archetype {
    /// Its type, then that type's ancestors.
    pub lineage: Vec<Name>,
    pub kinds: Vec<KindId>,
    pub size: DVec3,
    /// Where attached objects sit. `None` means the middle of the top.
    pub socket: Option<Pose>,
    /// Its look is a node of a model, which shows it as it is when fastened.
    pub is_modelled: bool,
    /// Walkers go around it.
    pub solid: bool,
    /// Columns that are hidden from trainees on this object, in addition to the fields declared as hidden.
    pub hidden: Vec<(KindId, usize)>,
    providers: Vec<(InterfaceId, KindId)>,
}

/// One object of the scenario, as its files describe it.
#[derive(Debug)]
pub struct ObjectSpec {
    /// A part's name starts with its owner's and a dot.
    pub name: String,
    pub label: String,
    pub archetype: Arc<Archetype>,
    pub owner: Option<ObjectId>,
    pub parts: Vec<ObjectId>,
    /// In its owner's frame, on its support's top, or else in the world.
    pub pose: Pose,
    pub support: Option<Support>,
    /// A part that starts in its owner's frame but does not move with it.
    pub loose: bool,
    pub joint: Option<Joint>,
    pub settings: Vec<(KindId, usize, Value)>,
}

/// What an object starts on top of.
#[derive(Clone, Copy, Debug)]
pub struct Support {
    pub object: ObjectId,
    /// The author chose the spot. Otherwise the host finds a free one.
    pub is_exact: bool,
}

/// Moves a part within its frame as fields change.
#[derive(Debug)]
pub struct Joint {
    pub axis: DVec3,
    /// It turns about the axis by an angle, or else slides along it by a length.
    pub is_hinge: bool,
    pub amount: Expression,
}

impl Content {
    pub const DEFAULT_HORIZON: f64 = 20.0;

    pub fn new(
        catalog: impl Into<Arc<Catalog>>,
        pack: PackId,
        types: Vec<Name>,
        objects: Vec<ObjectSpec>,
    ) -> Self {
        let catalog = catalog.into();
        let archetype = |(kind, _)| {
            let mut archetype = Archetype::default();
            archetype.set_kinds(&catalog, vec![kind]);
            Arc::new(archetype)
        };
        let relation_archetypes: Vec<Arc<Archetype>> = catalog.kinds().map(archetype).collect();
        let views = catalog.kinds().flat_map(|(_, kind)| &kind.views);
        let seen: Vec<_> =
            views.filter(|view| view.watched && view.role.is_none()).map(|view| view.interface).collect();
        let is_watched = |kind: &Kind| kind.interfaces().any(|interface| seen.contains(&interface));
        let watched = catalog.kinds().map(|(_, kind)| is_watched(kind)).collect();
        let lasting_inputs = |(_, kind): (_, &Kind)| {
            let conditions = || kind.relation.lasts_while.iter().map(|condition| &condition.expression);
            let is_local = !kind.relation.has_reach && conditions().all(Expression::reads_only_slots);
            Inputs::of(conditions(), &catalog).filter(|inputs| is_local && inputs.kinds.is_some())
        };
        let lasting_inputs = catalog.kinds().map(lasting_inputs).collect();
        let ids = || (0..).map(ObjectId::authored);
        let names = objects.iter().map(|spec| spec.name.clone()).zip(ids()).collect();
        let all = || ids().zip(objects.iter().map(|spec| &spec.archetype));
        let is_humanoid = |kind: &KindId| catalog.relation(*kind).formation == Formation::Humanoid;
        let people = all().filter(|(_, archetype)| archetype.kinds.iter().any(is_humanoid));
        Self {
            solids: all().filter(|(_, archetype)| archetype.solid).map(|(object, _)| object).collect(),
            people: people.map(|(object, archetype)| (object, archetype.radius())).collect(),
            catalog,
            pack,
            types,
            objects,
            facts: Vec::new(),
            faults: Vec::new(),
            horizon: Self::DEFAULT_HORIZON,
            names,
            jointed: OnceLock::new(),
            members: OnceLock::new(),
            moved_sockets: OnceLock::new(),
            watched,
            lasting_inputs,
            relation_archetypes,
        }
    }

    /// The fault that a run with this seed starts with. Consecutive seeds give each fault once, in a shuffled
    /// order.
    pub fn drawn_fault(&self, seed: u64) -> Option<&Fault> {
        let mut drawn: Vec<&Fault> = self.faults.iter().filter(|fault| fault.is_drawn).collect();
        let round = seed.checked_div(drawn.len() as u64)?;
        drawn.sort_by_cached_key(|fault| {
            *blake3::hash(format!("{round} {}", fault.name).as_bytes()).as_bytes()
        });
        drawn.get((seed % drawn.len() as u64) as usize).copied()
    }

    /// Whether a relation may have to end when these columns of a participant change. `changed` has a bit for each.
    pub(crate) fn may_lapse_with(&self, relation: KindId, (kind, changed): (KindId, u128)) -> bool {
        let is_changed = |(read, column): &(KindId, usize)| *read == kind && changed & (1 << column) != 0;
        self.lasting_inputs[relation.index()]
            .as_ref()
            .is_none_or(|inputs| inputs.columns.iter().any(is_changed))
    }

    /// Whether the object or one of its direct parts has a joint. `None` for a relation.
    pub(crate) fn has_joints(&self, object: ObjectId) -> Option<bool> {
        let has = |spec: &ObjectSpec| {
            spec.joint.is_some() || spec.parts.iter().any(|part| self.objects[part.slot()].joint.is_some())
        };
        self.jointed.get_or_init(|| self.objects.iter().map(has).collect()).get(object.slot()).copied()
    }

    pub(crate) fn members(&self) -> &Members {
        self.members.get_or_init(|| {
            let relations = || self.catalog.kinds().filter(|(_, kind)| kind.is_relation());
            let is_plain = |id: &InterfaceId| {
                *id != InterfaceId::OBJECT && relations().all(|(_, kind)| kind.columns_of(*id).is_none())
            };
            let of_interface = self
                .catalog
                .interfaces()
                .map(|(id, _)| id)
                .filter(is_plain)
                .map(|id| (id, Vec::new()))
                .collect();
            let mut members = Members { of_type: BTreeMap::new(), of_interface };
            for (object, spec) in (0..).map(ObjectId::authored).zip(&self.objects) {
                for name in &spec.archetype.lineage {
                    members.of_type.entry(name.full.clone()).or_default().push(object);
                }
                for (interface, _) in &spec.archetype.providers {
                    members
                        .of_interface
                        .get_mut(interface)
                        .into_iter()
                        .for_each(|listed| listed.push(object));
                }
            }
            members.of_type.values_mut().chain(members.of_interface.values_mut()).for_each(Vec::dedup);
            members
        })
    }

    pub(crate) fn is_watched(&self, kind: KindId) -> bool {
        self.watched[kind.index()]
    }

    pub fn find(&self, name: &str) -> Option<ObjectId> {
        self.names.get(name).copied()
    }

    /// The id that an object or a continuing relation has in the `edited` content.
    pub fn successor(&self, edited: &Self, object: ObjectId) -> Option<ObjectId> {
        match self.spec(object) {
            Some(spec) => edited.find(&spec.name),
            None => Some(object.shifted(self.objects.len(), edited.objects.len())),
        }
    }

    /// `None` for a relation.
    pub fn spec(&self, object: ObjectId) -> Option<&ObjectSpec> {
        self.objects.get(object.slot())
    }

    pub(crate) fn parts(&self, object: ObjectId) -> &[ObjectId] {
        self.spec(object).map_or(&[], |spec| &spec.parts)
    }

    pub fn is_humanoid(&self, object: ObjectId) -> bool {
        self.people.binary_search_by_key(&object, |(person, _)| *person).is_ok()
    }

    /// Its parts, their parts, and so on, in the order of their declaration.
    pub fn all_parts(&self, object: ObjectId) -> Vec<ObjectId> {
        fn add(content: &Content, object: ObjectId, found: &mut Vec<ObjectId>) {
            for part in content.parts(object) {
                found.push(*part);
                add(content, *part, found);
            }
        }
        let mut found = Vec::new();
        add(self, object, &mut found);
        found
    }

    /// The object, and then all its parts.
    pub fn with_parts(&self, object: ObjectId) -> impl DoubleEndedIterator<Item = ObjectId> + use<> {
        std::iter::once(object).chain(self.all_parts(object))
    }

    /// Whether an object or one of its parts implements an interface.
    pub fn implements_anywhere(&self, spec: &ObjectSpec, interface: InterfaceId) -> bool {
        let mut parts = spec.parts.iter().filter_map(|part| self.spec(*part));
        interface == InterfaceId::OBJECT
            || spec.archetype.provider(interface).is_some()
            || parts.any(|part| self.implements_anywhere(part, interface))
    }

    /// The object, its owner, that owner's owner, and so on.
    pub fn with_owners(&self, object: ObjectId) -> impl Iterator<Item = ObjectId> {
        std::iter::successors(Some(object), |object| self.spec(*object)?.owner)
    }

    /// A sort key for placing objects. A support is placed before what rests on it, and exact spots before
    /// free ones.
    pub(crate) fn placing_order(&self, spec: &ObjectSpec) -> (usize, bool) {
        let beneath = |spec: &&ObjectSpec| self.spec(spec.support_or_owner()?);
        let depth = std::iter::successors(Some(spec), beneath).take(self.objects.len()).count();
        (depth, !spec.support.is_some_and(|support| support.is_exact))
    }

    pub(crate) fn relation_archetype(&self, kind: KindId) -> &Arc<Archetype> {
        &self.relation_archetypes[kind.index()]
    }
}

impl Archetype {
    /// Sorts the kinds, so the order in which they were given does not matter.
    pub fn set_kinds(&mut self, catalog: &Catalog, mut kinds: Vec<KindId>) {
        kinds.sort_unstable();
        let provided = |kind: &KindId| catalog.kind(*kind).interfaces().zip(std::iter::repeat(*kind));
        self.providers = kinds.iter().flat_map(provided).collect();
        self.kinds = kinds;
    }

    pub fn provider(&self, interface: InterfaceId) -> Option<KindId> {
        self.providers.iter().find(|entry| entry.0 == interface).map(|entry| entry.1)
    }

    pub(crate) fn interfaces(&self) -> impl Iterator<Item = InterfaceId> {
        self.providers.iter().map(|entry| entry.0)
    }

    /// The radius of the circle that the object takes up as it walks.
    pub(crate) fn radius(&self) -> f64 {
        self.size.x.max(self.size.z) / 2.0
    }

    pub fn is_a(&self, full_type_name: &str) -> bool {
        self.lineage.iter().any(|name| name.full == full_type_name)
    }
}

impl ObjectSpec {
    pub(crate) fn setting(&self, kind: KindId, column: usize) -> Option<&Value> {
        let setting = self.settings.iter().rfind(|setting| (setting.0, setting.1) == (kind, column));
        setting.map(|setting| &setting.2)
    }

    /// The object that this one's starting pose depends on: its support, or else its owner.
    pub fn support_or_owner(&self) -> Option<ObjectId> {
        self.support.map(|support| support.object).or(self.owner)
    }

    pub fn short_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or(&self.name)
    }
}
