//! Why a film cannot be made.

use std::io;
use std::path::Path;

use storm_files::WriteError;
use storm_render::GraphicsError;
use storm_world::Problem;

pub enum FilmError {
    /// What was asked for is wrong.
    Input(Problem),
    /// An outside program, such as ffmpeg, is missing or has failed.
    Program(Problem),
    Graphics(GraphicsError),
    Write(WriteError),
}

pub(crate) fn unwritable(path: &Path, cause: io::Error) -> FilmError {
    FilmError::Write(WriteError { path: path.to_owned(), cause })
}
