//! Turns values into the columns that cross to plugins, and back.

use glam::DVec3;

use crate::catalog::Field;
use crate::plugin::{Cells, Column, Trap};
use crate::state::State;
use crate::{ObjectId, Scalar, Value, ValueType};

pub(super) fn encode<'a>(value_type: &ValueType, values: impl Iterator<Item = &'a Value>) -> Column {
    if !value_type.is_list {
        return Column { cells: cells(value_type.scalar, values), ends: None };
    }
    let (mut ends, mut count): (Vec<u32>, u32) = (Vec::new(), 0);
    let items = values.flat_map(|value| {
        count += value.items().len() as u32;
        ends.push(count);
        value.items()
    });
    Column { cells: cells(value_type.scalar, items), ends: Some(ends) }
}

fn cells<'a>(scalar: Scalar, values: impl Iterator<Item = &'a Value>) -> Cells {
    match scalar {
        Scalar::Flag => Cells::Flags(values.map(|value| u8::from(value.is_true())).collect()),
        Scalar::Number | Scalar::Integer => Cells::Numbers(values.map(Value::as_number).collect()),
        Scalar::Vector => Cells::Numbers(values.flat_map(|value| value.as_vector().to_array()).collect()),
        Scalar::Object => Cells::Objects(values.map(|value| ObjectId::bits(value.as_object())).collect()),
        Scalar::Text => {
            let (mut bytes, mut ends): (Vec<u8>, Vec<u32>) = (Vec::new(), Vec::new());
            for value in values {
                bytes.extend(value.as_text().bytes());
                ends.push(bytes.len() as u32);
            }
            Cells::Texts { bytes, ends }
        }
    }
}

/// Trusts nothing: the type, the length, every number and every id are checked.
pub(super) fn decode(field: &Field, column: &Column, rows: usize, state: &State) -> Result<Vec<Value>, Trap> {
    let malformed = || Trap(format!("it returned a malformed column for `{}`", field.name));
    // Adding zero turns -0 into 0, so that equal states have equal bits.
    let items: Vec<Value> = match (field.value_type.scalar, &column.cells) {
        (Scalar::Flag, Cells::Flags(flags)) => flags.iter().map(|flag| Value::Flag(*flag != 0)).collect(),
        (Scalar::Number | Scalar::Integer, Cells::Numbers(numbers)) => {
            numbers.iter().map(|number| Value::Number(number + 0.0)).collect()
        }
        (Scalar::Vector, Cells::Numbers(numbers)) if numbers.len() % 3 == 0 => {
            numbers.chunks_exact(3).map(|parts| Value::vector(DVec3::from_slice(parts) + 0.0)).collect()
        }
        (Scalar::Object, Cells::Objects(ids)) => {
            ids.iter().map(|bits| object(*bits, state).map(Value::Object)).collect::<Result<_, _>>()?
        }
        (Scalar::Text, Cells::Texts { bytes, ends }) => {
            let text = |bytes: &[u8]| std::str::from_utf8(bytes).ok().map(Value::text);
            split(bytes, ends, text).ok_or_else(malformed)?
        }
        _ => return Err(malformed()),
    };
    let values: Vec<Value> = match (&column.ends, field.value_type.is_list) {
        (None, false) => items,
        (Some(ends), true) => {
            split(&items, ends, |items| Some(Value::list(items.iter().cloned()))).ok_or_else(malformed)?
        }
        _ => return Err(malformed()),
    };
    if values.len() != rows {
        return Err(malformed());
    }
    values.iter().try_for_each(|value| field.validate(value)).map_err(|problem| Trap(problem.message))?;
    Ok(values)
}

pub(super) fn object(bits: u64, state: &State) -> Result<Option<ObjectId>, Trap> {
    match ObjectId::from_bits(bits) {
        Some(id) if !state.has_issued(id) => {
            Err(Trap(format!("it used the object id {bits}, which the host never gave out")))
        }
        id => Ok(id),
    }
}

fn split<Item>(items: &[Item], ends: &[u32], make: impl Fn(&[Item]) -> Option<Value>) -> Option<Vec<Value>> {
    let starts = std::iter::once(&0).chain(ends);
    starts.zip(ends).map(|(start, end)| make(items.get(*start as usize..*end as usize)?)).collect()
}
