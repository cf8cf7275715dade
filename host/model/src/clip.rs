//! Reads and samples animation clips.
use glam::Vec3;
use gltf::json::animation::{self, Interpolation, Property};

use crate::accessor::{Source, valid};
use crate::error::{Result, item};
use crate::tree::unit;
use crate::{LocalTransform, ModelError};

pub struct Clip {
    /// The clip's index, if the file gives it no name.
    pub name: String,
    pub seconds: f32,
    channels: Vec<Channel>,
}

struct Channel {
    node: usize,
    property: Property,
    interpolation: Interpolation,
    /// Never empty.
    times: Vec<f32>,
    /// A spline has three items for each time: the in-tangent, the value and the out-tangent.
    values: Vec<f32>,
    width: usize,
}

pub(crate) fn read_all(source: &Source<'_>) -> Result<Vec<Clip>> {
    let read = |(number, clip): (usize, &animation::Animation)| {
        let channels = clip.channels.iter().map(|channel| Channel::read(source, clip, channel));
        let channels: Vec<Channel> = channels.collect::<Result<_>>()?;
        Ok(Clip {
            name: clip.name.clone().unwrap_or_else(|| number.to_string()),
            seconds: channels.iter().flat_map(|channel| channel.times.last()).copied().fold(0.0, f32::max),
            channels,
        })
    };
    source.root.animations.iter().enumerate().map(read).collect()
}

impl Clip {
    /// Poses the nodes at a time. Times outside the clip give its first or last pose.
    pub(crate) fn apply(&self, seconds: f32, locals: &mut [LocalTransform]) {
        for channel in &self.channels {
            let local = &mut locals[channel.node];
            let value = channel.sample(seconds);
            match channel.property {
                Property::Translation => local.translation = Vec3::from_slice(&value),
                Property::Rotation => local.rotation = unit([value[0], value[1], value[2], value[3]]),
                Property::Scale => local.scale = Vec3::from_slice(&value),
                Property::MorphTargetWeights => local.weights = value,
            }
        }
    }
}

impl Channel {
    fn read(source: &Source<'_>, clip: &animation::Animation, channel: &animation::Channel) -> Result<Self> {
        let sampler = item(&clip.samplers, channel.sampler.value(), "sampler")?;
        let numbers = |accessor| -> Result<Vec<f32>> {
            Ok(source.numbers(accessor)?.0.into_iter().map(|number| number as f32).collect())
        };
        let times = numbers(sampler.input)?;
        let values = numbers(sampler.output)?;
        let property = valid(&channel.target.path, "animated property")?;
        let interpolation = valid(&sampler.interpolation, "interpolation")?;
        let items = times.len() * if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let width = match property {
            Property::Translation | Property::Scale => 3,
            Property::Rotation => 4,
            Property::MorphTargetWeights => values.len() / items.max(1),
        };
        item(&source.root.nodes, channel.target.node.value(), "node")?;
        if items == 0 || values.len() < items * width {
            return Err(ModelError::corrupt("a clip has fewer values than times"));
        }
        Ok(Self { node: channel.target.node.value(), property, interpolation, times, values, width })
    }

    fn sample(&self, seconds: f32) -> Vec<f32> {
        let after = self.times.partition_point(|time| *time <= seconds);
        let before = after.saturating_sub(1);
        let after = after.min(self.times.len() - 1);
        let span = self.times[after] - self.times[before];
        let share = if span > 0.0 { ((seconds - self.times[before]) / span).clamp(0.0, 1.0) } else { 0.0 };
        let item = |position: usize| &self.values[position * self.width..][..self.width];
        let terms: Vec<(usize, f32)> = match self.interpolation {
            Interpolation::Step => vec![(before, 1.0)],
            Interpolation::Linear => {
                let dot: f32 = item(before).iter().zip(item(after)).map(|(one, other)| one * other).sum();
                let is_long_way = self.property == Property::Rotation && dot < 0.0;
                vec![(before, 1.0 - share), (after, if is_long_way { -share } else { share })]
            }
            Interpolation::CubicSpline => {
                let eased = share * share * (3.0 - 2.0 * share);
                let rest = 1.0 - share;
                vec![
                    (3 * before + 1, 1.0 - eased),
                    (3 * before + 2, span * share * rest * rest),
                    (3 * after + 1, eased),
                    (3 * after, -span * share * share * rest),
                ]
            }
        };
        let blend = |part: usize| terms.iter().map(|(position, weight)| item(*position)[part] * weight).sum();
        (0..self.width).map(blend).collect()
    }
}
