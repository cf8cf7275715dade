//! Turns a scenario's objects into content, by expanding their parts and resolving names.

use std::sync::Arc;

use storm_world::catalog::{KindId, PackId};
use storm_world::{
    Content, Expression, Fact, Joint, ObjectId, ObjectSpec, Pose, Problem, Scope, Support, Value,
};

use crate::blueprint::JointSpec;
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
            if table.table().is_err() {
                let help =
                    "write `{ is = \"TYPE\" }`; the file's own keys, such as `start`, go above every table"
                        .to_owned();
                log.0.push(Diagnostic { help: Some(help), ..table.expected("an object") });
                continue;
            }
            let blueprint = types.object(table, pack, log);
            let copies = Copies::read(name, table, log);
            let count = copies.as_ref().map_or(1, |copies| copies.count);
            if count.saturating_mul(1 + blueprint.part_count) > OBJECTS - objects.specs.len() {
                log.0.push(
                    name.report(Problem::new(format!("a scenario can have {OBJECTS} objects at most"))),
                );
                break;
            }
            objects.broken.extend(blueprint.is_broken.then(|| name.value.clone()));
            let blueprint = Arc::new(blueprint);
            if let Some(mut copies) = copies {
                for copy_name in (1..=count).map(|number| format!("{}_{number}", name.value)) {
                    if let Ok(position) = entries.binary_search_by_key(&&copy_name, |(name, _)| &name.value) {
                        log.0.push(entries[position].0.report(Problem::new(format!(
                            "one of the copies of `{}` has this name",
                            name.value
                        ))));
                    }
                    copies.objects.push(objects.add(&copy_name, &copy_name, None, blueprint.clone()));
                }
                groups.push(copies);
                continue;
            }
            let object = objects.add(&name.value, &name.value, None, blueprint);
            objects.supports.extend(log.read(table, "on", Item::text).map(|support| (object, support)));
        }
        Copies::place_all(&groups, &mut objects.specs, log);
        objects
    }

    fn add(
        &mut self,
        name: &str,
        default_label: &str,
        owner: Option<ObjectId>,
        blueprint: Arc<Blueprint>,
    ) -> ObjectId {
        let position = self.specs.len();
        let label = blueprint.label.clone().unwrap_or_else(|| default_label.to_owned());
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
            let part = self.add(
                &format!("{name}.{part}"),
                &format!("{label}.{part}"),
                Some(ObjectId::authored(position)),
                part_blueprint.clone(),
            );
            self.specs[position].parts.push(part);
        }
        ObjectId::authored(position)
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
            let fact = Fact::compile(&text.value, scope).map_err(|problem| text.report(problem));
            let mentions_broken = self.broken.iter().any(|name| text.value.contains(&format!("{name}.")));
            facts.extend(
                if mentions_broken { fact.ok() } else { log.ok_or_record(fact) }
                    .map(|fact| (fact, text.origin.clone())),
            );
        };
        for (position, blueprint) in
            self.blueprints.iter().enumerate().filter(|(_, blueprint)| !blueprint.is_broken)
        {
            if log.is_full() {
                break;
            }
            let object = ObjectId::authored(position);
            blueprint
                .facts
                .iter()
                .for_each(|(pack, text)| compile(text, &Scope::of_object(content, object, *pack), log));
            let joint =
                blueprint.joint.as_ref().and_then(|text| log.ok_or_record(joint(text, content, object)));
            let mut settings: Vec<(KindId, usize, Value)> = Vec::new();
            for (kind, column, names) in &blueprint.references {
                let scope = Scope::of_object(content, object, content.pack);
                let found = names.iter().filter_map(|name| {
                    log.ok_or_record(scope.find_object(&name.value).map_err(|problem| name.report(problem)))
                });
                let mut found = found.map(Value::object);
                let is_list = content.catalog.kind(*kind).fields[*column].value_type.is_list;
                settings.push((
                    *kind,
                    *column,
                    if is_list { Value::list(found) } else { found.next().unwrap_or_default() },
                ));
            }
            content.objects[position].joint = joint;
            content.objects[position].settings.extend(settings);
        }
        scenario_facts.iter().for_each(|text| compile(text, &Scope::of_scenario(content), log));
        for (object, name) in &self.supports {
            if log.is_full() {
                break;
            }
            log.ok_or_record(self.put_on(content, *object, name));
        }
        let pile = |top: ObjectId| {
            std::iter::successors(Some(top), |above| content.spec(*above)?.support_or_owner())
        };
        if let Some((_, name)) = self.supports.iter().find(|(top, _)| pile(*top).nth(PILE).is_some()) {
            log.0.push(name.report(Problem::new(format!("a pile can have {PILE} objects at most"))));
        }
        let origins: Vec<Origin>;
        (content.facts, origins) = facts.into_iter().unzip();
        origins
    }

    fn put_on(&self, content: &mut Content, object: ObjectId, name: &Text) -> Result<(), Diagnostic> {
        let base =
            Scope::of_scenario(content).find_object(&name.value).map_err(|problem| name.report(problem))?;
        let beneath = |above: &ObjectId| content.spec(*above)?.support_or_owner();
        if std::iter::successors(Some(base), beneath).any(|below| below == object) {
            return Err(name.report(Problem::new("this is a cycle: the object would be on top of itself")));
        }
        let (at, half) =
            (self.blueprints[object.slot()].at, content.objects[base.slot()].archetype.size / 2.0);
        if at.is_some_and(|at| at.x.abs() > half.x || at.z.abs() > half.z) {
            let problem = Problem::new(format!("`at` puts this beside {}, not on it", name.value));
            return Err(name
                .report(problem.help("with `on`, `at` is measured from the middle of that top".to_owned())));
        }
        let is_exact = at.is_some();
        content.objects[object.slot()].support = Some(Support { object: base, is_exact });
        Ok(())
    }
}

/// In a joint's expression, `self` is the part's owner.
fn joint(text: &JointSpec, content: &Content, part: ObjectId) -> Result<Joint, Diagnostic> {
    let owner = content.spec(part).and_then(|spec| spec.owner).unwrap_or(part);
    let amount = Expression::compile(
        &text.amount.value,
        &Scope::of_object(content, owner, text.pack),
        Some(&text.value_type()),
    );
    Ok(Joint {
        axis: text.axis,
        is_hinge: text.is_hinge,
        amount: amount.map_err(|problem| text.amount.report(problem))?,
    })
}
