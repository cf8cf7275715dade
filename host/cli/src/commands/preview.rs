//! `storm shot MODEL`: draws a model, and lists its nodes and clips.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use serde_json::json;
use storm_files::Location;
use storm_model::Bounds;
use storm_protocol::{Body, Dial, Form, Frame, Look, ModelUse, Piece, Pose, Primitive, Stage, Thing};
use storm_world::{Problem, format_number, seconds_in};

use super::shot::write_picture;
use crate::Failure;
use crate::arguments::Shot;
use crate::models::{self, OpenedModel};
use crate::output::{Output, wrap};

/// Every model is scaled to this size, which suits the ground and the shadows.
const SHOWN_METRES: f32 = 1.5;
const NAMES_AT_MOST: usize = 200;

pub(super) fn preview(arguments: &Shot, output: &Output) -> Result<bool, Failure> {
    if arguments.script.is_some() {
        return Err(Problem::new("--script is for a scenario, and this is a model").into());
    }
    let opened = models::open(&arguments.play.scenario, &arguments.frame)?;
    let model = &opened.read.model;
    let names = || model.clips.iter().map(|clip| clip.name.as_str());
    let named = |name: &String| {
        let clip =
            names().position(|clip_name| clip_name == name || clip_name.ends_with(&format!("|{name}")));
        clip.ok_or_else(|| {
            Problem::unknown("clip", name, names()).or_help("`storm shot MODEL` lists a model's clips")
        })
    };
    let first: Option<usize> = arguments.at.and(model.clips.first()).map(|_| 0);
    let clip = arguments.clip.as_ref().map(named).transpose()?.or(first);
    let tick = arguments.at.unwrap_or(0);
    let stage = Arc::new(stage(&opened, Location::Disk(arguments.play.scenario.clone()).stem(), clip, tick));
    let frame = Frame { tick, bodies: vec![Some(Body::default())], ..Frame::default() };
    let details =
        write_picture(arguments, &stage, [frame].into_iter(), arguments.picture.angle(&stage)?, output)?;
    describe(&opened, output);
    opened.warn(output);
    output.end(true, details, &format!("Wrote {}.", arguments.output.display()));
    Ok(true)
}

fn stage(
    OpenedModel { read, frame, .. }: &OpenedModel,
    name: String,
    clip: Option<usize>,
    tick: u64,
) -> Stage {
    let model = &read.model;
    let seconds = clip.map_or(0.0, |clip| seconds_in(tick) as f32 % model.clips[clip].seconds.max(1e-3));
    let both =
        [model.rest(), model.pose_at(clip, seconds)].map(|stance| frame.bounds(model, &stance, &model.order));
    let bounds = Bounds::of(both.into_iter().flatten().flat_map(Bounds::corners))
        .unwrap_or(Bounds { low: Vec3::ZERO, high: Vec3::ONE });
    let scale = SHOWN_METRES / bounds.size().max_element().max(1e-9);
    let size = bounds.size() * scale;
    let used = ModelUse {
        model: 0,
        nodes: model.order.iter().map(|node| *node as u32).collect(),
        placement: Affine3A::from_scale(Vec3::splat(scale))
            * Affine3A::from_translation(-bounds.base_centre())
            * frame.matrix(),
        clips: clip.map(|clip| ("idle".to_owned(), clip as u32)).into_iter().collect(),
        bones: Vec::new(),
    };
    // This box is never drawn. It makes the camera leave room for wherever the clip has moved the model.
    let room = Piece {
        pose: Pose::at(Vec3::Y * size.y / 2.0),
        when: Some(Dial(0)),
        ..Piece::plain(Form::Shape { primitive: Primitive::Box, size, glows: false })
    };
    Stage {
        things: vec![Thing { label: name.clone(), name, size, look: Some(0), ..Thing::default() }],
        looks: vec![Look { pieces: vec![Piece::plain(Form::Model(used)), room] }],
        models: vec![read.files.clone()],
        ..Stage::default()
    }
}

fn describe(OpenedModel { read, size, unit, .. }: &OpenedModel, output: &Output) {
    let model = &read.model;
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    model.nodes.iter().for_each(|node| *counts.entry(&node.name).or_default() += 1);
    let names = |has_mesh: bool| {
        let nodes = model
            .order
            .iter()
            .map(|node| (node, &model.nodes[*node]))
            .filter(|(_, node)| node.surfaces.is_empty() != has_mesh);
        let shown = |(number, node): (&usize, &storm_model::Node)| match node.name.as_str() {
            name if name.is_empty() || counts[name] > 1 => {
                format!("{name} (number {number})").trim_start().to_owned()
            }
            name => name.to_owned(),
        };
        nodes.map(shown).collect::<Vec<String>>()
    };
    let clips: Vec<String> = model.clips.iter().map(|clip| clip.name.clone()).collect();
    let meshes = names(true);
    let others = names(false);
    let event = json!({ "event": "model", "size": size.to_array(), "unit": unit, "meshes": meshes, "other_nodes": others, "clips": clips });
    let sides = size.to_array().map(|side| format_number(side.into()));
    output.print(&event, &format!("size     {} m", sides.join(" x ")));
    for (title, names) in
        [("meshes", meshes), (if model.is_skinned() { "bones" } else { "groups" }, others), ("clips", clips)]
    {
        let more = (names.len() > NAMES_AT_MOST).then(|| "and more, which --json lists".to_owned());
        if !names.is_empty() {
            output.text(&wrap(
                &format!("{title:<9}"),
                names.into_iter().take(NAMES_AT_MOST).chain(more),
                ", ",
                9,
            ));
        }
    }
}
