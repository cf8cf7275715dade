//! The definition of a type, an object or a part, with everything that it inherits applied.

use std::sync::Arc;

use glam::DVec3;
use storm_world::catalog::{Field, KindId, PackId};
use storm_world::{Archetype, Catalog, Problem, Scalar, Value};

use crate::appearance::Appearance;
use crate::behavior::DefaultTreeSpec;
use crate::joint::JointSpec;
use crate::tree::{Item, Log, Text, Toml};
use crate::{Diagnostic, Origin, keys, quantity};

/// A resolved definition, from which any number of objects can be made.
#[derive(Clone, Default)]
pub struct Blueprint {
    pub archetype: Arc<Archetype>,
    pub doc: String,
    pub settings: Vec<(KindId, usize, Value)>,
    pub parts: Vec<(String, Arc<Blueprint>)>,
    pub(crate) appearance: Arc<Appearance>,
    pub(crate) label: Option<String>,
    pub(crate) at: Option<DVec3>,
    pub(crate) turn: DVec3,
    pub(crate) loose: bool,
    pub(crate) joint: Option<JointSpec>,
    pub(crate) default_tree: Option<Arc<DefaultTreeSpec>>,
    /// Fields that name objects, which can be resolved only once the scenario is complete.
    pub(crate) references: Vec<(KindId, usize, Vec<Text>)>,
    /// Where each capacity was named, and where each of its fields was set. Later entries override earlier ones.
    pub(crate) origins: Vec<(KindId, Option<String>, Origin)>,
    pub(crate) facts: Vec<(PackId, Text)>,
    /// A type, part or capacity that it is made from could not be read, so it is incomplete.
    pub(crate) is_broken: bool,
    /// The number of its parts, at any depth.
    pub(crate) part_count: usize,
    /// The length of the longest chain of types and parts that it is made from.
    pub(crate) depth: usize,
}

impl Blueprint {
    /// Applies every key of a table except `is` and `parts`.
    pub(crate) fn apply(&mut self, table: &Item, pack: PackId, catalog: &Catalog, log: &mut Log) {
        self.doc = log.string(table, "doc").unwrap_or_else(|| std::mem::take(&mut self.doc));
        self.label = log.read(table, "label", label).or(self.label.take());
        self.at = log.read(table, "at", quantity::position).or(self.at);
        self.turn = log.read(table, "turn", quantity::turn).unwrap_or(self.turn);
        self.loose = log.read(table, "loose", Item::flag).unwrap_or(self.loose);
        self.facts.extend(log.texts(table, "start").into_iter().map(|fact| (pack, fact)));
        if let Some(item) = table.get("joint") {
            self.joint = JointSpec::read(item, pack, &keys::JOINT, log);
        }
        if let Some(item) = table.get("behavior") {
            self.default_tree = DefaultTreeSpec::apply(self.default_tree.as_deref(), item, pack, log);
        }
        let size = log.read(table, "size", quantity::size);
        Arc::make_mut(&mut self.appearance).apply(table, pack, (self.archetype.size, size), log);
        if let Some(size) = size {
            Arc::make_mut(&mut self.archetype).size = size;
        }
        if let Some(look) = table.get("look") {
            Arc::make_mut(&mut self.archetype).is_modelled =
                look.items().iter().any(|piece| piece.has("node"));
        }
        if let Some(solid) = log.read(table, "solid", Item::flag) {
            Arc::make_mut(&mut self.archetype).solid = solid;
        }
        if let Some(item) = table.get("socket") {
            log.check_keys(item, &keys::SOCKET);
            Arc::make_mut(&mut self.archetype).socket = Some(quantity::pose(item, log));
        }
        // Removals go first, so that one capacity can replace another whatever the order of the keys.
        let mut entries: Vec<&(Text, Item)> = log.entries(table, "with").iter().collect();
        entries.sort_by_key(|(name, item)| {
            (!item.is_false(), catalog.find_capacity(pack, &name.value).is_err())
        });
        for (name, item) in entries {
            self.apply_capacity(name, item, pack, catalog, log);
        }
        for path in log.texts(table, "hidden") {
            let hidden = log.ok_or_record(self.find_field(&path, pack, catalog));
            Arc::make_mut(&mut self.archetype).hidden.extend(hidden);
        }
    }

    fn apply_capacity(&mut self, name: &Text, item: &Item, pack: PackId, catalog: &Catalog, log: &mut Log) {
        let found = log.ok_or_record(name.locate(self.find_capacity(&name.value, pack, catalog)));
        let Some(kind) = found else { return self.is_broken = true };
        if item.is_false() {
            let kinds: Vec<KindId> =
                self.archetype.kinds.iter().copied().filter(|other| *other != kind).collect();
            Arc::make_mut(&mut self.archetype).set_kinds(catalog, kinds);
            self.settings.retain(|setting| setting.0 != kind);
            return self.references.retain(|reference| reference.0 != kind);
        }
        log.ok_or_record(name.locate(self.add(kind, catalog)));
        self.origins.push((kind, None, name.origin.clone()));
        if !matches!(item.value, Toml::Flag(true)) {
            for (key, value) in log.ok_or_record(item.table()).unwrap_or_default() {
                self.origins.push((kind, Some(key.value.clone()), value.origin.clone()));
                log.ok_or_record(self.set(kind, key, value, catalog));
            }
        }
    }

    /// Where the first of these fields that has a setting was set, or else where the capacity was named.
    pub(crate) fn origin_of<'a>(
        &'a self,
        kind: KindId,
        fields: impl Iterator<Item = &'a str>,
    ) -> Option<&'a Origin> {
        let find = |field| self.origins.iter().rfind(|entry| entry.0 == kind && entry.1.as_deref() == field);
        fields.map(Some).chain([None]).find_map(find).map(|(.., origin)| origin)
    }

    /// Finds a capacity by its name, or by the name of an interface that it implements on this object.
    fn find_capacity(&self, name: &str, pack: PackId, catalog: &Catalog) -> Result<KindId, Problem> {
        let provider = || self.archetype.provider(catalog.find_interface(pack, name).ok()?);
        match catalog.find_capacity(pack, name) {
            Ok(kind) if self.archetype.kinds.contains(&kind) => Ok(kind),
            Ok(kind) if catalog.kind(kind).name.pack == pack => Ok(kind),
            found => provider().map_or(found, Ok),
        }
    }

    pub(crate) fn add(&mut self, kind: KindId, catalog: &Catalog) -> Result<(), Problem> {
        if self.archetype.kinds.contains(&kind) {
            return Ok(());
        }
        let added = catalog.kind(kind);
        let shared = added.interfaces().find_map(|interface| {
            let rival = self.archetype.provider(interface)?;
            Some((rival, format!("give it the interface `{}`", catalog.interface(interface).name)))
        });
        let is_rival = |other: &&KindId| added.is_composite() && catalog.kind(**other).is_composite();
        let composite = self.archetype.kinds.iter().find(is_rival);
        let composite = composite.map(|rival| (*rival, "make it a relation over its parts".to_owned()));
        if let Some((rival, clash)) = shared.or(composite) {
            let rival = &catalog.kind(rival).name;
            return Err(Problem::new(format!("`{}` and `{rival}` both {clash}", added.name))
                .help(format!("take one away with `with.{rival} = false`")));
        }
        let kinds: Vec<KindId> = self.archetype.kinds.iter().copied().chain([kind]).collect();
        Arc::make_mut(&mut self.archetype).set_kinds(catalog, kinds);
        Ok(())
    }

    fn set(&mut self, kind: KindId, key: &Text, item: &Item, catalog: &Catalog) -> Result<(), Diagnostic> {
        let fields = &catalog.kind(kind).fields;
        let column = Field::position(fields, &key.value)
            .map_err(|problem| key.report(problem.within(&catalog.kind(kind).name)))?;
        let field = &fields[column];
        if field.value_type.scalar == Scalar::Object {
            let names = if field.value_type.is_list { item.items() } else { std::slice::from_ref(item) };
            self.references.retain(|reference| (reference.0, reference.1) != (kind, column));
            self.references.push((kind, column, names.iter().map(Item::text).collect::<Result<_, _>>()?));
            return Ok(());
        }
        let value = quantity::value(item, &field.value_type)?;
        field.validate(&value).map_err(|problem| item.origin.report(problem))?;
        self.settings.retain(|setting| (setting.0, setting.1) != (kind, column));
        self.settings.push((kind, column, value));
        Ok(())
    }

    fn find_field(
        &self,
        path: &Text,
        pack: PackId,
        catalog: &Catalog,
    ) -> Result<(KindId, usize), Diagnostic> {
        let (capacity, field) =
            path.value.rsplit_once('.').ok_or_else(|| path.error("write `capacity.field`"))?;
        let kind = path.locate(self.find_capacity(capacity, pack, catalog))?;
        if !self.archetype.kinds.contains(&kind) {
            return Err(path.error(format!("this has no `{capacity}` capacity")));
        }
        Ok((kind, path.locate(Field::position(&catalog.kind(kind).fields, field))?))
    }
}

fn label(item: &Item) -> Result<String, Diagnostic> {
    let text = item.text()?;
    crate::names::require_short("label", &text).map(|()| text.value)
}
