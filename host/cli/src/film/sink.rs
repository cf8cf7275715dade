//! Where a film's pictures go: to ffmpeg, into a GIF, or into a folder.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::{self, JoinHandle};

use storm_files::Batch;
use storm_viewer::Picture;
use storm_world::Problem;

use super::folder::FRAMES;
use crate::Failure;
use crate::files::{MEDIA_SIGNATURE, OutputKind, unwritable};

/// Each extension, with ffmpeg's name for its container and the suitable encoders, the best first.
const CONTAINERS: [(&str, &str, &[&str]); 4] = [
    ("mp4", "mp4", &["libx264", "libopenh264", "mpeg4"]),
    ("mov", "mov", &["libx264", "libopenh264", "mpeg4"]),
    ("mkv", "matroska", &["libx264", "libopenh264", "mpeg4"]),
    ("webm", "webm", &["libvpx-vp9", "libvpx"]),
];
const FFMPEG_HELP: &str =
    "install it, as with `apt install ffmpeg`; or write a `.gif`, or PNG frames to a folder";

pub(super) enum Format {
    /// A container and an encoder.
    Video(&'static str, &'static str),
    Gif,
    Frames,
}

/// Writes a film's pictures one at a time.
pub(super) struct Sink {
    path: PathBuf,
    rate: u32,
    count: u32,
    destination: Destination,
}

enum Destination {
    Video { ffmpeg: KillOnDrop, stderr_reader: Option<JoinHandle<String>> },
    Gif { encoder: gif::Encoder<BufWriter<File>>, shown: Option<Picture> },
    Frames,
}

/// A child process that is killed on drop, so that ffmpeg does not outlive a failed film.
struct KillOnDrop(Child);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

pub(crate) fn encode_png(picture: &Picture) -> Result<Vec<u8>, Problem> {
    let encode = || -> Result<Vec<u8>, png::EncodingError> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, picture.width(), picture.height());
        encoder.set_color(png::ColorType::Rgb);
        encoder.add_text_chunk("Comment".to_owned(), MEDIA_SIGNATURE.to_owned())?;
        let mut writer = encoder.write_header()?;
        writer.write_image_data(picture)?;
        writer.finish()?;
        Ok(bytes)
    };
    encode().map_err(|error| Problem::new(format!("cannot encode the picture: {error}")))
}

fn gif_failure(path: &Path, error: gif::EncodingError) -> Failure {
    match error {
        gif::EncodingError::Io(error) => unwritable(path, error),
        other => unwritable(path, io::Error::other(other)),
    }
}

impl Format {
    pub(super) fn of(path: &Path) -> Result<Self, Failure> {
        let extension = path
            .extension()
            .filter(|_| !path.is_dir())
            .map(|extension| extension.to_string_lossy().to_lowercase());
        let Some(extension) = extension else { return FRAMES.check(path).map(|()| Self::Frames) };
        OutputKind::Film.check(path)?;
        if extension == "gif" {
            return Ok(Self::Gif);
        }
        let Some((_, container, encoders)) = CONTAINERS.iter().find(|(known, ..)| *known == extension) else {
            let help =
                "end the name in `.mp4`, `.mkv`, `.mov`, `.webm` or `.gif`; for PNG frames, name a folder";
            return Err(Problem::new(format!("Storm cannot make a film as `.{extension}`"))
                .or_help(help)
                .into());
        };
        let missing_tool = |message: String| Failure::Machine(Problem::new(message).or_help(FFMPEG_HELP));
        let listed = Command::new("ffmpeg").args(["-hide_banner", "-encoders"]).stdin(Stdio::null()).output();
        let listed = listed.map_err(|error| {
            missing_tool(format!("a `.{extension}` needs the program ffmpeg, which cannot be run: {error}"))
        })?;
        let known = String::from_utf8_lossy(&listed.stdout);
        let encoder = encoders.iter().find(|encoder| known.split_whitespace().any(|word| word == **encoder));
        encoder
            .map(|encoder| Self::Video(container, encoder))
            .ok_or_else(|| missing_tool(format!("this ffmpeg has no encoder for `.{extension}`")))
    }

    pub(super) fn subtitles(&self, film: &Path) -> PathBuf {
        if let Self::Frames = self { film.join("subtitles.srt") } else { film.with_extension("srt") }
    }

    /// Whether a film that Storm made is at this path, in any format. SubRip has no place for a signature, so
    /// subtitles count as Storm's only beside such a film.
    pub(super) fn has_earlier_film(&self, film: &Path) -> bool {
        if let Self::Frames = self {
            return OutputKind::Picture.is_at(&film.join(FRAMES.name(1)));
        }
        let extensions = CONTAINERS.iter().map(|(extension, ..)| *extension).chain(["gif"]);
        OutputKind::Film.is_at(film)
            || extensions
                .map(|extension| film.with_extension(extension))
                .any(|film| OutputKind::Film.is_at(&film))
    }
}

impl Sink {
    /// The files reach their destinations only when the batch is committed.
    pub(super) fn open(
        path: &Path,
        format: &Format,
        [width, height]: [u32; 2],
        rate: u32,
        batch: &mut Batch,
    ) -> Result<Self, Failure> {
        OutputKind::Film.require_replaceable(path)?;
        let outlet = match format {
            Format::Frames => {
                FRAMES.remove_earlier(path, batch);
                Destination::Frames
            }
            Format::Gif => {
                let file = BufWriter::new(batch.create(path)?.0);
                let start = || {
                    let mut encoder = gif::Encoder::new(file, width as u16, height as u16, &[])?;
                    encoder.set_repeat(gif::Repeat::Infinite)?;
                    encoder
                        .write_raw_extension(gif::Extension::Comment.into(), &[MEDIA_SIGNATURE.as_bytes()])?;
                    Ok(encoder)
                };
                Destination::Gif { encoder: start().map_err(|error| gif_failure(path, error))?, shown: None }
            }
            Format::Video(container, encoder) => {
                let (_, temporary_path) = batch.create(path)?;
                let mut ffmpeg = Command::new("ffmpeg");
                ffmpeg.args(["-loglevel", "error", "-y", "-f", "rawvideo", "-pix_fmt", "rgb24"]);
                ffmpeg.args(["-s", &format!("{width}x{height}"), "-r", &rate.to_string(), "-i", "-"]);
                // Video players need even dimensions and this pixel format.
                ffmpeg.args(["-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2", "-pix_fmt", "yuv420p", "-c:v", encoder]);
                ffmpeg.args(if *encoder == "libx264" { ["-crf", "20"] } else { ["-b:v", "4M"] });
                ffmpeg
                    .args(["-metadata", &format!("comment={MEDIA_SIGNATURE}"), "-f", container])
                    .arg(temporary_path);
                ffmpeg.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
                let mut ffmpeg = ffmpeg.spawn().map_err(|error| unwritable(path, error))?;
                // Errors go to a pipe and not to a file, since a full disk would have no room for the message
                // that reports it.
                let spawn_reader = |pipe| thread::spawn(|| io::read_to_string(pipe).unwrap_or_default());
                Destination::Video {
                    stderr_reader: ffmpeg.stderr.take().map(spawn_reader),
                    ffmpeg: KillOnDrop(ffmpeg),
                }
            }
        };
        Ok(Self { path: path.to_owned(), rate, count: 0, destination: outlet })
    }

    pub(super) fn add(&mut self, picture: Picture, batch: &mut Batch) -> Result<(), Failure> {
        self.count += 1;
        match &mut self.destination {
            Destination::Frames => OutputKind::Picture.add(
                batch,
                &self.path.join(FRAMES.name(self.count as usize)),
                &encode_png(&picture)?,
            ),
            Destination::Video { ffmpeg, stderr_reader: complaints } => {
                let sent = ffmpeg.0.stdin.iter_mut().try_for_each(|input| input.write_all(&picture));
                sent.or_else(|error| {
                    wait_for_ffmpeg(&self.path, ffmpeg, complaints.take())
                        .and(Err(unwritable(&self.path, error)))
                })
            }
            Destination::Gif { encoder, shown } => {
                let (mut frame, hundredths) =
                    (delta_frame(&picture, shown), |count: u32| (100 * count + self.rate / 2) / self.rate);
                frame.delay = (hundredths(self.count) - hundredths(self.count - 1)) as u16;
                encoder.write_frame(&frame).map_err(|error| gif_failure(&self.path, error))
            }
        }
    }

    pub(super) fn finish(self) -> Result<(), Failure> {
        match self.destination {
            Destination::Frames => Ok(()),
            Destination::Gif { encoder, .. } => {
                let mut file = encoder.into_inner().map_err(|error| gif_failure(&self.path, error))?;
                file.flush().map_err(|error| unwritable(&self.path, error))
            }
            Destination::Video { mut ffmpeg, stderr_reader: complaints } => {
                wait_for_ffmpeg(&self.path, &mut ffmpeg, complaints)
            }
        }
    }
}

/// Waits for ffmpeg. Some versions exit with 0 after a write has failed, so any error that it logs is a failure.
fn wait_for_ffmpeg(
    path: &Path,
    ffmpeg: &mut KillOnDrop,
    stderr_reader: Option<JoinHandle<String>>,
) -> Result<(), Failure> {
    let status = ffmpeg.0.wait().map_err(|error| unwritable(path, error))?;
    let errors = stderr_reader.and_then(|reader| reader.join().ok()).unwrap_or_default();
    if status.success() && !errors.contains("Error") {
        return Ok(());
    }
    let message = format!("cannot write `{}`: ffmpeg has failed ({status})\n{errors}", path.display());
    Err(Failure::Machine(Problem::new(message.trim_end())))
}

/// The next GIF frame. Pixels that have not changed since they were last drawn are transparent, which keeps
/// the GIF small and free of flicker.
fn delta_frame(picture: &Picture, shown: &mut Option<Picture>) -> gif::Frame<'static> {
    const TOLERANCE: u8 = 3;
    let is_first = shown.is_none();
    let mut pixels: Vec<u8> = Vec::with_capacity(picture.len() / 3 * 4);
    for (new, old) in picture.pixels().zip(shown.get_or_insert_with(|| picture.clone()).pixels_mut()) {
        let is_same = !is_first && new.0.iter().zip(old.0).all(|(new, old)| new.abs_diff(old) <= TOLERANCE);
        *old = if is_same { *old } else { *new };
        pixels.extend(if is_same { [0; 4] } else { [new[0], new[1], new[2], 255] });
    }
    let frame = gif::Frame::from_rgba_speed(picture.width() as u16, picture.height() as u16, &mut pixels, 10);
    gif::Frame { dispose: gif::DisposalMethod::Keep, ..frame }
}
