//! Follows a run, and presents only the things that may have changed. Most of a large set stands still.

use std::collections::BTreeMap;

use storm_protocol::{Body, FrameChanges};
use storm_world::{Inputs, ObjectId, TimeDependence, World};

use super::{Presenter, object};

/// The things that have dials, by what the dials read. Those under None may change in any tick.
pub(super) type Dialled = BTreeMap<Option<Inputs>, Vec<ObjectId>>;

/// What one viewer was last shown of a run. It must stay with one presenter.
#[derive(Default)]
pub struct Follower {
    gesturing: Vec<ObjectId>,
    /// The things that were walking, gesturing or at work.
    lively: Vec<ObjectId>,
    earlier: Option<World>,
}

impl Presenter {
    /// How the bodies change from each world to the next.
    pub fn changes(&self, worlds: impl Iterator<Item = World>) -> impl Iterator<Item = FrameChanges> {
        let mut follower = Follower::default();
        worlds.map(move |world| self.follow(&mut follower, world))
    }

    /// The bodies that may differ from what the follower was last shown. At first, that is all of them.
    pub(crate) fn follow(&self, follower: &mut Follower, world: World) -> FrameChanges {
        let earlier = follower.earlier.take();
        if earlier.as_ref().is_none_or(|earlier| !world.has_same_objects(earlier)) {
            follower.gesturing = self.gesturing(&world);
        }
        let mut stale =
            earlier.map_or_else(|| self.things().collect(), |earlier| self.stale(&earlier, &world));
        stale.append(&mut follower.lively);
        let bodies = self.bodies(&world, stale, &follower.gesturing);
        let is_lively = |body: &Body| body.pace > 0.0 || body.doing.is_some() || !body.acts.is_empty();
        let lively = bodies.iter().filter(|(_, body)| body.as_ref().is_some_and(is_lively));
        follower.lively.extend(lively.map(|(thing, _)| object(*thing)));
        FrameChanges { tick: follower.earlier.insert(world).tick(), bodies }
    }

    fn stale(&self, earlier: &World, world: &World) -> Vec<ObjectId> {
        let mut stale = world.moved_since(earlier);
        stale.extend(world.related_since(earlier).chain(world.walkers()));
        for (inputs, things) in self.dialled.get_or_init(|| self.group_dials()) {
            if inputs.as_ref().is_none_or(|inputs| inputs.may_differ(world, earlier)) {
                stale.extend(things);
            }
        }
        stale
    }

    /// Whether a dial may change with the time alone, in a way that its viewer cannot foresee.
    pub(crate) fn has_unsteady_dials(&self) -> bool {
        let unstamped = self.dialled.get_or_init(|| self.group_dials()).get(&None).into_iter().flatten();
        let cues = unstamped.filter_map(|thing| self.scenario.appearances.cues(*thing));
        cues.flat_map(|cues| cues.dials.iter().flatten())
            .any(|dial| dial.time_dependence() == TimeDependence::Nonlinear)
    }

    fn group_dials(&self) -> Dialled {
        let mut dialled = Dialled::new();
        for thing in self.things() {
            if let Some(cues) = self.scenario.appearances.cues(thing).filter(|cues| !cues.dials.is_empty()) {
                let inputs = Inputs::of(cues.dials.iter().flatten(), &self.scenario.content.catalog);
                dialled.entry(inputs).or_default().push(thing);
            }
        }
        dialled
    }
}
