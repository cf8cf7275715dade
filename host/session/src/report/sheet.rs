//! The details of an object, as `show` prints them.

use storm_world::{Audience, Datum, Dimension, ObjectId, Phrase, Unit, Value, World};

use crate::ContentVersion;

#[derive(Clone, Debug)]
pub struct Sheet {
    pub name: String,
    pub label: String,
    pub type_name: Option<String>,
    pub position: Datum,
    pub capacities: Vec<Section>,
    /// For a humanoid: each resource's name, whether it is free, busy or holding, and what it holds.
    pub resources: Vec<(String, &'static str, Option<String>)>,
    pub parts: Vec<String>,
    /// Includes the relations of the object's parts.
    pub relations: Vec<Phrase>,
}

/// The public fields of one capacity.
#[derive(Clone, Debug)]
pub struct Section {
    pub capacity: String,
    pub is_suspended: bool,
    pub fields: Vec<(String, Datum)>,
}

impl Sheet {
    pub(crate) fn of(
        object: ObjectId,
        version: &ContentVersion,
        world: &World,
        audience: Audience,
    ) -> Option<Self> {
        let spec = world.content().spec(object).filter(|_| world.exists(object))?;
        let short_name = |part: ObjectId| {
            world.content().spec(part).map(|spec| spec.short_name().to_owned()).unwrap_or_default()
        };
        let section = |id: &_| {
            let kind = world.catalog().kind(*id);
            let shown = kind.fields.iter().enumerate().filter(|(column, field)| {
                kind.is_public(*column)
                    && !field.detail
                    && version.shows((object, *id, *column), world, audience)
            });
            let fields = shown.filter_map(|(column, field)| {
                let value = world.field(object, *id, column)?;
                Some((field.name.clone(), world.datum(&value, &field.value_type.unit)))
            });
            Section {
                capacity: kind.name.short.clone(),
                is_suspended: world.is_suspended(object, *id),
                fields: fields.collect(),
            }
        };
        let resources = world.resources(object);
        let resource = |part: &ObjectId| {
            let held = world.held_by(*part).first().map(|(held, _)| world.name(*held));
            (short_name(*part), world.occupation(*part), held)
        };
        let mut relations: Vec<ObjectId> =
            [object].iter().chain(&spec.parts).flat_map(|each| world.relations_of(*each)).collect();
        relations.sort_unstable();
        relations.dedup();
        // A suspended relation freezes its members' fields, so it is listed too.
        let stalled = |relation: &ObjectId| {
            let is_suspended =
                *relation != object && world.is_suspended(*relation, world.roles(*relation)?.0);
            let capacity = is_suspended.then(|| world.name(*relation))?;
            Some(Section { capacity, is_suspended, fields: Vec::new() })
        };
        let sections = spec.archetype.kinds.iter().map(section);
        let parts = spec.parts.iter().filter(|part| world.exists(**part) && !resources.contains(part));
        let described = relations.iter().filter(|relation| !world.is_structural(**relation));
        let position = world.pose(object)?.position;
        Some(Self {
            name: spec.name.clone(),
            label: spec.label.clone(),
            type_name: spec.archetype.lineage.first().map(|name| name.short.clone()),
            position: world.datum(&Value::vector(position), &Unit::si(Dimension::LENGTH)),
            capacities: sections.chain(relations.iter().filter_map(stalled)).collect(),
            resources: resources.iter().map(resource).collect(),
            parts: parts.map(|part| short_name(*part)).collect(),
            relations: described.filter_map(|relation| world.describe(*relation)).collect(),
        })
    }
}
