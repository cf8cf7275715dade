//! Reads the pieces of a look.

use glam::Vec3;
use storm_protocol::{Dial, Form, Glyph, Joint, Piece, Pose, Primitive, Writing};
use storm_world::catalog::PackId;
use storm_world::{Dimension, Unit, ValueType};

use super::color::{color, finish};
use super::figure::OutfitSpec;
use super::measure::Measured;
use super::model::ModelSpec;
use super::pose;
use crate::Diagnostic;
use crate::joint::JointSpec;
use crate::keys;
use crate::limits::PIECES;
use crate::quantity;
use crate::tree::{Item, Log, Text, Toml};

const LONGEST_TEXT: usize = 40;
const MOST_DECIMALS: u64 = 6;

/// A look as it is written. The names in it are resolved separately for each object that has the look.
pub(super) struct LookSpec {
    pub(super) pack: PackId,
    pub(super) pieces: Vec<(Piece, Option<PendingForm>)>,
    /// The expression of each dial, and its expected type.
    pub(super) dials: Vec<(Text, ValueType)>,
    /// If some of its lengths are expressions, the look is read again for each object.
    pub(super) measured: Option<Measured>,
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
        let (measured, list) = Measured::read(list, false, pack);
        let measured = Some(measured).filter(|measured| !measured.measures.is_empty());
        let mut plan = Self { pack, pieces: Vec::new(), dials: Vec::new(), measured };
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
                "each piece of a look needs a `shape`, `text`, `figure`, `model`, `node`, `cord` or `spray`";
            return log.0.extend((log.0.len() == before).then(|| table.error(message)));
        };
        log.allow_only(table, &[allowed, &["when"]].concat());
        let mut piece = Piece { pose: pose(table, log), ..Piece::plain(Form::Placeholder) };
        piece.color = log.read(table, "color", color).unwrap_or(piece.color);
        piece.finish = finish(table, piece.color, log);
        piece.when = self.dial(table.get("when"), ValueType::FLAG, log);
        piece.joint = table.get("joint").and_then(|table| self.joint(table, piece.pose.position, log));
        piece.scale = table.get("scale").and_then(|scale| self.scale(scale, log));
        piece.is_glove = log.read(table, "glove", Item::flag).unwrap_or(false);
        let writings = self.writings(table, log);
        let Some((form, pending)) = self.form(kind, table, log) else { return };
        piece.form = form;
        let (count, step) =
            table.get("repeat").map_or((1, Pose::default()), |repeat| repetition(repeat, log));
        if self.pieces.len() as u64 + count > PIECES {
            return log.push(table.error(format!("a look can have {PIECES} pieces at most")));
        }
        if writings.len() > 1 && writings.len() as u64 != count {
            return log.push(table.error("a list of texts needs a `repeat` whose `count` is their number"));
        }
        let mut writings = writings.into_iter().cycle();
        for _ in 0..count {
            self.pieces.push((Piece { writing: writings.next(), ..piece.clone() }, pending.clone()));
            // The numerals around a dial stay upright.
            let moved = step * piece.pose;
            piece.pose = if kind == "text" { Pose { position: moved.position, ..piece.pose } } else { moved };
        }
    }

    /// One for each of the piece's texts.
    fn writings(&mut self, table: &Item, log: &mut Log) -> Vec<Writing> {
        let number = self.dial(table.get("number"), ValueType::NUMBER, log);
        let decimals = |item: &Item| match item.whole_number()? {
            decimals @ ..=MOST_DECIMALS => Ok(decimals as u8),
            _ => Err(item.error(format!("a number can have {MOST_DECIMALS} decimals at most"))),
        };
        let decimals = log.read(table, "decimals", decimals).unwrap_or(0);
        let texts = log.texts(table, "text");
        let writing = |text: Text| {
            log.ok_or_record(check_writable(&text, table.has("number")));
            Writing { text: text.value, number, decimals }
        };
        texts.into_iter().map(writing).collect()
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
            "text" => {
                let height = require("height").and_then(|height| log.ok_or_record(quantity::metres(height)));
                let glows = log.read(table, "glow", Item::flag).unwrap_or(false);
                let size = Vec3::Y * height?.abs() as f32;
                return Some((Form::Shape { primitive: Primitive::Box, size, glows }, None));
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
        // Pieces that move together share one dial, since each dial is evaluated and sent for every frame.
        let same = self.dials.iter().position(|dial| dial.0.value == text.value && dial.1 == expected);
        Dial(same.unwrap_or_else(|| {
            self.dials.push((text, expected));
            self.dials.len() - 1
        }) as u32)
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

fn check_writable(text: &Text, has_number: bool) -> Result<(), Diagnostic> {
    if has_number != text.value.contains(Writing::PLACEHOLDER) {
        return Err(text.error("a `number` is written where its `text` has `{}`, so each needs the other"));
    }
    if text.value.chars().count() > LONGEST_TEXT {
        return Err(text.error(format!("a text in a look can have {LONGEST_TEXT} characters at most")));
    }
    let written = text.value.replace(Writing::PLACEHOLDER, "");
    written.chars().find(|character| Glyph::of(*character).is_none()).map_or(Ok(()), |character| {
        let error = text.error(format!("a look cannot write `{}`", character.escape_debug()));
        Err(error.help("it has A to Z, a to z, digits, spaces and `. , : + - / % ° Ω µ`"))
    })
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
