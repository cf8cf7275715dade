//! Writes numbers and names as TOML.

use glam::{EulerRot, Quat, Vec3};
use itertools::Itertools;

use crate::toml_string;

pub(super) fn key(name: &str) -> String {
    if name.is_ascii() { name.to_owned() } else { toml_string(name) }
}

pub(super) fn rounded(value: f32, decimals: u32) -> f64 {
    let scale = f64::from(10_u32.pow(decimals));
    (f64::from(value) * scale).round() / scale + 0.0
}

/// To two significant figures, or to a whole number if that is finer.
pub(super) fn roughly(value: f32) -> f64 {
    rounded(
        value,
        (0..8)
            .find(|decimals| rounded(value, *decimals) * f64::from(10_u32.pow(*decimals)) >= 10.0)
            .unwrap_or(8),
    )
}

pub(super) fn metres(vector: Vec3) -> String {
    format!("[{}]", vector.to_array().map(|side| rounded(side, 5)).iter().join(", "))
}

/// `at` and `turn`, for a position in millimetres.
pub(super) fn pose(position: Vec3, rotation: Quat) -> String {
    let (y, x, z) = rotation.as_dquat().normalize().to_euler(EulerRot::YXZ);
    // Near a quarter turn about X, the other two angles turn about one axis.
    let (y, z) = if x.abs() > std::f64::consts::FRAC_PI_2 - 2e-3 {
        ((rotation * Quat::from_rotation_x(-x as f32)).to_euler(EulerRot::YXZ).0.into(), 0.0)
    } else {
        (y, z)
    };
    let turn = match [x, y, z].map(|angle| rounded(angle.to_degrees() as f32, 2)) {
        [0.0, 0.0, 0.0] => String::new(),
        angles => format!(", turn = [{}]", angles.iter().join(", ")),
    };
    format!("at = {}{turn}", metres(position / 1000.0))
}

pub(super) fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    format!("[{}]", items.into_iter().map(toml_string).join(", "))
}

/// A list that is wrapped over lines if it is long.
pub(super) fn long_list(items: &[String]) -> String {
    let one_line = list(items);
    if one_line.len() <= 100 {
        return one_line;
    }
    let per_line = (110 * items.len() / one_line.len()).max(1);
    format!(
        "[\n{}]",
        items
            .chunks(per_line)
            .map(|line| format!("    {},\n", line.iter().map(toml_string).join(", ")))
            .join("")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_short_and_have_no_negative_zero() {
        assert_eq!(metres(Vec3::new(0.1, -1e-9, 2.0)), "[0.1, 0, 2]");
        assert_eq!([0.0234, 2.51, 437.2].map(roughly), [0.023, 2.5, 437.0]);
    }

    #[test]
    fn a_quarter_turn_about_x_keeps_its_spin() {
        let turn = Quat::from_rotation_y(0.5) * Quat::from_rotation_x(std::f32::consts::FRAC_PI_2);
        assert_eq!(pose(Vec3::ZERO, turn), "at = [0, 0, 0], turn = [90, 28.65, 0]");
    }
}
