//! Has the program ffmpeg encode a video, with its chapter marks and its sound.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::{self, JoinHandle};

use storm_files::Scratch;
use storm_render::Picture;
use storm_world::Problem;

use crate::error::{FilmError, unwritable};
use crate::logs;
use crate::outputs::Production;

/// Video players need even dimensions and this pixel format. ffmpeg would convert colors by the matrix of
/// standard television, and players guess the matrix from the size unless it is stated.
const FILTERS: &str = "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709:out_range=tv,format=yuv420p,\
                       setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv";
const COLOR_TAGS: [&str; 8] =
    ["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "bt709", "-color_range", "tv"];

/// The process is killed on drop, so that it does not outlive a failed film.
pub(crate) struct Ffmpeg {
    child: Child,
    stderr_reader: Option<JoinHandle<String>>,
    /// Holds the inputs other than the pictures.
    _inputs: Scratch,
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        _ = (self.child.kill(), self.child.wait());
    }
}

impl Ffmpeg {
    pub(crate) fn start(
        Production { editor, film, narration, size: [width, height], .. }: &Production<'_>,
        [container, encoder]: [&str; 2],
        signature: &str,
        file: &Path,
    ) -> io::Result<Self> {
        let inputs = Scratch::within(file.parent().unwrap_or(file))?;
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg.args(["-loglevel", "error", "-y", "-f", "rawvideo", "-pix_fmt", "rgb24"]);
        ffmpeg.args(["-s", &format!("{width}x{height}"), "-r", &editor.rate.to_string(), "-i", "-"]);
        let metadata = inputs.path().join("metadata");
        fs::write(&metadata, logs::metadata(film, &editor.stage.title, editor.rate))?;
        ffmpeg.args(["-f", "ffmetadata", "-i"]).arg(metadata);
        if let Some(narration) = narration {
            let sound = inputs.path().join("sound");
            narration.write_track(film, editor.rate, &mut BufWriter::new(File::create(&sound)?))?;
            ffmpeg
                .args(["-f", "s16le", "-ac", "1", "-ar", &narration.sample_rate().to_string(), "-i"])
                .arg(sound);
            ffmpeg.args(["-ar", "48000"]);
        }
        ffmpeg
            .args(["-map_metadata", "1", "-map_chapters", "1", "-vf", FILTERS, "-c:v", encoder])
            .args(COLOR_TAGS);
        ffmpeg.args(if encoder == "libx264" { ["-crf", "20"] } else { ["-b:v", "4M"] });
        if matches!(container, "mp4" | "mov") {
            // The index goes first, so that a player can start before the whole file has come.
            ffmpeg.args(["-movflags", "+faststart"]);
        }
        ffmpeg.args(["-metadata", &format!("comment={signature}"), "-f", container]).arg(file);
        let mut child = ffmpeg.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
        // Errors go to a pipe and not to a file, since a full disk would have no room for the message that
        // reports it.
        let spawn_reader = |pipe| thread::spawn(|| io::read_to_string(pipe).unwrap_or_default());
        Ok(Self { stderr_reader: child.stderr.take().map(spawn_reader), child, _inputs: inputs })
    }

    /// `path` is the film's name, for errors.
    pub(crate) fn add(&mut self, picture: &Picture, path: &Path) -> Result<(), FilmError> {
        let sent = self.child.stdin.iter_mut().try_for_each(|input| input.write_all(picture));
        sent.or_else(|error| self.finish(path).and(Err(unwritable(path, error))))
    }

    /// Some versions exit with 0 after a write has failed, so any error that ffmpeg logs is a failure.
    pub(crate) fn finish(&mut self, path: &Path) -> Result<(), FilmError> {
        let status = self.child.wait().map_err(|error| unwritable(path, error))?;
        let errors = self.stderr_reader.take().and_then(|reader| reader.join().ok()).unwrap_or_default();
        if status.success() && !errors.contains("Error") {
            return Ok(());
        }
        let message = format!("cannot write `{}`: ffmpeg has failed ({status})\n{errors}", path.display());
        Err(FilmError::Program(Problem::new(message.trim_end())))
    }
}
