//! Makes films, storyboards, shot logs and subtitles from frames. It knows nothing of what made the frames.
//!
//! Internal to Storm. `storm_scene::FilmEditor` chooses the cameras, and [`FilmOutputs`] writes the files
//! into a batch. The caller's [`FileRules`] say which existing files may be replaced.

mod edited;
mod error;
mod folder;
mod format;
mod logs;
mod outputs;
mod rules;
mod sink;
mod steps;
mod storyboard;

pub use edited::{EditedFilm, FilmAnnotations};
pub use error::FilmError;
pub use outputs::{FilmOutputs, RenderSettings};
pub use rules::{FileKind, FileRules};
pub use sink::encode_png;
pub use steps::find_steps;
