//! Where a film's pictures go: to ffmpeg, into a GIF, or into a folder.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::{self, JoinHandle};

use storm_files::Batch;
use storm_render::Picture;
use storm_world::Problem;

use crate::error::{FilmError, unwritable};
use crate::folder::FRAMES;
use crate::format::Format;
use crate::rules::{FileKind, FileRules};

/// Writes a film's pictures one at a time.
pub(crate) struct Sink {
    path: PathBuf,
    rate: u32,
    count: u32,
    destination: Destination,
}

enum Destination {
    Video(Ffmpeg),
    Gif { encoder: gif::Encoder<BufWriter<File>>, shown: Option<Picture> },
    Frames,
}

/// The process is killed on drop, so that it does not outlive a failed film.
struct Ffmpeg {
    child: Child,
    stderr_reader: Option<JoinHandle<String>>,
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        _ = (self.child.kill(), self.child.wait());
    }
}

impl Ffmpeg {
    /// Some versions exit with 0 after a write has failed, so any error that ffmpeg logs is a failure.
    fn wait(&mut self, path: &Path) -> Result<(), FilmError> {
        let status = self.child.wait().map_err(|error| unwritable(path, error))?;
        let errors = self.stderr_reader.take().and_then(|reader| reader.join().ok()).unwrap_or_default();
        if status.success() && !errors.contains("Error") {
            return Ok(());
        }
        let message = format!("cannot write `{}`: ffmpeg has failed ({status})\n{errors}", path.display());
        Err(FilmError::Encoder(Problem::new(message.trim_end())))
    }
}

/// Encodes a picture, with the signature as its comment.
pub fn encode_png(picture: &Picture, signature: &str) -> Result<Vec<u8>, Problem> {
    let encode = || -> Result<Vec<u8>, png::EncodingError> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, picture.width(), picture.height());
        encoder.set_color(png::ColorType::Rgb);
        encoder.add_text_chunk("Comment".to_owned(), signature.to_owned())?;
        let mut writer = encoder.write_header()?;
        writer.write_image_data(picture)?;
        writer.finish()?;
        Ok(bytes)
    };
    encode().map_err(|error| Problem::new(format!("cannot encode the picture: {error}")))
}

pub(crate) fn add_png<Rules: FileRules>(
    picture: &Picture,
    path: &Path,
    rules: &Rules,
    batch: &mut Batch,
) -> Result<(), Rules::Error> {
    let bytes = encode_png(picture, Rules::MEDIA_SIGNATURE).map_err(FilmError::Input)?;
    rules.add(FileKind::Picture, batch, path, &bytes)
}

fn gif_error(path: &Path, error: gif::EncodingError) -> FilmError {
    match error {
        gif::EncodingError::Io(error) => unwritable(path, error),
        other => unwritable(path, io::Error::other(other)),
    }
}

impl Sink {
    /// The files reach their destinations only when the batch is committed.
    pub(crate) fn open<Rules: FileRules>(
        path: &Path,
        format: &Format,
        [width, height]: [u32; 2],
        rate: u32,
        rules: &Rules,
        batch: &mut Batch,
    ) -> Result<Self, Rules::Error> {
        rules.require_replaceable(FileKind::Film, path)?;
        let signature = Rules::MEDIA_SIGNATURE;
        let destination = match format {
            Format::Frames => {
                FRAMES.remove_earlier(path, rules, batch);
                Destination::Frames
            }
            Format::Gif => {
                let file = BufWriter::new(batch.create(path).map_err(FilmError::Write)?.0);
                let start = || {
                    let mut encoder = gif::Encoder::new(file, width as u16, height as u16, &[])?;
                    encoder.set_repeat(gif::Repeat::Infinite)?;
                    encoder.write_raw_extension(gif::Extension::Comment.into(), &[signature.as_bytes()])?;
                    Ok(encoder)
                };
                Destination::Gif { encoder: start().map_err(|error| gif_error(path, error))?, shown: None }
            }
            Format::Video(container, encoder) => {
                let (_, temporary_path) = batch.create(path).map_err(FilmError::Write)?;
                let mut ffmpeg = Command::new("ffmpeg");
                ffmpeg.args(["-loglevel", "error", "-y", "-f", "rawvideo", "-pix_fmt", "rgb24"]);
                ffmpeg.args(["-s", &format!("{width}x{height}"), "-r", &rate.to_string(), "-i", "-"]);
                // Video players need even dimensions and this pixel format.
                ffmpeg.args(["-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2", "-pix_fmt", "yuv420p", "-c:v", encoder]);
                ffmpeg.args(if *encoder == "libx264" { ["-crf", "20"] } else { ["-b:v", "4M"] });
                ffmpeg.args(["-metadata", &format!("comment={signature}"), "-f", container]);
                ffmpeg.arg(temporary_path).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
                let mut child = ffmpeg.spawn().map_err(|error| unwritable(path, error))?;
                // Errors go to a pipe and not to a file, since a full disk would have no room for the message
                // that reports it.
                let spawn_reader = |pipe| thread::spawn(|| io::read_to_string(pipe).unwrap_or_default());
                Destination::Video(Ffmpeg { stderr_reader: child.stderr.take().map(spawn_reader), child })
            }
        };
        Ok(Self { path: path.to_owned(), rate, count: 0, destination })
    }

    pub(crate) fn add<Rules: FileRules>(
        &mut self,
        picture: &Picture,
        rules: &Rules,
        batch: &mut Batch,
    ) -> Result<(), Rules::Error> {
        self.count += 1;
        match &mut self.destination {
            Destination::Frames => {
                add_png(picture, &self.path.join(FRAMES.name(self.count as usize)), rules, batch)
            }
            Destination::Video(ffmpeg) => {
                let sent = ffmpeg.child.stdin.iter_mut().try_for_each(|input| input.write_all(picture));
                Ok(sent.or_else(|error| ffmpeg.wait(&self.path).and(Err(unwritable(&self.path, error))))?)
            }
            Destination::Gif { encoder, shown } => {
                let mut frame = delta_frame(picture, shown);
                let hundredths = |count: u32| (100 * count + self.rate / 2) / self.rate;
                frame.delay = (hundredths(self.count) - hundredths(self.count - 1)) as u16;
                encoder.write_frame(&frame).map_err(|error| gif_error(&self.path, error).into())
            }
        }
    }

    pub(crate) fn finish(self) -> Result<(), FilmError> {
        match self.destination {
            Destination::Frames => Ok(()),
            Destination::Gif { encoder, .. } => {
                let mut file = encoder.into_inner().map_err(|error| gif_error(&self.path, error))?;
                file.flush().map_err(|error| unwritable(&self.path, error))
            }
            Destination::Video(mut ffmpeg) => ffmpeg.wait(&self.path),
        }
    }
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
