//! Plots one field over the whole run. The past is simulated again, so any field can be chosen at any time.

use storm_behavior::Trace;
use storm_protocol::{FieldName, Update};
use storm_sim::Simulation;
use storm_world::catalog::Field;
use storm_world::{Audience, Unit, World, seconds_in};

use crate::ContentVersion;
use crate::presenter::object;
use crate::run::Run;

pub(crate) struct Plot {
    /// The names of the object, the kind and the field. Ids would not survive a reload.
    names: [String; 3],
    unit: Unit,
    audience: Audience,
    /// A run of equal values is stored as its first and last points.
    points: Vec<[f64; 2]>,
    next_tick: u64,
    /// The simulation at the tick before `next_tick`, while that tick is in the past.
    past: Option<Simulation>,
    unsent: Option<usize>,
}

impl Plot {
    pub(crate) fn of(name: &FieldName, world: &World, audience: Audience) -> Option<Self> {
        let object = object(name.thing);
        let kind = *world.content().spec(object)?.archetype.kinds.get(name.section)?;
        let fields = &world.catalog().kind(kind).fields;
        let column = Field::position(fields, &name.field).ok()?;
        world.catalog().kind(kind).is_public(column).then(|| Self {
            names: [world.name(object), world.catalog().kind(kind).name.full.clone(), name.field.clone()],
            unit: fields[column].value_type.unit.clone(),
            audience,
            points: Vec::new(),
            next_tick: 0,
            past: None,
            unsent: Some(0),
        })
    }

    /// Drops the points from this tick on, because the run has changed there.
    pub(crate) fn forget_from(&mut self, tick: u64) {
        if tick < self.next_tick {
            self.points.retain(|point| point[0] < seconds_in(tick));
            // The last point of a run of equal values may have been dropped too, so the previous tick is
            // sampled again.
            (self.next_tick, self.past, self.unsent) = (tick.saturating_sub(1), None, Some(0));
        }
    }

    /// Takes up to `ticks` more samples.
    pub(crate) fn extend(&mut self, run: &Run<'_>, ticks: u64) {
        let (history, end) = (&run.history, &run.simulation);
        let first = history.first_tick();
        let last = end.world().tick();
        let start = self.next_tick.max(first);
        for tick in start..(start + ticks).min(last + 1) {
            match &mut self.past {
                _ if tick == last => self.past = None,
                Some(past) => drop(history.replay(past, Trace::None)),
                None => self.past = Some(history.simulation_at(tick)),
            }
            let world = self.past.as_ref().unwrap_or(end).world();
            if let Some(value) = self.sample(history.version_at(tick), world) {
                self.push([seconds_in(tick), self.unit.value_in_unit(value)]);
            }
            self.next_tick = tick + 1;
        }
    }

    fn sample(&self, version: &ContentVersion, world: &World) -> Option<f64> {
        let [object, kind, field] = &self.names;
        let object = world.content().find(object)?;
        let mut kinds = world.content().spec(object)?.archetype.kinds.iter();
        let kind = *kinds.find(|candidate| world.catalog().kind(**candidate).name.full == *kind)?;
        let column = Field::position(&world.catalog().kind(kind).fields, field).ok()?;
        let value = world.field(object, kind, column)?;
        version.shows((object, kind, column), world, self.audience).then(|| value.as_number())
    }

    fn push(&mut self, point: [f64; 2]) {
        if matches!(self.points.as_slice(), [.., one, other] if one[1] == point[1] && other[1] == point[1]) {
            self.points.pop();
        }
        self.unsent = Some(self.unsent.unwrap_or(usize::MAX).min(self.points.len()));
        self.points.push(point);
    }

    pub(crate) fn take_update(&mut self) -> Option<Update> {
        self.unsent.take().map(|kept| Update::Plot { kept, points: self.points[kept..].to_vec() })
    }
}
