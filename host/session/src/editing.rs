//! Edits a scenario's file for the viewer, and leaves the rest of it as it was written.

use glam::DVec3;
use storm_files::Location;
use storm_protocol::{Edit, FieldName, Spot, ThingId};
use storm_world::catalog::{Field, Kind};
use storm_world::{ObjectId, ObjectSpec, Pose, Scalar, Syntax, World, constant};
use toml_edit::{Array, InlineTable, Item, Table, TableLike, Value};

use crate::toml_file::{TomlFile, set, subtable};

/// An undo stack. For each edit, it holds the file's bytes before and after.
#[derive(Default)]
pub(crate) struct Editor(Vec<(Vec<u8>, Vec<u8>)>);

impl Editor {
    /// Applies an edit to the file, and returns a description of what was done.
    pub(crate) fn apply(&mut self, edit: &Edit, file: &Location, world: &World) -> Result<String, String> {
        let path = file.on_disk().ok_or(
            "this scenario is built in or bundled, so it cannot be edited: start your own with `storm new`",
        )?;
        let before = std::fs::read(path).map_err(|error| file.unreadable(&error).message)?;
        let write = |bytes: &[u8]| storm_files::write(path, bytes).map_err(|error| error.to_string());
        if let Edit::Undo = edit {
            let (earlier, _) = self
                .0
                .pop()
                .filter(|(_, after)| *after == before)
                .ok_or("there is no edit to undo, or the file has been changed since")?;
            return write(&earlier).map(|()| format!("took back the last edit of {file}"));
        }
        let mut toml = TomlFile::read(file)?;
        let objects = toml.document.entry("objects").or_insert(Item::Table(Table::new()));
        let done = change(edit, objects.as_table_like_mut().ok_or("`objects` is not a table")?, world)?;
        write(&toml.bytes())?;
        self.0.push((before, toml.bytes()));
        Ok(format!("{done} in {file}"))
    }
}

fn change(edit: &Edit, objects: &mut dyn TableLike, world: &World) -> Result<String, String> {
    let spec = |thing: &ThingId| world.content().objects.get(thing.index()).ok_or("that is no longer there");
    let whole = |thing: &ThingId| {
        let object = world.content().with_owners(ObjectId::authored(thing.index())).last();
        object.and_then(|object| world.content().spec(object)).ok_or("that is no longer there")
    };
    Ok(match edit {
        Edit::Add(kind, spot) => {
            let plain = kind.rsplit(':').next().unwrap_or(kind);
            let mut names =
                (1..).map(|count| if count == 1 { plain.to_owned() } else { format!("{plain}_{count}") });
            let name = names
                .find(|candidate| {
                    !objects.contains_key(candidate) && world.content().find(candidate).is_none()
                })
                .unwrap_or_default();
            let mut table = InlineTable::from_iter([("is", kind)]);
            place(&mut table, spot, None, world)?;
            table.fmt();
            objects.insert(&name, Item::Value(table.into()));
            format!("added {name}")
        }
        Edit::Move(thing, spot) => {
            let object = whole(thing)?;
            place(entry(objects, object)?, spot, Some(object), world)?;
            format!("moved {}", object.name)
        }
        Edit::Turn(thing, degrees) => {
            let object = whole(thing)?;
            let table: &mut dyn TableLike = entry(objects, object)?;
            let number = |item: &Item| item.as_float().or(item.as_integer().map(|whole| whole as f64));
            let earlier = table
                .get("turn")
                .map_or(Some(0.0), number)
                .ok_or("its `turn` is more than one number, so edit that in the file")?;
            set(table, "turn", rounded((earlier + f64::from(*degrees)).rem_euclid(360.0)));
            format!("turned {}", object.name)
        }
        Edit::Set(name, text) => {
            let (object, (kind, field)) = (spec(&name.thing)?, field_of(name, world)?);
            let value = field_value(field, text.trim(), world)?;
            let parts = object.name.split('.').skip(1).flat_map(|part| ["parts", part]);
            let mut table: &mut dyn TableLike = entry(objects, whole(&name.thing)?)?;
            for key in parts.chain(["with", &kind.name.short]) {
                table = subtable(table, key)?;
            }
            set(table, &field.name, value);
            format!("set {}.{}", object.name, field.name)
        }
        Edit::Remove(thing) => {
            entry(objects, whole(thing)?)?;
            objects.remove(&whole(thing)?.name);
            format!("removed {}", whole(thing)?.name)
        }
        Edit::Undo => String::new(),
    })
}

fn entry<'a>(objects: &'a mut dyn TableLike, spec: &ObjectSpec) -> Result<&'a mut dyn TableLike, String> {
    let table = objects.get_mut(&spec.name).and_then(Item::as_table_like_mut);
    table.ok_or_else(|| {
        format!(
            "{} has no entry of its own in the file: it is one of a `count`, or has just been removed",
            spec.name
        )
    })
}

fn rounded(number: f64) -> Value {
    let number = (number * 100.0).round() / 100.0 + 0.0;
    if number.fract() == 0.0 { (number as i64).into() } else { number.into() }
}

fn place(
    table: &mut dyn TableLike,
    spot: &Spot,
    moved: Option<&ObjectSpec>,
    world: &World,
) -> Result<(), String> {
    let mut at = Some(spot.position.as_dvec3().with_y(0.0))
        .filter(|position| position.is_finite())
        .ok_or("that is no place")?;
    match spot
        .on
        .map(|thing| ObjectId::authored(thing.index()))
        .and_then(|base| Some((world.content().spec(base)?, world.pose(base)?)))
    {
        Some((base, pose)) => {
            let mut beneath =
                std::iter::successors(Some(base), |above| world.content().spec(above.support_or_owner()?));
            if beneath.any(|below| moved.is_some_and(|object| object.name == below.name)) {
                return Err("a thing cannot be put on itself".to_owned());
            }
            let half = (base.archetype.size / 2.0 - 0.01).max(DVec3::ZERO);
            at = pose.inverse().then(Pose::at(at)).position.clamp(-half, half).with_y(0.0);
            set(table, "on", base.name.as_str().into());
        }
        None => drop(table.remove("on")),
    }
    set(table, "at", at.to_array().into_iter().map(rounded).collect::<Array>().into());
    Ok(())
}

fn field_of<'a>(name: &FieldName, world: &'a World) -> Result<(&'a Kind, &'a Field), String> {
    let kind = world
        .content()
        .objects
        .get(name.thing.index())
        .and_then(|spec| spec.archetype.kinds.get(name.section));
    let kind = world.catalog().kind(*kind.ok_or("that is no longer there")?);
    Ok((kind, &kind.fields[Field::position(&kind.fields, &name.field).map_err(|problem| problem.message)?]))
}

/// Parses and validates a typed value, so that an invalid value never reaches the file.
fn field_value(field: &Field, text: &str, world: &World) -> Result<Value, String> {
    let (kind, explain) =
        (&field.value_type, |problem: storm_world::Problem| storm_pack::Diagnostic::from(problem).brief());
    if kind.is_list || kind.scalar == Scalar::Vector {
        return Err(format!("`{}` is {kind}, so edit it in the file", field.name));
    }
    let bare: Option<f64> = text.parse().ok();
    let with_unit = if bare.is_some() { format!("{text} {}", kind.unit.symbol()) } else { text.to_owned() };
    let value = match kind.scalar {
        Scalar::Text => storm_world::Value::text(text),
        Scalar::Object => storm_world::Value::object(
            storm_world::Scope::of_scenario(world.content()).find_object(text).map_err(explain)?,
        ),
        _ => Syntax::parse(&with_unit).and_then(|syntax| constant(&syntax, Some(kind))).map_err(explain)?.0,
    };
    field.validate(&value).map_err(explain)?;
    Ok(match value {
        storm_world::Value::Flag(flag) => flag.into(),
        storm_world::Value::Number(number) if kind.unit.symbol().is_empty() && number.fract() == 0.0 => {
            (number as i64).into()
        }
        storm_world::Value::Number(number) if kind.unit.symbol().is_empty() => number.into(),
        storm_world::Value::Number(_) => with_unit.into(),
        _ => text.into(),
    })
}
