//! Where an object goes when it is attached to another.

use glam::{DVec2, DVec3, Vec3Swizzles};
use itertools::Itertools;

use super::Pose;
use super::geometry::Volume;
use super::query::TOUCH;
use crate::declarations::Placement;
use crate::{ObjectId, World};

/// Room left between things that are laid side by side.
const GAP: f64 = 0.04;
const SPOTS_PER_SIDE: i32 = 12;

impl World {
    /// The pose that `object` should take, in `carrier`'s frame.
    pub fn placed(&self, object: ObjectId, carrier: ObjectId, placement: Placement) -> Pose {
        let (Some(volume), Some(base)) = (self.volume(object), self.volume(carrier)) else {
            return Pose::default();
        };
        let present = base.pose.inverse().then(volume.pose);
        let is_on_top = (volume.bottom() - base.top()).abs() <= TOUCH
            && base.footprint().distance(volume.centre().xz()) <= TOUCH;
        match placement {
            Placement::Keep => present,
            Placement::Top if is_on_top => present,
            Placement::Top => self.free_spot(object, carrier, Pose::at(present.position)),
            Placement::Socket => {
                let moved = self.content.moved_sockets.get().and_then(|moved| moved.get(&carrier).copied());
                let socket = moved.or_else(|| self.content.spec(carrier)?.archetype.socket);
                socket.unwrap_or(Pose::at(DVec3::Y * base.size.y))
            }
        }
    }

    /// A fastening may shift a part out of its socket. If `authored` has the part at that very socket, this gives the
    /// carrier, and the socket from which the same shift would take the part to its authored place.
    pub(crate) fn socket_for_authored_place(
        &self,
        part: ObjectId,
        authored: &Self,
    ) -> Option<(ObjectId, Pose)> {
        let body = self.state.space.body(part).filter(|body| body.shift.position != DVec3::ZERO)?;
        let (carrier, attachment) = (body.carrier?, self.definition(body.attachment?)?.attachment?);
        let socket = authored.pose(carrier)?.apply(body.frame.position);
        let is_at_socket = socket.distance(authored.pose(part)?.position) <= TOUCH / 10.0;
        let moved = Pose { position: body.frame.apply(-body.shift.position), ..body.frame };
        (is_at_socket && matches!(attachment.placement, Placement::Socket)).then_some((carrier, moved))
    }

    /// The free spot on `carrier`'s top that is nearest to `wanted`, both in `carrier`'s frame.
    /// On a full top, things overlap rather than being refused.
    pub(crate) fn free_spot(&self, object: ObjectId, carrier: ObjectId, wanted: Pose) -> Pose {
        let (Some(object_volume), Some(base)) = (self.volume(object), self.volume(carrier)) else {
            return wanted;
        };
        let half = |pose: Pose, size: DVec3| Volume { pose, size }.half_bounds().xz();
        let own_half = half(wanted, object_volume.size);
        let limit = (base.size.xz() / 2.0 - own_half - GAP / 2.0).max(DVec2::ZERO);
        let ideal = wanted.position.xz().clamp(-limit, limit);
        let step = (limit / f64::from(SPOTS_PER_SIDE) * 2.0).min(own_half + GAP);

        let is_other = |other: ObjectId| other != carrier && !self.with_carriers(other).contains(&object);
        let is_on_top = |volume: &Volume| (volume.bottom() - base.top()).abs() < GAP;
        let searched = (step * f64::from(SPOTS_PER_SIDE) + own_half).length();
        let taken: Vec<(DVec2, DVec2)> = self
            .around(base.pose.apply(DVec3::new(ideal.x, 0.0, ideal.y)).xz(), searched, is_other)
            .into_iter()
            .filter(|(_, volume)| is_on_top(volume))
            .map(|(_, volume)| (base.pose.inverse().then(volume.pose), volume.size))
            .map(|(pose, size)| (pose.position.xz(), half(pose, size) + own_half + GAP))
            .collect();

        let range = || -SPOTS_PER_SIDE..=SPOTS_PER_SIDE;
        let offsets =
            range().flat_map(|x| range().map(move |z| DVec2::new(f64::from(x), f64::from(z)) * step));
        let mut spots: Vec<DVec2> = offsets.map(|offset| (ideal + offset).clamp(-limit, limit)).collect();
        spots.sort_by(|one, other| one.distance_squared(ideal).total_cmp(&other.distance_squared(ideal)));
        let is_free =
            |spot: &DVec2| !taken.iter().any(|(centre, room)| (*spot - *centre).abs().cmplt(*room).all());
        let spot = spots.into_iter().find(is_free).unwrap_or(ideal);
        Pose { position: DVec3::new(spot.x, base.size.y, spot.y), ..wanted }
    }
}
