//! Fills a frame's panels for the chosen actor and the selected thing.

use storm_language::Localizer;
use storm_protocol::{Frame, Reading, Relation, Resource, Section, ThingId};
use storm_world::{Datum, ObjectId, Value, World};

use crate::presenter::{object, thing_id};
use crate::{ContentVersion, Sheet};

/// More relations than this could not be distinguished on a screen.
const RELATIONS_AT_MOST: usize = 200;

#[derive(Default)]
pub(crate) struct Focus {
    pub(crate) actor: Option<ThingId>,
    pub(crate) selected: Option<ThingId>,
    pub(crate) all_relations: bool,
}

impl Focus {
    pub(crate) fn fill_panels(
        &self,
        version: &ContentVersion,
        world: &World,
        localizer: &Localizer,
        frame: &mut Frame,
    ) {
        let resource = |part: ObjectId| {
            Some(Resource {
                thing: thing_id(world, part)?,
                label: localizer.label("", world.content().spec(part)?.short_name()).replace('_', " "),
                state: world.occupation(part).to_owned(),
                held: world.held_by(part).first().and_then(|(held, _)| thing_id(world, *held)),
            })
        };
        let resources = self.actor.into_iter().flat_map(|actor| world.resources(object(actor)));
        frame.resources = resources.filter_map(resource).collect();
        frame.sheet = self.selected.and_then(|thing| sheet(thing, version, world, localizer));
        let relation = |relation: ObjectId| {
            let (_, roles) = world.roles(relation).filter(|_| !world.is_structural(relation))?;
            let participants = roles.iter().flat_map(Value::objects).filter(|each| !world.is_resource(*each));
            Some(Relation {
                words: localizer.localize(&world.describe(relation)?),
                participants: participants.filter_map(|each| thing_id(world, each)).collect(),
            })
        };
        if self.all_relations {
            frame.relations = world.objects().filter_map(relation).take(RELATIONS_AT_MOST).collect();
        }
    }
}

fn sheet(
    thing: ThingId,
    version: &ContentVersion,
    world: &World,
    localizer: &Localizer,
) -> Option<storm_protocol::Sheet> {
    let sheet = Sheet::of(object(thing), version, world, localizer.audience)?;
    let reading = |(name, datum): (String, Datum)| Reading {
        words: localizer.datum(&datum),
        label: localizer.word(&name).replace('_', " "),
        unit: if let Datum::Quantity(_, unit) = datum { Some(unit.symbol()) } else { None },
        name,
    };
    let section = |section: crate::Section| Section {
        capacity: localizer.word(&section.capacity),
        is_suspended: section.is_suspended,
        readings: section.fields.into_iter().map(reading).collect(),
    };
    Some(storm_protocol::Sheet {
        thing,
        type_name: sheet.type_name,
        position: localizer.datum(&sheet.position),
        sections: sheet.capacities.into_iter().map(section).collect(),
        relations: sheet.relations.iter().map(|phrase| localizer.localize(phrase)).collect(),
    })
}
