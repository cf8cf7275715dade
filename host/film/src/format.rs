//! Chooses a film's format from its path.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use storm_world::Problem;

use crate::error::FilmError;
use crate::folder::FRAMES;
use crate::rules::{FileKind, FileRules};

/// Each extension, with ffmpeg's name for its container and the suitable encoders, the best first.
const CONTAINERS: [(&str, &str, &[&str]); 4] = [
    ("mp4", "mp4", &["libx264", "libopenh264", "mpeg4"]),
    ("mov", "mov", &["libx264", "libopenh264", "mpeg4"]),
    ("mkv", "matroska", &["libx264", "libopenh264", "mpeg4"]),
    ("webm", "webm", &["libvpx-vp9", "libvpx"]),
];

const FFMPEG_HELP: &str =
    "install it, as with `apt install ffmpeg`; or write a `.gif`, or PNG frames to a folder";

pub(crate) enum Format {
    /// A container and an encoder.
    Video(&'static str, &'static str),
    Gif,
    Frames,
}

impl Format {
    pub(crate) fn of<Rules: FileRules>(path: &Path, rules: &Rules) -> Result<Self, Rules::Error> {
        let Some(extension) = path.extension().filter(|_| !path.is_dir()) else {
            return FRAMES.check(path, rules).map(|()| Self::Frames);
        };
        rules.check(FileKind::Film, path)?;
        Ok(Self::of_extension(&extension.to_string_lossy().to_lowercase())?)
    }

    fn of_extension(extension: &str) -> Result<Self, FilmError> {
        if extension == "gif" {
            return Ok(Self::Gif);
        }
        let Some((_, container, encoders)) = CONTAINERS.iter().find(|(known, ..)| *known == extension) else {
            let help =
                "end the name in `.mp4`, `.mkv`, `.mov`, `.webm` or `.gif`; for PNG frames, name a folder";
            let problem = Problem::new(format!("Storm cannot make a film as `.{extension}`"));
            return Err(FilmError::Input(problem.or_help(help)));
        };
        let missing_tool = |message: String| FilmError::Program(Problem::new(message).or_help(FFMPEG_HELP));
        let listed = Command::new("ffmpeg").args(["-hide_banner", "-encoders"]).stdin(Stdio::null()).output();
        let listed = listed.map_err(|error| {
            missing_tool(format!("a `.{extension}` needs the program ffmpeg, which cannot be run: {error}"))
        })?;
        let known = String::from_utf8_lossy(&listed.stdout);
        let encoder = encoders.iter().find(|encoder| known.split_whitespace().any(|word| word == **encoder));
        let format = encoder.map(|encoder| Self::Video(container, encoder));
        format.ok_or_else(|| missing_tool(format!("this ffmpeg has no encoder for `.{extension}`")))
    }

    pub(crate) fn subtitles(&self, film: &Path) -> PathBuf {
        if let Self::Frames = self { film.join("subtitles.srt") } else { film.with_extension("srt") }
    }

    /// Whether a film that Storm made is at this path, in any format. SubRip has no place for a signature, so
    /// subtitles count as Storm's only beside such a film.
    pub(crate) fn has_earlier_film(&self, film: &Path, rules: &impl FileRules) -> bool {
        if let Self::Frames = self {
            return rules.is_at(FileKind::Picture, &film.join(FRAMES.name(1)));
        }
        let extensions = CONTAINERS.iter().map(|(extension, ..)| *extension).chain(["gif"]);
        let mut siblings = extensions.map(|extension| film.with_extension(extension));
        rules.is_at(FileKind::Film, film) || siblings.any(|film| rules.is_at(FileKind::Film, &film))
    }
}
