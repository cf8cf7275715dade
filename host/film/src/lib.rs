//! Makes films, storyboards, shot logs and subtitles from frames. It knows nothing of what made the frames.
//!
//! Internal to Storm. [`edit_instruction`] or [`edit_drama`] chooses the pictures and the words, a
//! [`Narration`] speaks them, and [`FilmOutputs`] writes the files into a batch. The caller's [`FileRules`] say which existing files may be replaced.

mod drama;
mod edited;
mod error;
mod ffmpeg;
mod folder;
mod format;
mod insets;
mod instruction;
mod logs;
mod narration;
mod outputs;
mod rules;
mod sink;
mod steps;
mod storyboard;
mod voice;

pub use drama::edit_drama;
pub use edited::{EditedFilm, FilmAnnotations};
pub use error::FilmError;
pub use instruction::{edit_instruction, view_of_work};
pub use narration::Narration;
pub use outputs::{FilmOutputs, Production};
pub use rules::{FileKind, FileRules};
pub use sink::encode_png;
pub use steps::{choose_steps, find_requests};
pub use voice::Voice;
