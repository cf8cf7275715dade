//! The key `joint`, of a part or of a piece of a look.

use glam::DVec3;
use storm_world::catalog::PackId;
use storm_world::{Content, Dimension, Expression, Joint, ObjectId, Scope, ValueType};

use crate::schema::Table;
use crate::tree::{Item, Log, Text, named};
use crate::{Diagnostic, quantity};

/// A joint as it is written, before its expression is compiled.
#[derive(Clone)]
pub(crate) struct JointSpec {
    pub(crate) axis: DVec3,
    pub(crate) is_hinge: bool,
    pub(crate) amount: Text,
    pack: PackId,
}

impl JointSpec {
    pub(crate) fn read(table: &Item, pack: PackId, allowed: &Table, log: &mut Log) -> Option<Self> {
        log.check_keys(table, allowed);
        let (Some(amount), Some(axis)) = (table.get("by"), table.get("hinge").xor(table.get("slide"))) else {
            let help = "for example `{ hinge = \"y\", by = \"self.open ? 90 deg : 0\" }`";
            return log.fail(table.error("a joint needs `by`, and either `hinge` or `slide`").help(help));
        };
        let direction = match axis.text() {
            Ok(name) => named("axis", &name, &[("x", DVec3::X), ("y", DVec3::Y), ("z", DVec3::Z)]),
            Err(_) => quantity::position(axis)
                .and_then(|along| along.try_normalize().ok_or_else(|| axis.error("an axis cannot be zero"))),
        };
        let axis = log.ok_or_record(direction);
        let amount = log.ok_or_record(quantity::expression_text(amount))?;
        Some(Self { axis: axis?, is_hinge: table.has("hinge"), amount, pack })
    }

    pub(crate) fn value_type(&self) -> ValueType {
        ValueType::quantity(if self.is_hinge { Dimension::ANGLE } else { Dimension::LENGTH })
    }

    /// In the expression, `self` is the part's owner.
    pub(crate) fn compile(&self, content: &Content, part: ObjectId) -> Result<Joint, Diagnostic> {
        let owner = content.spec(part).and_then(|spec| spec.owner).unwrap_or(part);
        let scope = Scope::of_object(content, owner, self.pack);
        let amount = Expression::compile(&self.amount.value, &scope, Some(&self.value_type()));
        Ok(Joint { axis: self.axis, is_hinge: self.is_hinge, amount: self.amount.locate(amount)? })
    }
}
