//! Opens a model that is named on the command line.

use std::path::{Path, PathBuf};

use serde_json::json;
use storm_files::Location;
use storm_pack::{LoadedModel, ModelFrame, Sources, read_model};
use storm_world::{Problem, format_number};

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
}

pub(crate) fn open(path: &Path, given: &Frame) -> Result<OpenedModel, Problem> {
    let here = Location::Disk(PathBuf::new());
    let read = read_model(&Location::Disk(path.to_owned()), None, &here, &mut Sources::default())?;
    let bounds = read.model.bounds(&read.model.rest(), &read.model.order);
    let size = bounds.map_or(0.0, |bounds| bounds.size().max_element());
    let unit =
        given.unit.clone().unwrap_or_else(|| if size > LONGEST_METRES { "mm" } else { "m" }.to_owned());
    let frame = ModelFrame {
        metres: ModelFrame::metres_in(&unit).map_err(|problem| problem.within("--unit"))?,
        is_z_up: given.up.as_ref().is_some_and(|axis| axis.eq_ignore_ascii_case("z")),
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
    Ok(OpenedModel { read, frame, unit, doubt })
}

impl OpenedModel {
    pub(crate) fn warn(&self, output: &Output) {
        if let Some(message) = &self.doubt {
            output
                .print(&json!({ "event": "warning", "code": "doubtful_unit", "message": message }), message);
        }
    }
}
