//! Two-bone inverse kinematics, for arms and legs.
use glam::Vec3;

/// Where the middle joint of two bones goes, so that they run from `root` to `end`. It bends towards
/// `pole`. Bones that are too short are stretched.
pub(super) fn middle_joint(root: Vec3, end: Vec3, [upper, lower]: [f32; 2], pole: Vec3) -> Vec3 {
    let direction = (end - root).normalize_or(Vec3::NEG_Y);
    let distance = root.distance(end).max(1e-6);
    if distance >= upper + lower {
        return root + direction * distance * upper / (upper + lower);
    }
    let along =
        ((distance * distance + upper * upper - lower * lower) / (2.0 * distance)).clamp(-upper, upper);
    let aside = pole.reject_from_normalized(direction).normalize_or(direction.any_orthonormal_vector());
    root + direction * along + aside * (upper * upper - along * along).sqrt()
}

/// An elbow hangs down, out and back.
pub(super) fn elbow_pole(side: f32) -> Vec3 {
    Vec3::new(0.45 * side, -0.7, if side == 0.0 { 0.3 } else { -0.55 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bones_keep_their_lengths_and_bend_towards_the_pole() {
        let (root, end) = (Vec3::new(0.2, 1.4, 0.0), Vec3::new(0.1, 1.1, 0.35));
        let elbow = middle_joint(root, end, [0.29, 0.33], Vec3::NEG_Y);
        assert!((elbow.distance(root) - 0.29).abs() < 1e-5 && (elbow.distance(end) - 0.33).abs() < 1e-5);
        assert!(elbow.y < root.midpoint(end).y);
    }

    #[test]
    fn a_target_at_the_root_or_out_of_reach_gives_a_finite_joint() {
        assert!(middle_joint(Vec3::ZERO, Vec3::ZERO, [0.29, 0.33], Vec3::NEG_Y).is_finite());
        assert_eq!(middle_joint(Vec3::ZERO, Vec3::Z * 4.0, [0.5, 0.5], Vec3::Y), Vec3::Z * 2.0);
    }
}
