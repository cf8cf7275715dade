//! Distinguishes Storm's outputs from the user's files. An output may replace only an earlier output of the
//! same kind.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use storm_files::Batch;
use storm_world::Problem;

use super::{require_output_path, unwritable};
use crate::Failure;

/// Pictures and films carry this in their metadata, since nothing else distinguishes them from the user's
/// files.
pub(crate) const MEDIA_SIGNATURE: &str = "Made by Storm";
pub(crate) const STORYBOARD_SIGNATURE: &str = r#"<meta name="generator" content="Storm">"#;
pub(crate) const PROOF_PREAMBLE: &str = "# Found by `storm verify`.";

/// A kind of file that Storm writes.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "only the viewer makes pictures and films"))]
pub(crate) enum OutputKind {
    Bundle,
    Course,
    Debrief,
    Film,
    Graph,
    Library,
    #[cfg(feature = "viewer")]
    Manual,
    Palette,
    Picture,
    Proof,
    Recording,
    Schema,
    ShotLog,
    Statements,
    Storyboard,
    Subtitles,
}

fn contains(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|window| window == text.as_bytes())
}

/// Where an MP4's index ends, if it comes straight after the file's type. Otherwise it is at the file's end.
fn end_of_leading_index(start: &[u8]) -> Option<u64> {
    let size = |at: usize| Some(u32::from_be_bytes(*start.get(at..)?.first_chunk()?));
    let index = size(0)? as usize;
    start.get(index..)?.get(4..8).filter(|name| name == b"moov")?;
    Some(index as u64 + u64::from(size(index)?))
}

impl OutputKind {
    fn name(self) -> &'static str {
        match self {
            Self::Bundle => "a bundle",
            Self::Course => "a course that Storm made",
            Self::Debrief => "a debrief",
            Self::Film => "a film that Storm made",
            Self::Graph => "a graph that Storm drew",
            Self::Library => "a page that `doc` wrote",
            #[cfg(feature = "viewer")]
            Self::Manual => "a manual that Storm wrote",
            Self::Palette => "a palette that Storm wrote",
            Self::Picture => "a picture that Storm made",
            Self::Proof => "a script that `verify` wrote",
            Self::Recording => "a recording",
            Self::Schema => "a schema of Storm's",
            Self::ShotLog => "a shot log",
            Self::Statements => "a list of Storm's statements",
            Self::Storyboard => "a storyboard",
            Self::Subtitles => "the subtitles of a film that Storm made",
        }
    }

    /// The start of a file, and for a film also the end of its index, where MP4 keeps its metadata.
    fn excerpt(self, path: &Path) -> io::Result<Vec<u8>> {
        let length = match self {
            Self::Picture => 128,
            Self::Palette => 16 << 20,
            _ => 64 << 10,
        };
        let mut file = File::open(path)?;
        let mut bytes = Vec::new();
        (&file).take(length).read_to_end(&mut bytes)?;
        if matches!(self, Self::Film) {
            let end = end_of_leading_index(&bytes).unwrap_or(file.metadata()?.len());
            // Chapter marks can come after the signature.
            file.seek(SeekFrom::Start(end.saturating_sub(2 * length)))?;
            file.take(2 * length).read_to_end(&mut bytes)?;
        }
        Ok(bytes)
    }

    fn matches(self, excerpt: &[u8]) -> bool {
        let is = |start: &str, marks: &[&str]| {
            excerpt.starts_with(start.as_bytes()) && marks.iter().all(|mark| contains(excerpt, mark))
        };
        match self {
            Self::Bundle => is("PK\x03\x04", &["storm-bundle.json"]),
            Self::Course => {
                is("PK\x03\x04", &["cmi5.xml", "//storm.invalid/"])
                    || is("PK\x03\x04", &["imsmanifest.xml", "<manifest identifier=\"storm-"])
            }
            Self::Debrief => {
                is("<!DOCTYPE html>", &["default-src 'none'; style-src 'unsafe-inline'; img-src data:"])
            }
            // The signature's position varies with the format. Requiring a zero byte rules out a text file
            // that quotes it.
            Self::Film | Self::Picture => is("", &[MEDIA_SIGNATURE, "\0"]),
            Self::Graph => is("<svg ", &[r#"<marker id="tip" viewBox="0 0 8 8" refX="7""#]),
            Self::Library => is("<!DOCTYPE html>", &[storm_authoring::library::SIGNATURE]),
            #[cfg(feature = "viewer")]
            Self::Manual => is("<!DOCTYPE html>", &[storm_manual::SIGNATURE]),
            Self::Palette => {
                is("<?xml", &[r#"ID="ForEach""#])
                    && storm_behavior::palette::is_palette(&storm_files::decode(excerpt).text)
            }
            Self::Proof => is(PROOF_PREAMBLE, &[]),
            Self::Recording => storm_recording::Recording::is_recording(excerpt),
            Self::Schema => is("{", &["json-schema.org", r#""title": "Storm "#]),
            Self::ShotLog => is(r#"{"time":"#, &[r#","shot":"#, r#","eye":["#]),
            Self::Statements => is("[\n  {", &[r#""verb""#, "//storm.invalid/"]) || excerpt == b"[]\n",
            Self::Storyboard => is("<!doctype html>", &[STORYBOARD_SIGNATURE]),
            Self::Subtitles => is("1\n", &[" --> "]),
        }
    }

    /// Whether the path holds an earlier output of this kind.
    pub(crate) fn is_at(self, path: &Path) -> bool {
        path.is_file() && self.excerpt(path).is_ok_and(|excerpt| self.matches(&excerpt))
    }

    pub(crate) fn occupied_error(self, path: &Path) -> Problem {
        Problem::new(format!("`{}` is there already, and is not {}", path.display(), self.name()))
            .or_help("choose another name, or move that file away")
    }

    /// Refuses to overwrite a file of another kind. An empty file may be overwritten, since nothing is lost.
    pub(crate) fn require_replaceable(self, path: &Path) -> Result<(), Failure> {
        if !path.is_file() {
            return Ok(());
        }
        let excerpt = self.excerpt(path).map_err(|error| unwritable(path, error))?;
        let is_replaceable = excerpt.is_empty() || self.matches(&excerpt);
        if is_replaceable { Ok(()) } else { Err(self.occupied_error(path).into()) }
    }

    /// Checks that this output could be written, so that a command fails before doing its work.
    pub(crate) fn check(self, path: &Path) -> Result<(), Failure> {
        require_output_path(path)?;
        self.add(&mut Batch::default(), path, &[])
    }

    pub(crate) fn add(self, batch: &mut Batch, path: &Path, bytes: &[u8]) -> Result<(), Failure> {
        self.require_replaceable(path)?;
        Ok(batch.write(path, bytes)?)
    }

    pub(crate) fn write(self, path: &Path, bytes: &[u8]) -> Result<(), Failure> {
        require_output_path(path)?;
        self.require_replaceable(path)?;
        Ok(storm_files::write(path, bytes)?)
    }
}
