//! Positions and orientations.
use glam::{DQuat, DVec3, EulerRot};
use serde::{Deserialize, Serialize};

/// A position and an orientation. Y is up, and an unturned object faces +Z.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    pub position: DVec3,
    pub rotation: DQuat,
}

impl Pose {
    pub fn at(position: DVec3) -> Self {
        Self { position, rotation: DQuat::IDENTITY }
    }

    /// `turn` is in radians about X, Y and Z. The turn about Z applies first and that about Y last.
    pub fn turned(position: DVec3, turn: DVec3) -> Self {
        Self { position, rotation: DQuat::from_euler(EulerRot::YXZ, turn.y, turn.x, turn.z) }
    }

    pub(crate) fn facing(position: DVec3, heading: f64) -> Self {
        Self { position, rotation: DQuat::from_rotation_y(heading) }
    }

    pub(crate) fn heading(self) -> f64 {
        let forward = self.rotation * DVec3::Z;
        libm::atan2(forward.x, forward.z)
    }

    pub(crate) fn apply(self, point: DVec3) -> DVec3 {
        self.position + self.rotation * point
    }

    /// Converts the pose `inner` from this pose's frame to the outer frame.
    pub fn then(self, inner: Self) -> Self {
        Self { position: self.apply(inner.position), rotation: (self.rotation * inner.rotation).normalize() }
    }

    pub fn inverse(self) -> Self {
        let rotation = self.rotation.conjugate();
        Self { position: rotation * -self.position, rotation }
    }

    /// Removes negative zeros, so that equal poses have equal bits.
    pub(super) fn normalised(self) -> Self {
        let rotation = DQuat::from_array(self.rotation.to_array().map(|part| part + 0.0));
        Self { position: self.position + 0.0, rotation }
    }
}
