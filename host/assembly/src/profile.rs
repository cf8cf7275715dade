//! Finds the axis of a turned part, and measures its sections along that axis.

use std::f32::consts::PI;

use glam::{Quat, Vec3};

use crate::body::{Body, View};

const SECTIONS: usize = 48;
const LINES: usize = 18;

/// The least and the greatest of a measure, over the lines through the axis.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Range {
    pub(crate) least: f32,
    pub(crate) most: f32,
}

impl Range {
    pub(crate) fn ratio(self) -> f32 {
        self.most / self.least
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Section {
    /// The width from outside to outside. A thread's is about the same on every line.
    pub(crate) width: Range,
    /// Twice the greatest distance from the axis.
    pub(crate) diameter: f32,
    /// The width of the hollow about the axis, or zero.
    pub(crate) bore: Range,
    /// How many lines cross no material, as along a slot.
    pub(crate) gaps: usize,
}

pub(crate) struct Profile {
    /// The middle of one end.
    pub(crate) origin: Vec3,
    pub(crate) axis: Vec3,
    pub(crate) length: f32,
    pub(crate) sections: Vec<Section>,
}

impl Profile {
    /// None if the body has no axis with material all round it.
    pub(crate) fn of(body: &Body) -> Option<Self> {
        let principal = [body.principal.x_axis, body.principal.y_axis, body.principal.z_axis];
        let framed = Vec3::AXES.map(|axis| body.rotation * axis);
        let mut axes: Vec<Vec3> = Vec::new();
        // A face's normal is exact, whereas a principal axis leans with a thread or a slot.
        for axis in
            body.normals.iter().copied().chain(framed).chain(principal).filter(|axis| axis.is_normalized())
        {
            axes.extend(axes.iter().all(|other| other.dot(axis).abs() < 0.999).then_some(axis));
        }
        let scored = axes.into_iter().map(|axis| (Self::along(body, axis, 6).irregularity(), axis));
        let (irregularity, axis) = scored.min_by(|one, other| one.0.total_cmp(&other.0))?;
        (irregularity < 0.6).then(|| Self::along(body, axis, SECTIONS))
    }

    pub(crate) fn along(body: &Body, axis: Vec3, count: usize) -> Self {
        let (low, high) = body.range(axis);
        let origin = body.centre + axis * (low - body.centre.dot(axis));
        // Lines that start at an odd angle seldom run along an edge of the mesh.
        let across = |line: usize| {
            Quat::from_axis_angle(axis, 0.013 + PI * line as f32 / LINES as f32)
                * axis.any_orthonormal_vector()
        };
        let views: Vec<_> = (0..LINES).map(|line| View::along(across(line))).collect();
        let section = |station: usize| {
            let centre = origin + axis * (high - low) * (station as f32 + 0.49) / count as f32;
            let empty = Range { least: f32::MAX, most: 0.0 };
            let mut section = Section { width: empty, diameter: 0.0, bore: empty, gaps: 0 };
            for view in &views {
                let middle = view.of(centre);
                let spans = body.spans(view, middle);
                let before = spans.iter().rfind(|span| span.0 <= middle.z);
                let (Some(before), Some(after)) = (before, spans.iter().find(|span| span.1 >= middle.z))
                else {
                    section.gaps += 1;
                    continue;
                };
                let (first, last) = (spans[0].0, spans[spans.len() - 1].1);
                for (range, next) in
                    [(&mut section.width, last - first), (&mut section.bore, (after.0 - before.1).max(0.0))]
                {
                    *range = Range { least: range.least.min(next), most: range.most.max(next) };
                }
                section.diameter = section.diameter.max(2.0 * (last - middle.z).max(middle.z - first));
            }
            section
        };
        Self { origin, axis, length: high - low, sections: (0..count).map(section).collect() }
    }

    /// Zero for a body of revolution.
    fn irregularity(&self) -> f32 {
        let of_section = |section: &Section| {
            (1.0 - 1.0 / section.width.ratio()).clamp(0.0, 1.0) + section.gaps as f32 / LINES as f32
        };
        self.sections
            .iter()
            .map(|section| if section.gaps == LINES { 1.0 } else { of_section(section) })
            .sum::<f32>()
            / self.sections.len() as f32
    }

    pub(crate) fn reversed(mut self) -> Self {
        self.sections.reverse();
        Self { origin: self.origin + self.axis * self.length, axis: -self.axis, ..self }
    }
}
