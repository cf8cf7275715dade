//! Reads and writes plain values in columns, one row at a time.

use crate::bindings::storm::plugin::columns::{Cells, Column, Texts};
use crate::bindings::storm::plugin::declarations::{Field, Scalar};

/// An object. It stays safe to keep after the object has gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub(crate) u64);

/// X, Y and Z. Y is up.
pub type Vector = [f64; 3];

impl Id {
    pub const NONE: Self = Self(0);

    pub fn is_some(self) -> bool {
        self != Self::NONE
    }

    pub fn is_none(self) -> bool {
        self == Self::NONE
    }
}

/// What a field can be: `bool`, `f64`, `i32`, `String`, [`Id`], [`Vector`], or a `Vec` of one of those.
pub trait Cell: Sized {
    const SCALAR: Scalar;
    const IS_LIST: bool = false;
    fn read(reader: &mut Reader) -> Self;
    fn write(&self, column: &mut Column);
}

/// A struct with one column for each field.
pub trait Record: Sized {
    fn fields() -> Vec<Field>;
    fn open(columns: &mut Writers);
    fn read(columns: &mut Readers) -> Self;
    fn write(&self, columns: &mut Writers);
}

pub struct Reader {
    column: Column,
    /// The next cell, and for a list field, the next row.
    cell: usize,
    row: usize,
}

/// Gives one cell from each column in turn, and then moves on to the next row.
pub struct Readers {
    columns: Vec<Reader>,
    next: usize,
}

#[derive(Default)]
pub struct Writers {
    pub(crate) columns: Vec<Column>,
    next: usize,
    /// How many rows are expected.
    room: usize,
}

impl Readers {
    pub(crate) fn new(columns: Vec<Column>) -> Self {
        Self {
            columns: columns.into_iter().map(|column| Reader { column, cell: 0, row: 0 }).collect(),
            next: 0,
        }
    }

    /// The next of one column.
    #[inline(always)]
    pub fn cell<Value: Cell>(&mut self, position: usize) -> Value {
        Value::read(&mut self.columns[position])
    }

    #[inline]
    pub fn next_cell<Value: Cell>(&mut self) -> Value {
        let position: usize = advance(&mut self.next, self.columns.len());
        Value::read(&mut self.columns[position])
    }
}

impl Writers {
    pub(crate) fn with_room(room: usize) -> Self {
        Self { room, ..Self::default() }
    }

    /// The columns, with `None` for each that is as it was given. The host then has less to copy and check.
    pub(crate) fn changed_from(self, given: &Readers) -> Vec<Option<Column>> {
        let pairs = self.columns.into_iter().zip(&given.columns);
        pairs.map(|(written, given)| (!is_same(&written, &given.column)).then_some(written)).collect()
    }

    #[inline(always)]
    pub fn put<Value: Cell>(&mut self, position: usize, value: &Value) {
        value.write(&mut self.columns[position]);
    }

    pub fn open<Value: Cell>(&mut self) {
        let cells: Cells = match Value::SCALAR {
            Scalar::Flag => Cells::Flags(Vec::with_capacity(self.room)),
            Scalar::Number | Scalar::Integer | Scalar::Vector => {
                Cells::Numbers(Vec::with_capacity(self.room))
            }
            Scalar::Object => Cells::Objects(Vec::with_capacity(self.room)),
            Scalar::Text => Cells::Texts(Texts { bytes: Vec::new(), ends: Vec::new() }),
        };
        self.columns.push(Column { cells, ends: Value::IS_LIST.then(Vec::new) });
    }

    #[inline]
    pub fn next_cell<Value: Cell>(&mut self, value: &Value) {
        let position: usize = advance(&mut self.next, self.columns.len());
        value.write(&mut self.columns[position]);
    }
}

/// Gives the position, and moves it on around a cycle of `length`.
#[inline]
pub(crate) fn advance(next: &mut usize, length: usize) -> usize {
    let position: usize = *next;
    *next = if position + 1 == length { 0 } else { position + 1 };
    position
}

fn is_same(one: &Column, other: &Column) -> bool {
    one.ends == other.ends
        && match (&one.cells, &other.cells) {
            (Cells::Flags(one), Cells::Flags(other)) => one == other,
            (Cells::Numbers(one), Cells::Numbers(other)) => one == other,
            (Cells::Objects(one), Cells::Objects(other)) => one == other,
            (Cells::Texts(one), Cells::Texts(other)) => one.bytes == other.bytes && one.ends == other.ends,
            _ => false,
        }
}

fn mismatch() -> ! {
    panic!("the host sent a column of another type than was declared")
}

macro_rules! primitive {
    ($type:ty, $scalar:ident, $case:ident, $from_cell:expr, $to_cell:expr) => {
        impl Cell for $type {
            const SCALAR: Scalar = Scalar::$scalar;

            #[inline(always)]
            fn read(reader: &mut Reader) -> Self {
                let Cells::$case(cells) = &reader.column.cells else { mismatch() };
                reader.cell += 1;
                $from_cell(cells[reader.cell - 1])
            }

            #[inline(always)]
            fn write(&self, column: &mut Column) {
                let Cells::$case(cells) = &mut column.cells else { mismatch() };
                cells.push($to_cell(*self));
            }
        }
    };
}

primitive!(bool, Flag, Flags, |cell: u8| cell != 0, u8::from);
primitive!(f64, Number, Numbers, f64::from, f64::from);
primitive!(i32, Integer, Numbers, |cell: f64| cell as i32, f64::from);
primitive!(Id, Object, Objects, Id, |id: Id| id.0);

impl Cell for Vector {
    const SCALAR: Scalar = Scalar::Vector;

    fn read(reader: &mut Reader) -> Self {
        std::array::from_fn(|_| f64::read(reader))
    }

    fn write(&self, column: &mut Column) {
        self.iter().for_each(|number| number.write(column));
    }
}

impl Cell for String {
    const SCALAR: Scalar = Scalar::Text;

    fn read(reader: &mut Reader) -> Self {
        let Cells::Texts(Texts { bytes, ends }) = &reader.column.cells else { mismatch() };
        reader.cell += 1;
        Self::from_utf8_lossy(&bytes[span(ends, reader.cell - 1)]).into_owned()
    }

    fn write(&self, column: &mut Column) {
        let Cells::Texts(Texts { bytes, ends }) = &mut column.cells else { mismatch() };
        bytes.extend(self.bytes());
        ends.push(bytes.len() as u32);
    }
}

impl<Item: Cell> Cell for Vec<Item> {
    const SCALAR: Scalar = Item::SCALAR;
    const IS_LIST: bool = {
        assert!(!Item::IS_LIST, "a field cannot be a list of lists");
        true
    };

    fn read(reader: &mut Reader) -> Self {
        let Some(ends) = &reader.column.ends else { mismatch() };
        reader.row += 1;
        span(ends, reader.row - 1).map(|_| Item::read(reader)).collect()
    }

    fn write(&self, column: &mut Column) {
        self.iter().for_each(|item| item.write(column));
        let Some(ends) = &mut column.ends else { mismatch() };
        ends.push(ends.last().unwrap_or(&0) + self.len() as u32);
    }
}

pub(crate) fn span(ends: &[u32], row: usize) -> std::ops::Range<usize> {
    row.checked_sub(1).map_or(0, |before| ends[before] as usize)..ends[row] as usize
}
