//! The words that point into a close-up: the part, where it goes, the tool and the values.

use glam::Vec3;
use storm_protocol::{Handling, ThingId, Work};

use super::Sphere;
use crate::Scene;

#[derive(Clone, Debug, PartialEq)]
pub struct Callout {
    pub kind: CalloutKind,
    pub thing: ThingId,
    pub text: String,
    /// The leader line ends at this sphere's centre, and the text keeps clear of the sphere.
    pub anchor: Sphere,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CalloutKind {
    Part,
    Site,
    Tool,
}

impl Scene {
    /// The callouts for some work, the most important first. The values are in the part's.
    pub fn callouts(&self, work: &Work) -> Vec<Callout> {
        if self.body(work.part).is_none() {
            return Vec::new();
        }
        let label = |thing: ThingId| self.stage.thing(thing).label.clone();
        let region = self.work_region(work);
        let anchor = if self.landing(work).is_some() { self.work_sphere(work) } else { region };
        let text =
            [label(work.part)].into_iter().chain(work.values.iter().cloned()).collect::<Vec<_>>().join(" · ");
        let mut callouts = vec![Callout { kind: CalloutKind::Part, thing: work.part, text, anchor }];
        // A long tool's middle may be out of the picture, so its line ends nearer to the work.
        let beside_work = |kind, thing: ThingId, place: Vec3| {
            let centre = region.centre + (place - region.centre).clamp_length_max(2.0 * region.radius);
            Callout {
                kind,
                thing,
                text: label(thing),
                anchor: Sphere { centre, radius: 0.4 * region.radius },
            }
        };
        if let Some(tool) = work.tool.filter(|tool| self.body(*tool).is_some()) {
            callouts.push(beside_work(CalloutKind::Tool, tool, self.sphere_of(tool).centre));
        }
        // A socket is hidden by its part, so only a surface is named.
        if let Some(site) =
            work.site.filter(|site| work.handling != Handling::Insert && self.body(*site).is_some())
        {
            let top = self.pose(site) * (Vec3::Y * self.stage.thing(site).size.y);
            callouts.push(beside_work(CalloutKind::Site, site, top));
        }
        callouts
    }
}
