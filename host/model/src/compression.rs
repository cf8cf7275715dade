//! Expands Draco meshes and meshopt buffer views, so that the rest of the reader sees plain accessors.

use std::borrow::Cow;

use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};
use gltf::json::Index;
use gltf::json::buffer::View;
use gltf::json::mesh::{Mode, Primitive};
use gltf::json::validation::Checked;
use meshoptimizer_rs::{Workspace, codec};
use serde_json::Value;

use crate::ModelError;
use crate::accessor::{NUMBERS_AT_MOST, Source, valid};
use crate::error::{Result, item};

pub(crate) const DRACO: &str = "KHR_draco_mesh_compression";
pub(crate) const MESHOPT: &str = "EXT_meshopt_compression";

fn number(extension: &Value, key: &str) -> usize {
    extension[key].as_u64().map_or(0, |number| number.min(u32::MAX.into()) as usize)
}

impl Source<'_> {
    pub(crate) fn expand_meshopt(&mut self) -> Result<()> {
        for position in 0..self.root.buffer_views.len() {
            let view = &self.root.buffer_views[position];
            let Some(extension) = view.extensions.as_ref().and_then(|all| all.others.get(MESHOPT)) else {
                continue;
            };
            let bytes = self.decode_view(extension)?;
            let (buffer, byte_length) = (Index::new(self.buffers.len() as u32), bytes.len().into());
            self.root.buffer_views[position] =
                View { buffer, byte_length, byte_offset: None, ..view.clone() };
            self.buffers.push(Cow::Owned(bytes));
        }
        Ok(())
    }

    fn decode_view(&self, extension: &Value) -> Result<Vec<u8>> {
        let [buffer, start, length, count, stride] =
            ["buffer", "byteOffset", "byteLength", "count", "byteStride"].map(|key| number(extension, key));
        self.charge_budget(count as u64 * stride as u64 / 4)?;
        let packed = item(&self.buffers, buffer, "buffer")?.get(start..).and_then(|rest| rest.get(..length));
        let packed = packed.ok_or_else(|| ModelError::corrupt("its meshopt data is cut short"))?;
        let decode = || {
            let mode = codec::Mode::parse(extension["mode"].as_str().unwrap_or_default())?;
            let filter = codec::Filter::parse(extension["filter"].as_str().unwrap_or("NONE"))?;
            codec::decode_buffer_view(mode, filter, count, stride, packed, &mut Workspace::default())
        };
        decode().map_err(|error| ModelError::corrupt(format!("meshopt: {error}")))
    }

    pub(crate) fn expand_draco(&mut self) -> Result<()> {
        let mut meshes = std::mem::take(&mut self.root.meshes);
        for primitive in meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
            let Some(extension) = primitive.extensions.as_ref().and_then(|all| all.others.get(DRACO)) else {
                continue;
            };
            self.decode_primitive(primitive, extension)?;
            // Draco gives a list of triangles, even for a strip.
            primitive.mode = Checked::Valid(Mode::Triangles);
        }
        self.root.meshes = meshes;
        Ok(())
    }

    fn decode_primitive(&mut self, primitive: &Primitive, extension: &Value) -> Result<()> {
        let indices =
            primitive.indices.ok_or_else(|| ModelError::corrupt("a Draco mesh has no `indices`"))?;
        // Copies of a part share their accessors.
        if primitive
            .attributes
            .values()
            .chain([&indices])
            .all(|accessor| self.decoded.contains_key(&accessor.value()))
        {
            return Ok(());
        }
        let limits = DecodeLimits::default()
            .with_max_faces(NUMBERS_AT_MOST / 8)
            .with_max_decoded_bytes(NUMBERS_AT_MOST * 4);
        let packed = self.view(Index::new(number(extension, "bufferView") as u32))?;
        let mut mesh = Mesh::new();
        let decoded =
            MeshDecoder::new().decode(&mut DecoderBuffer::new(packed).with_limits(limits), &mut mesh);
        decoded.map_err(|error| ModelError::corrupt(format!("Draco: {error}")))?;
        self.charge_budget(3 * mesh.num_faces() as u64)?;
        let corners = mesh.faces().iter().flatten().map(|corner| f64::from(corner.0));
        self.decoded.insert(indices.value(), corners.collect());
        for (semantic, accessor) in &primitive.attributes {
            let Checked::Valid(semantic) = semantic else { continue };
            let Some(id) = extension["attributes"][semantic.to_string()].as_u64() else { continue };
            let attribute = mesh.attribute_by_unique_id(id as u32);
            let attribute =
                attribute.ok_or_else(|| ModelError::corrupt("a Draco mesh lacks an attribute"))?;
            let width =
                valid(&item(&self.root.accessors, accessor.value(), "accessor")?.type_, "accessor type")?
                    .multiplicity();
            self.charge_budget(mesh.num_points() as u64 * width as u64)?;
            let numbers = attribute.read_f32s(mesh.num_points(), width);
            self.decoded.insert(accessor.value(), numbers.into_iter().map(f64::from).collect());
        }
        Ok(())
    }
}
