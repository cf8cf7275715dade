//! Turns a scenario's objects into content, by expanding their parts and resolving names.

use std::sync::Arc;

use storm_world::catalog::PackId;
use storm_world::{Content, Fact, ObjectId, ObjectSpec, Pose, Scope, Support, Value};

use crate::copies::Copies;
use crate::limits::{OBJECTS, PILE};
use crate::names::{require_name, require_short};
use crate::tree::{Item, Log, Text};
use crate::types::Types;
use crate::{Blueprint, Diagnostic, Origin};

/// The expanded objects, with the references that can be resolved only once all objects exist.
#[derive(Default)]
pub(crate) struct Objects {
    pub(crate) specs: Vec<ObjectSpec>,
    pub(crate) blueprints: Vec<Arc<Blueprint>>,
    supports: Vec<(ObjectId, Text)>,
    /// The names of objects whose definitions have errors.
    pub(crate) broken: Vec<String>,
}

impl Objects {
    /// Objects are added in the order of their names, so the order in the file has no effect on a run.
    pub(crate) fn expand(scenario: &Item, pack: PackId, types: &mut Types<'_>, log: &mut Log) -> Self {
        let mut entries: Vec<&(Text, Item)> = log.entries(scenario, "objects").iter().collect();
        entries.sort_by_key(|(name, _)| &name.value);
        let mut objects = Self::default();
        let mut groups = Vec::new();
        for (name, table) in &entries {
            log.ok_or_record(require_name(name));
            if require_short("name", name).is_err() {
                continue;
            }
            if !table.is_table() {
                let help =
                    "write `{ is = \"TYPE\" }`; the file's own keys, such as `start`, go above every table";
                log.push(table.expected("an object").help(help));
                continue;
            }
            let blueprint = types.object(table, pack, log);
            let copies = Copies::read(name, table, log);
            let count = copies.as_ref().map_or(1, |copies| copies.count);
            if count.saturating_mul(1 + blueprint.part_count) > OBJECTS - objects.specs.len() {
                log.push(name.error(format!("a scenario can have {OBJECTS} objects at most")));
                break;
            }
            objects.broken.extend(blueprint.is_broken.then(|| name.value.clone()));
            let blueprint = Arc::new(blueprint);
            if let Some(mut copies) = copies {
                for copy_name in (1..=count).map(|number| format!("{}_{number}", name.value)) {
                    if let Ok(position) = entries.binary_search_by_key(&&copy_name, |(name, _)| &name.value) {
                        let message = format!("one of the copies of `{}` has this name", name.value);
                        log.push(entries[position].0.error(message));
                    }
                    copies.objects.push(objects.add(&copy_name, &copy_name, None, &blueprint));
                }
                groups.push(copies);
                continue;
            }
            let object = objects.add(&name.value, &name.value, None, &blueprint);
            objects.supports.extend(log.read(table, "on", Item::text).map(|support| (object, support)));
        }
        Copies::place_all(&groups, &mut objects.specs, log);
        objects
    }

    /// The objects whose definitions have no errors.
    pub(crate) fn complete(&self) -> impl Iterator<Item = (ObjectId, &Blueprint)> {
        let all = self.blueprints.iter().enumerate().filter(|(_, blueprint)| !blueprint.is_broken);
        all.map(|(position, blueprint)| (ObjectId::authored(position), &**blueprint))
    }

    /// `label` applies unless the blueprint has one.
    fn add(
        &mut self,
        name: &str,
        label: &str,
        owner: Option<ObjectId>,
        blueprint: &Arc<Blueprint>,
    ) -> ObjectId {
        let object = ObjectId::authored(self.specs.len());
        let owner_label = owner.map_or("", |owner| &self.specs[owner.slot()].label);
        let label = blueprint
            .label
            .as_ref()
            .map_or_else(|| label.to_owned(), |own| own.replace("{owner}", owner_label));
        self.specs.push(ObjectSpec {
            name: name.to_owned(),
            label: label.clone(),
            archetype: blueprint.archetype.clone(),
            owner,
            parts: Vec::new(),
            pose: Pose::turned(blueprint.at.unwrap_or_default(), blueprint.turn),
            support: None,
            loose: blueprint.loose,
            joint: None,
            settings: blueprint.settings.clone(),
        });
        self.blueprints.push(blueprint.clone());
        for (part, part_blueprint) in &blueprint.parts {
            let part =
                self.add(&format!("{name}.{part}"), &format!("{label}.{part}"), Some(object), part_blueprint);
            self.specs[object.slot()].parts.push(part);
        }
        object
    }

    /// Resolves the objects' facts, joints, references and supports. Returns where each of the content's
    /// facts was written.
    pub(crate) fn resolve_references(
        &self,
        content: &mut Content,
        scenario_facts: Vec<Text>,
        log: &mut Log,
    ) -> Vec<Origin> {
        let mut facts = Vec::new();
        let mut compile = |text: &Text, scope: &Scope<'_>, log: &mut Log| {
            if log.is_full() {
                return;
            }
            let fact = text.locate(Fact::compile(&text.value, scope));
            let mentions_broken = self.broken.iter().any(|name| text.value.contains(&format!("{name}.")));
            let fact = if mentions_broken { fact.ok() } else { log.ok_or_record(fact) };
            facts.extend(fact.map(|fact| (fact, text.origin.clone())));
        };
        for (object, blueprint) in self.complete() {
            if log.is_full() {
                break;
            }
            for (pack, text) in &blueprint.facts {
                compile(text, &Scope::of_object(content, object, *pack), log);
            }
            let joint =
                blueprint.joint.as_ref().and_then(|joint| log.ok_or_record(joint.compile(content, object)));
            let mut settings = Vec::new();
            for (kind, column, names) in &blueprint.references {
                let scope = Scope::of_object(content, object, content.pack);
                let found = names
                    .iter()
                    .filter_map(|name| log.ok_or_record(name.locate(scope.find_object(&name.value))));
                let mut found = found.map(Value::object);
                let is_list = content.catalog.kind(*kind).fields[*column].value_type.is_list;
                let value = if is_list { Value::list(found) } else { found.next().unwrap_or_default() };
                settings.push((*kind, *column, value));
            }
            content.objects[object.slot()].joint = joint;
            content.objects[object.slot()].settings.extend(settings);
        }
        scenario_facts.iter().for_each(|text| compile(text, &Scope::of_scenario(content), log));
        for (object, name) in &self.supports {
            if log.is_full() {
                break;
            }
            log.ok_or_record(self.put_on(content, *object, name));
        }
        if let Some((_, name)) = self.supports.iter().find(|(top, _)| pile(content, *top).nth(PILE).is_some())
        {
            log.push(name.error(format!("a pile can have {PILE} objects at most")));
        }
        let origins: Vec<Origin>;
        (content.facts, origins) = facts.into_iter().unzip();
        origins
    }

    fn put_on(&self, content: &mut Content, object: ObjectId, name: &Text) -> Result<(), Diagnostic> {
        let base = name.locate(Scope::of_scenario(content).find_object(&name.value))?;
        if pile(content, base).any(|below| below == object) {
            return Err(name.error("this is a cycle: the object would be on top of itself"));
        }
        let at = self.blueprints[object.slot()].at;
        let half = content.objects[base.slot()].archetype.size / 2.0;
        if at.is_some_and(|at| at.x.abs() > half.x || at.z.abs() > half.z) {
            let error = name.error(format!("`at` puts this beside {}, not on it", name.value));
            return Err(error.help("with `on`, `at` is measured from the middle of that top"));
        }
        content.objects[object.slot()].support = Some(Support { object: base, is_exact: at.is_some() });
        Ok(())
    }
}

/// An object, and everything that it stands on or is a part of.
fn pile(content: &Content, top: ObjectId) -> impl Iterator<Item = ObjectId> {
    std::iter::successors(Some(top), |above| content.spec(*above)?.support_or_owner())
}
