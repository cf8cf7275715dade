//! Carries live state into edited content with a three-way merge of each field: its starting value before the
//! edit, its starting value after the edit, and its live value.

use std::collections::{BTreeMap, BTreeSet};

use super::field_mapping::FieldMapping;
use super::snapshot::{InstanceRecord, ObjectRecord};
use super::{Instance, MigrationData, reason};
use crate::catalog::{Kind, KindId};
use crate::{Content, ObjectId, Problem, Scalar, Value, World};

/// Maps the objects and kinds of the old content to those of the edited content.
pub(crate) struct Successors<'a> {
    pub(crate) old: &'a Content,
    pub(crate) new: &'a Content,
    kinds: Vec<Option<KindId>>,
}

pub(crate) struct Merged {
    pub(crate) world: World,
    pub(crate) migration_data: Vec<MigrationData>,
    /// Field changes that must be written through the engine, so that their watchers are notified.
    pub(crate) edits: Vec<(Instance, usize, Value)>,
    pub(crate) notes: BTreeSet<String>,
}

impl<'a> Successors<'a> {
    /// A kind whose pack was renamed, or that moved to another, is still the same kind.
    pub(crate) fn new(old: &'a Content, new: &'a Content) -> Self {
        let is_old = |name: &str| old.catalog.kinds().any(|(_, kind)| kind.name.full == name);
        let successor = |(_, earlier): (KindId, &Kind)| {
            let shape = |kind: &Kind| (kind.is_given_by_content(), kind.is_composite());
            let is_alike =
                |kind: &Kind| kind.name.short == earlier.name.short && shape(kind) == shape(earlier);
            let alike = || new.catalog.kinds().filter(|(_, kind)| is_alike(kind));
            let same = alike().find(|(_, kind)| kind.name.full == earlier.name.full);
            same.or_else(|| alike().find(|(_, kind)| !is_old(&kind.name.full))).map(|(id, _)| id)
        };
        Self { old, new, kinds: old.catalog.kinds().map(successor).collect() }
    }

    pub(crate) fn kind(&self, old: KindId) -> Option<KindId> {
        self.kinds[old.index()]
    }

    /// None for a relation.
    pub(crate) fn object(&self, old: ObjectId) -> Option<ObjectId> {
        self.new.find(&self.old.spec(old)?.name)
    }

    pub(crate) fn predecessor(&self, new: ObjectId) -> Option<ObjectId> {
        self.old.find(&self.new.spec(new)?.name)
    }

    /// The id that an object or a continuing relation has after the edit.
    pub(crate) fn id(&self, old: ObjectId) -> Option<ObjectId> {
        self.old.successor(self.new, old)
    }

    pub(crate) fn value(&self, old: &Value) -> Value {
        old.map_objects(&|id| self.id(id))
    }
}

struct Merger<'a> {
    live: &'a World,
    /// The initial worlds before and after the edit, without their starting facts.
    before: &'a World,
    after: &'a World,
    successors: &'a Successors<'a>,
    migration_data: Vec<MigrationData>,
    edits: Vec<(Instance, usize, Value)>,
    notes: BTreeSet<String>,
}

impl World {
    /// Whatever the new content has no place for must have been ended or removed already.
    pub(crate) fn merge(
        &self,
        before: &Self,
        after: &Self,
        successors: &Successors<'_>,
    ) -> Result<Merged, Problem> {
        let (migration_data, edits, notes) = Default::default();
        let mut merger = Merger { live: self, before, after, successors, migration_data, edits, notes };
        let mut snapshot = self.snapshot();
        snapshot.seed = after.state.seed;
        snapshot.objects.iter_mut().try_for_each(|record| merger.object(record))?;
        let (world, _) =
            Self::rebuild(&after.content, &snapshot).map_err(|error| Problem::new(error.to_string()))?;
        Ok(Merged { world, migration_data: merger.migration_data, edits: merger.edits, notes: merger.notes })
    }
}

impl Merger<'_> {
    fn object(&mut self, record: &mut ObjectRecord) -> Result<(), Problem> {
        let Successors { old, new, .. } = *self.successors;
        let renamed = |name: &str| {
            let (kind, _) = old.catalog.kinds().find(|(_, kind)| kind.name.full == name)?;
            Some(new.catalog.kind(self.successors.kind(kind)?).name.full.clone())
        };
        record.regrouped = record.regrouped.iter().filter_map(|name| renamed(name)).collect();
        if let Some(relation_state) = &mut record.bond {
            relation_state.kind = renamed(&relation_state.kind).unwrap_or_default();
        }
        let mut earlier = std::mem::take(&mut record.kinds);
        for kind in self.live.state.kinds(record.id) {
            let Some(object) = self.successors.id(record.id) else { continue };
            let Some(successor) = self.successors.kind(*kind).map(|kind| Instance { kind, object }) else {
                continue;
            };
            let is_kept =
                new.spec(successor.object).is_none_or(|spec| spec.archetype.kinds.contains(&successor.kind));
            if let Some(mut stored) = earlier.remove(&old.catalog.kind(*kind).name.full).filter(|_| is_kept) {
                stored.fields =
                    self.fields(Instance { kind: *kind, object: record.id }, successor, &stored.fields)?;
                self.revive(record.id, &mut stored);
                record.kinds.insert(new.catalog.kind(successor.kind).name.full.clone(), stored);
            }
        }
        Ok(())
    }

    fn revive(&mut self, object: ObjectId, stored: &mut InstanceRecord) {
        if std::mem::take(&mut stored.suspended) {
            stored.stirred |= std::mem::take(&mut stored.missed) | reason::CHANGE;
            self.notes.insert(format!("{} is no longer suspended", self.live.name(object)));
        }
    }

    /// Returns the live values that are kept, under their new names. It also queues the edits and the
    /// migration hooks.
    fn fields(
        &mut self,
        instance: Instance,
        successor: Instance,
        stored: &BTreeMap<String, Value>,
    ) -> Result<BTreeMap<String, Value>, Problem> {
        let old = self.live.catalog().kind(instance.kind);
        let new = self.after.catalog().kind(successor.kind);
        let FieldMapping { kept, hooks, unplaced } = new.map_stored_fields(stored, Some(old));
        let earlier_column = |name: &str| old.fields.iter().position(|field| field.name == name).unwrap_or(0);
        let is_untouched =
            |name: &str| starting_value(self.before, instance, earlier_column(name)) == stored[name];
        let is_edited = |name: &str, column: usize| {
            self.successors.value(authored_value(self.before, instance, earlier_column(name)))
                != *authored_value(self.after, successor, column)
        };
        // A relation has no starting values to compare with, so all its live values are kept.
        let spec = self.after.content.spec(successor.object);
        let is_authored = spec.is_some();
        let path = |name: &str| match is_authored {
            true => format!("{}.{}.{name}", self.live.name(instance.object), new.name),
            false => format!("{}.{name}", new.name),
        };
        for (name, misfit) in unplaced.into_iter().filter(|(name, _)| !is_untouched(name)) {
            let was_set = |column: usize| {
                spec.is_some_and(|spec| {
                    is_edited(name, column) && spec.setting(successor.kind, column).is_some()
                })
            };
            match misfit {
                None => {
                    _ = self.notes.insert(format!("`{}.{name}` is gone, and its values with it", new.name))
                }
                Some(_) if new.fields.iter().position(|field| field.name == name).is_some_and(was_set) => {}
                Some(problem) => {
                    let has_code = new.code.is_some();
                    let remedy =
                        if has_code { "give the plugin a migration" } else { "set a value that fits" };
                    let help = format!("{remedy}, rename the field, or rewind to before it changed");
                    let context = format!("cannot keep `{}` under `{}`", path(name), new.origin);
                    return Err(problem.within(context).help(help));
                }
            }
        }
        let mut fields = BTreeMap::new();
        for (column, field) in new.fields.iter().enumerate() {
            let source = kept.iter().find(|(kept_column, _)| *kept_column == column).map(|(_, name)| *name);
            fields.extend(source.map(|name| (field.name.clone(), stored[name].clone())));
            let applies =
                is_authored && source.is_none_or(|name| is_edited(name, column) || is_untouched(name));
            let value = starting_value(self.after, successor, column);
            if applies && source.is_none_or(|name| self.successors.value(&stored[name]) != value) {
                if source.is_some_and(|name| is_edited(name, column))
                    && !field.hidden
                    && !self.after.is_hidden(successor.object, successor.kind, column)
                {
                    let text =
                        self.after.datum(&value, &field.value_type.unit).to_english(crate::Audience::Trainee);
                    self.notes.insert(format!("{} is now {text}", path(&field.name)));
                }
                self.edits.push((successor, column, value));
            }
        }
        for (topic, values) in hooks {
            let arguments = values.iter().map(|value| self.successors.value(value)).collect();
            self.migration_data.push(MigrationData { receiver: successor, topic, arguments });
        }
        Ok(fields)
    }
}

fn authored_value(start: &World, instance: Instance, column: usize) -> &Value {
    let setting = start.content.spec(instance.object).and_then(|spec| spec.setting(instance.kind, column));
    setting.unwrap_or(&start.catalog().kind(instance.kind).fields[column].default)
}

/// A field's value after the capacity's first step. Relation ids mean nothing in another run, so a field of
/// objects gives its authored value instead.
fn starting_value(start: &World, instance: Instance, column: usize) -> Value {
    let is_plain = start.catalog().kind(instance.kind).fields[column].value_type.scalar != Scalar::Object
        && start.content.spec(instance.object).is_some();
    let stepped = start.state.cell(instance.object, instance.kind, column).filter(|_| is_plain);
    stepped.unwrap_or(authored_value(start, instance, column)).clone()
}
