//! Answers a plugin's queries during a call. `wit/storm.wit` documents each query.

use glam::{DVec3, Vec3Swizzles};

use super::columns::object;
use crate::ObjectId;
use crate::catalog::{InterfaceId, Name};
use crate::limits::EXTENT;
use crate::plugin::{Caller, Surroundings, Trap};

impl Surroundings {
    /// A random number. It is keyed by names, so that adding an object does not change the numbers of other
    /// objects.
    pub fn chance(&self, id: u64) -> Result<u64, Trap> {
        let world = &self.world;
        let mut hasher = blake3::Hasher::new();
        for number in [world.state.seed, world.state.tick, u64::from(self.round)] {
            hasher.update(&number.to_le_bytes());
        }
        hasher.update(self.name().full.as_bytes());
        // A relation has no name of its own, so its participants' names are used too.
        let subject = object(id, &world.state)?;
        let relation = subject.filter(|subject| world.content.spec(*subject).is_none());
        let participants = relation.into_iter().flat_map(|relation| world.state.participants(relation));
        for named in subject.into_iter().chain(participants) {
            hasher.update(&[0]).update(world.name(named).as_bytes());
        }
        let mut bits: [u8; 8] = [0; 8];
        hasher.finalize_xof().fill(&mut bits);
        Ok(u64::from_le_bytes(bits))
    }

    pub fn nearby(&self, centre: [f64; 3], radius: f64, interface: &str) -> Result<Vec<u64>, Trap> {
        let found = self.world.nearby(point(centre)?, length(radius)?, self.interface(interface)?);
        Ok(found.into_iter().map(|object| ObjectId::bits(Some(object))).collect())
    }

    pub fn cast_ray(&self, start: [f64; 3], end: [f64; 3]) -> Result<Option<(u64, f64)>, Trap> {
        let hit = self.world.cast_ray(point(start)?, point(end)?);
        Ok(hit.map(|(object, distance)| (ObjectId::bits(Some(object)), distance)))
    }

    pub fn below(&self, id: u64, interface: &str) -> Result<(u64, f64), Trap> {
        let interface = self.interface(interface)?;
        let (support, distance) =
            object(id, &self.world.state)?.map_or((None, 0.0), |object| self.world.below(object, interface));
        Ok((ObjectId::bits(support), distance))
    }

    pub fn path_length(
        &self,
        walker: u64,
        goal: u64,
        place: [f64; 3],
        within: f64,
    ) -> Result<Option<f64>, Trap> {
        let (walker, goal) = (object(walker, &self.world.state)?, object(goal, &self.world.state)?);
        let place = point(place)?;
        let within = length(within)?;
        Ok(walker.and_then(|walker| {
            let mut points = self.world.plan_route(walker, goal, place, within)?.waypoints;
            points.push(self.world.pose(walker)?.position.xz());
            Some(points.windows(2).map(|leg| leg[0].distance(leg[1])).sum())
        }))
    }

    fn interface(&self, name: &str) -> Result<InterfaceId, Trap> {
        self.world.catalog().find_interface(self.name().pack, name).map_err(|problem| Trap(problem.message))
    }

    fn name(&self) -> &Name {
        match self.caller {
            Caller::Kind(kind) => &self.world.catalog().kind(kind).name,
            Caller::Node(node) => &self.world.catalog().node(node).name,
        }
    }
}

fn point(coordinates: [f64; 3]) -> Result<DVec3, Trap> {
    coordinates.into_iter().try_for_each(|coordinate| length(coordinate.abs()).map(|_| ()))?;
    Ok(DVec3::from_array(coordinates))
}

fn length(metres: f64) -> Result<f64, Trap> {
    let is_sound = (0.0..=2.0 * EXTENT).contains(&metres);
    is_sound.then_some(metres).ok_or_else(|| Trap(format!("it asked about a distance of {metres} m")))
}
