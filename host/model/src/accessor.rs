//! Reads a file's arrays of numbers. The `gltf` crate's own readers panic on some damaged files, and
//! do not read quantised ones.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::BTreeMap;

use gltf::json::accessor::{ComponentType, sparse::Sparse};
use gltf::json::buffer::View;
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Index, Root};
use storm_protocol::ModelFiles;

use crate::error::{Result, item};
use crate::{ModelError, container};

/// The limit for the whole file, since a small file can refer to one array many times.
pub(crate) const NUMBERS_AT_MOST: u64 = 200_000_000;

/// A parsed glTF document with its buffers.
pub(crate) struct Source<'a> {
    pub(crate) root: Root,
    pub(crate) files: &'a ModelFiles,
    pub(crate) buffers: Vec<Cow<'a, [u8]>>,
    /// The numbers of the accessors that were in Draco meshes, by index.
    pub(crate) decoded: BTreeMap<usize, Vec<f64>>,
    numbers_left: Cell<u64>,
}

pub(crate) fn valid<Value: Copy>(checked: &Checked<Value>, what: &str) -> Result<Value> {
    match checked {
        Checked::Valid(value) => Ok(*value),
        Checked::Invalid => Err(ModelError::corrupt(format!("it has an unknown {what}"))),
    }
}

impl<'a> Source<'a> {
    pub(crate) fn open(files: &'a ModelFiles) -> Result<Self> {
        let (root, embedded) = container::parse(&files.bytes)?;
        let buffers = root.buffers.iter().map(|buffer| match &buffer.uri {
            Some(uri) => container::fetch(files, uri),
            None => Ok(Cow::Borrowed(embedded.unwrap_or_default())),
        });
        let buffers = buffers.collect::<Result<_>>()?;
        let numbers_left = Cell::new(NUMBERS_AT_MOST);
        let mut source = Self { buffers, decoded: BTreeMap::new(), root, files, numbers_left };
        source.expand_meshopt()?;
        source.expand_draco()?;
        Ok(source)
    }

    pub(crate) fn view(&self, index: Index<View>) -> Result<&[u8]> {
        let view = item(&self.root.buffer_views, index.value(), "buffer view")?;
        let buffer = item(&self.buffers, view.buffer.value(), "buffer")?;
        let start = view.byte_offset.map_or(0, |offset| offset.0 as usize);
        let uri = self.root.buffers.get(view.buffer.value()).and_then(|buffer| buffer.uri.as_deref());
        let name = uri.filter(|uri| !uri.starts_with("data:")).unwrap_or("a buffer");
        let bytes = buffer.get(start..).and_then(|rest| rest.get(..view.byte_length.0 as usize));
        bytes.ok_or_else(|| ModelError::corrupt(format!("{name} is cut short")))
    }

    /// Counts numbers against the file's limit. Callers use it for numbers that they generate.
    pub(crate) fn charge_budget(&self, numbers: u64) -> Result<()> {
        let left = self.numbers_left.get().checked_sub(numbers);
        self.numbers_left.set(left.ok_or(ModelError::TooLarge("200 million numbers"))?);
        Ok(())
    }

    /// Items with fewer numbers than `WIDTH` are filled with ones, as a color without alpha is.
    pub(crate) fn items<const WIDTH: usize>(&self, index: Index<Accessor>) -> Result<Vec<[f32; WIDTH]>> {
        let (numbers, width) = self.numbers(index)?;
        let item = |components: &[f64]| {
            std::array::from_fn(|position| components.get(position).map_or(1.0, |number| *number as f32))
        };
        Ok(numbers.chunks_exact(width).map(item).collect())
    }

    /// All of an accessor's numbers as a flat list, and how many of them make an item.
    pub(crate) fn numbers(&self, index: Index<Accessor>) -> Result<(Vec<f64>, usize)> {
        let accessor = item(&self.root.accessors, index.value(), "accessor")?;
        let width = valid(&accessor.type_, "accessor type")?.multiplicity();
        let kind = valid(&accessor.component_type, "component type")?.0;
        let decoded = self.decoded.get(&index.value());
        let count = decoded.map_or(accessor.count.0, |numbers| (numbers.len() / width) as u64);
        self.charge_budget(count.saturating_mul(width as u64))?;
        let count = count as usize;
        let offset = accessor.byte_offset.map_or(0, |offset| offset.0);
        let mut numbers = match (decoded, accessor.buffer_view) {
            (Some(numbers), _) => numbers.clone(),
            (None, Some(view)) => self.strided(view, offset, kind, [count, width])?,
            (None, None) => vec![0.0; count * width],
        };
        if let Some(Sparse { count: changed, indices, values, .. }) = &accessor.sparse {
            let changed = (changed.0 as usize).min(count);
            let place_kind = valid(&indices.component_type, "component type")?.0;
            let places =
                self.strided(indices.buffer_view, indices.byte_offset.0, place_kind, [changed, 1])?;
            let values = self.strided(values.buffer_view, values.byte_offset.0, kind, [changed, width])?;
            for (place, value) in places.into_iter().zip(values.chunks_exact(width)) {
                let target = numbers.chunks_exact_mut(width).nth(place as usize);
                let past_end = || ModelError::corrupt("a sparse accessor points past its end");
                target.ok_or_else(past_end)?.copy_from_slice(value);
            }
        }
        let full: f64 = match kind {
            ComponentType::I8 if accessor.normalized => 127.0,
            ComponentType::U8 if accessor.normalized => 255.0,
            ComponentType::I16 if accessor.normalized => 32767.0,
            ComponentType::U16 if accessor.normalized => 65535.0,
            _ => 1.0,
        };
        // Exporters write NaN for the normals of degenerate triangles, and such files are otherwise valid.
        numbers.iter_mut().for_each(|number| *number = if number.is_finite() { *number / full } else { 0.0 });
        Ok((numbers, width))
    }

    fn strided(
        &self,
        view: Index<View>,
        offset: u64,
        kind: ComponentType,
        [count, width]: [usize; 2],
    ) -> Result<Vec<f64>> {
        let bytes = self.view(view)?.get(offset as usize..).unwrap_or_default();
        let given_stride = self.root.buffer_views[view.value()].byte_stride;
        let stride = given_stride.map_or(0, |stride| stride.0).max(width * kind.size());
        let number = |position: usize| {
            let item = bytes.get((position / width).checked_mul(stride)?..)?;
            let rest = item.get(position % width * kind.size()..)?;
            Some(match kind {
                ComponentType::I8 => f64::from(rest.first()?.cast_signed()),
                ComponentType::U8 => f64::from(*rest.first()?),
                ComponentType::I16 => f64::from(i16::from_le_bytes(*rest.first_chunk()?)),
                ComponentType::U16 => f64::from(u16::from_le_bytes(*rest.first_chunk()?)),
                ComponentType::U32 => f64::from(u32::from_le_bytes(*rest.first_chunk()?)),
                ComponentType::F32 => f64::from(f32::from_le_bytes(*rest.first_chunk()?)),
            })
        };
        let numbers: Option<_> = (0..count * width).map(number).collect();
        numbers.ok_or_else(|| ModelError::corrupt("an accessor runs past its data"))
    }
}
