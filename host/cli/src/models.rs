//! Opens a model that is named on the command line.

use std::path::{Path, PathBuf};

use glam::{Vec3, Vec3Swizzles};
use serde_json::json;
use storm_files::Location;
use storm_model::Bounds;
use storm_pack::{LoadedModel, ModelFrame, Sources, read_model};
use storm_world::{Problem, format_number};

use crate::Failure;
use crate::arguments::Frame;
use crate::output::Output;

/// A model that would be longer than this many metres is assumed to be in millimetres.
const LONGEST_METRES: f32 = 150.0;
/// Above this, a model could be a building in metres or a small part in millimetres.
const DOUBTFUL_METRES: f32 = 20.0;
/// A model that is shorter than this was probably in metres already.
const SHORTEST_METRES: f32 = 0.003;

/// A model, with the unit and the up axis that it is read in.
pub(crate) struct OpenedModel {
    pub(crate) read: LoadedModel,
    pub(crate) frame: ModelFrame,
    pub(crate) unit: String,
    /// Why the unit may be wrong, and what to do about it.
    pub(crate) doubt: Option<String>,
    /// In metres, on the file's own axes unless `--up` is given.
    pub(crate) size: Vec3,
    /// The placed solids, if it is a STEP file.
    pub(crate) solids: Option<usize>,
}

#[cfg(feature = "step")]
fn read_step(file: &Location) -> Result<(LoadedModel, usize), Failure> {
    let unusable = |problem: Problem| problem.within(format_args!("cannot use the model `{file}`"));
    let document = storm_cad::Document::read(file).map_err(unusable)?;
    let own_build = std::env::var_os("STORM_OCCT").map(|path| Location::Disk(path.into()));
    let read = |module: Location| {
        module.read(storm_model::FILE_BYTES).map_err(|error| module.unreadable(&error).within("STORM_OCCT"))
    };
    let on_compile = || eprintln!("Compiling the STEP reader. That takes a minute or so, and is done once.");
    let kernel = storm_cad::Kernel::load(
        crate::loading::cache_folder().as_deref(),
        own_build.map(read).transpose()?.as_deref(),
        on_compile,
    )
    .map_err(|error| {
        Failure::machine(format!("cannot start the STEP reader: {}", error.root_cause()), None)
    })?;
    let converted = kernel.convert(document).map_err(unusable)?;
    let files = storm_protocol::ModelFiles { bytes: converted.glb, ..Default::default() };
    let model =
        storm_model::Model::read(&files).map_err(|error| unusable(Problem::new(error.to_string())))?;
    Ok((LoadedModel { files: files.into(), model }, converted.solids))
}

#[cfg(not(feature = "step"))]
fn read_step(file: &Location) -> Result<(LoadedModel, usize), Failure> {
    let problem =
        Problem::new(format!("`{file}` is a STEP file, and this Storm was built without the feature `step`"));
    Err(problem.or_help("install it with its default features").into())
}

pub(crate) fn open(path: &Path, given: &Frame) -> Result<OpenedModel, Failure> {
    let here = Location::Disk(PathBuf::new());
    let file = Location::Disk(path.to_owned());
    let (read, solids) = if storm_model::is_step(&file.name()) {
        read_step(&file).map(|(read, solids)| (read, Some(solids)))?
    } else {
        (read_model(&file, None, &here, &mut Sources::default())?, None)
    };
    let bounds = read.model.bounds(&read.model.rest(), &read.model.order);
    let sides = bounds.map_or(Vec3::ZERO, Bounds::size);
    // A STEP file states its unit, so no length is doubted.
    let size = if solids.is_some() && given.unit.is_none() { 1.0 } else { sides.max_element() };
    let is_given_z = given.up.as_ref().map(|axis| axis.eq_ignore_ascii_case("z"));
    let unit =
        given.unit.clone().unwrap_or_else(|| if size > LONGEST_METRES { "mm" } else { "m" }.to_owned());
    let frame = ModelFrame {
        metres: ModelFrame::metres_in(&unit).map_err(|problem| problem.within("--unit"))?,
        // glTF has Y up, whereas STEP does not say.
        is_z_up: is_given_z.unwrap_or_else(|| solids.is_some() && storm_assembly::is_z_up(&read.model)),
    };
    let length = format_number((size * frame.metres).into());
    let doubt = match given.unit {
        None if size > LONGEST_METRES => {
            Some("The model is taken to be in millimetres. If it is not, use --unit.".to_owned())
        }
        None if size > DOUBTFUL_METRES => {
            Some(format!("The model is {length} m long. If it is in millimetres, use --unit mm."))
        }
        Some(_) if size * frame.metres < SHORTEST_METRES && frame.metres < 1.0 => Some(format!(
            "In {unit}, the model is only {length} m long, which is implausible. Most glTF files are in metres: leave --unit out."
        )),
        _ => None,
    };
    let size = frame.metres * if is_given_z == Some(true) { sides.xzy() } else { sides };
    Ok(OpenedModel { read, frame, unit, doubt, size, solids })
}

impl OpenedModel {
    pub(crate) fn mesh_count(&self) -> usize {
        let nodes = self.read.model.order.iter().map(|node| &self.read.model.nodes[*node]);
        nodes.filter(|node| node.has_faces()).map(|node| node.instances.len()).sum()
    }

    pub(crate) fn warn(&self, output: &Output) {
        if let Some(message) = &self.doubt {
            output
                .print(&json!({ "event": "warning", "code": "doubtful_unit", "message": message }), message);
        }
    }
}
