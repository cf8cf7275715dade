//! Reads the pieces of a look.

use glam::Vec3;
use storm_protocol::{Dial, Form, Joint, Piece, Pose, Primitive};
use storm_world::catalog::PackId;
use storm_world::{Dimension, Unit, ValueType};

use super::color::{color, finish};
use super::figure::OutfitSpec;
use super::model::ModelSpec;
use super::pose;
use crate::joint::JointSpec;
use crate::keys;
use crate::limits::PIECES;
use crate::quantity;
use crate::tree::{Item, Log, Text, Toml};

/// A look as it is written. The names in it are resolved separately for each object that has the look.
pub(super) struct LookSpec {
    pub(super) pack: PackId,
    pub(super) pieces: Vec<(Piece, Option<PendingForm>)>,
    /// The expression of each dial, and its expected type.
    pub(super) dials: Vec<(Text, ValueType)>,
}

/// The form of a piece, where it can be completed only for a particular object.
#[derive(Clone)]
pub(super) enum PendingForm {
    Figure(OutfitSpec),
    Model(Box<ModelSpec>),
    Cord { ends: Box<[Text; 2]>, length: Dial, width: f32 },
}

impl LookSpec {
    pub(super) fn read(list: &Item, pack: PackId, log: &mut Log) -> Self {
        let mut plan = Self { pack, pieces: Vec::new(), dials: Vec::new() };
        for table in list.items() {
            plan.add(table, log);
        }
        plan
    }

    fn add(&mut self, table: &Item, log: &mut Log) {
        let Some((kind, allowed)) = keys::PIECE_KINDS.into_iter().find(|(key, _)| table.has(key)) else {
            let before = log.0.len();
            log.allow_only(table, &[keys::PIECE_KINDS.map(|kind| kind.1).concat(), vec!["when"]].concat());
            let message =
                "each piece of a look needs a `shape`, `figure`, `model`, `node`, `cord` or `spray`";
            return log.0.extend((log.0.len() == before).then(|| table.error(message)));
        };
        log.allow_only(table, &[allowed, &["when"]].concat());
        let mut piece = Piece { pose: pose(table, log), ..Piece::plain(Form::Placeholder) };
        piece.color = log.read(table, "color", color).unwrap_or(piece.color);
        piece.finish = finish(table, piece.color, log);
        piece.when = self.dial(table.get("when"), ValueType::FLAG, log);
        piece.joint = table.get("joint").and_then(|table| self.joint(table, piece.pose.position, log));
        piece.scale = table.get("scale").and_then(|scale| self.scale(scale, log));
        let Some((form, pending)) = self.form(kind, table, log) else { return };
        piece.form = form;
        let (count, step) =
            table.get("repeat").map_or((1, Pose::default()), |repeat| repetition(repeat, log));
        if self.pieces.len() as u64 + count > PIECES {
            return log.push(table.error(format!("a look can have {PIECES} pieces at most")));
        }
        for _ in 0..count {
            self.pieces.push((piece.clone(), pending.clone()));
            piece.pose = step * piece.pose;
        }
    }

    fn form(&mut self, kind: &str, table: &Item, log: &mut Log) -> Option<(Form, Option<PendingForm>)> {
        let mut require = |key: &str| {
            let missing = || table.error(format!("a `{kind}` needs a `{key}`"));
            log.ok_or_record(table.get(key).ok_or_else(missing))
        };
        let pending = match kind {
            "shape" => {
                let size = require("size").and_then(|size| log.ok_or_record(quantity::size(size)));
                let primitive = log.choice(table, kind, kind, &Primitive::NAMES);
                let glows = log.read(table, "glow", Item::flag).unwrap_or(false);
                return Some((Form::Shape { primitive: primitive?, size: size?.as_vec3(), glows }, None));
            }
            "spray" => {
                let volume = Unit::parse("L").ok()?.dimension;
                let pool = self.dial(table.get("pool"), ValueType::quantity(volume), log);
                let strength = self.dial(table.get(kind), ValueType::NUMBER, log)?;
                return Some((Form::Spray { strength, pool }, None));
            }
            "cord" => {
                let length = self.dial(require("length"), ValueType::quantity(Dimension::LENGTH), log);
                let ends = <[Text; 2]>::try_from(log.texts(table, kind))
                    .map_err(|_| table.error("a `cord` names the two things that it hangs between"));
                let width = log.read(table, "width", quantity::metres).unwrap_or(0.02).abs() as f32;
                PendingForm::Cord { ends: Box::new(log.ok_or_record(ends)?), length: length?, width }
            }
            "figure" => PendingForm::Figure(OutfitSpec::read(table, log)?),
            _ => PendingForm::Model(Box::new(ModelSpec::read(table, log))),
        };
        Some((Form::Placeholder, Some(pending)))
    }

    fn dial(&mut self, item: Option<&Item>, expected: ValueType, log: &mut Log) -> Option<Dial> {
        let mut text = log.ok_or_record(quantity::expression_text(item?))?;
        if matches!(item?.value, Toml::Number(_)) && expected.unit.dimension == Dimension::LENGTH {
            text.value += " m";
        }
        Some(self.push_dial(text, expected))
    }

    fn push_dial(&mut self, text: Text, expected: ValueType) -> Dial {
        self.dials.push((text, expected));
        Dial(self.dials.len() as u32 - 1)
    }

    fn joint(&mut self, table: &Item, centre: Vec3, log: &mut Log) -> Option<Joint> {
        let text = JointSpec::read(table, self.pack, &keys::PIECE_JOINT, log)?;
        let about = log.read(table, "about", quantity::position).map_or(centre, |about| about.as_vec3());
        let expected = text.value_type();
        Some(Joint {
            axis: text.axis.as_vec3(),
            pivot: text.is_hinge.then_some(about),
            amount: self.push_dial(text.amount, expected),
        })
    }

    fn scale(&mut self, item: &Item, log: &mut Log) -> Option<[Dial; 3]> {
        let dials: Option<Vec<Dial>> =
            item.items().iter().map(|each| self.dial(Some(each), ValueType::NUMBER, log)).collect();
        match *dials?.as_slice() {
            [all] => Some([all; 3]),
            [x, y, z] => Some([x, y, z]),
            _ => log.ok_or_record(Err(item.error("expected one scale, or three: for X, Y and Z"))),
        }
    }
}

/// The number of copies, and the transform from each copy to the next.
fn repetition(table: &Item, log: &mut Log) -> (u64, Pose) {
    log.check_keys(table, &keys::PIECE_REPEAT);
    if table.is_table() && !table.has("count") {
        log.push(table.error("a `repeat` needs a `count`"));
    }
    let [step, about] =
        ["step", "about"].map(|key| log.read(table, key, quantity::position).unwrap_or_default().as_vec3());
    let turn = Pose::new(about + step, pose(table, log).rotation);
    (log.read(table, "count", Item::whole_number).unwrap_or(1), turn * Pose::at(-about))
}
