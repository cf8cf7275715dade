//! Opens a model that is named on the command line.

use std::path::{Path, PathBuf};

use storm_files::Location;
use storm_pack::{LoadedModel, ModelFrame, Sources, read_model};
use storm_world::Problem;

use crate::arguments::Frame;

/// A model that would be longer than this many metres is assumed to be in millimetres.
const MAX_PLAUSIBLE_METRES: f32 = 50.0;

/// A model, with the unit and the up axis that it is read in.
pub(crate) struct OpenedModel {
    pub(crate) read: LoadedModel,
    pub(crate) frame: ModelFrame,
    pub(crate) unit: String,
    /// The user named no unit, and millimetres were assumed from the model's size.
    pub(crate) is_guessed: bool,
}

pub(crate) fn open(path: &Path, given: &Frame) -> Result<OpenedModel, Problem> {
    let here = Location::Disk(PathBuf::new());
    let read = read_model(&Location::Disk(path.to_owned()), None, &here, &mut Sources::default())?;
    let bounds = read.model.bounds(&read.model.rest(), &read.model.order);
    let size = bounds.map_or(0.0, |bounds| bounds.size().max_element());
    let is_guessed = given.unit.is_none() && size > MAX_PLAUSIBLE_METRES;
    let unit = given.unit.clone().unwrap_or_else(|| if is_guessed { "mm" } else { "m" }.to_owned());
    let frame = ModelFrame {
        metres: ModelFrame::metres_in(&unit).map_err(|problem| problem.within("--unit"))?,
        is_z_up: given.up.as_ref().is_some_and(|axis| axis.eq_ignore_ascii_case("z")),
    };
    Ok(OpenedModel { read, frame, unit, is_guessed })
}
