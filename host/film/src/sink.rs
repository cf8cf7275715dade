//! Where a film's pictures go: to ffmpeg, into a GIF, or into a folder.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use storm_files::Batch;
use storm_render::Picture;
use storm_world::Problem;

use crate::error::{FilmError, unwritable};
use crate::ffmpeg::Ffmpeg;
use crate::folder::FRAMES;
use crate::format::Format;
use crate::outputs::Production;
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
        production: &Production<'_>,
        rules: &Rules,
        batch: &mut Batch,
    ) -> Result<Self, Rules::Error> {
        rules.require_replaceable(FileKind::Film, path)?;
        let signature = Rules::MEDIA_SIGNATURE;
        let [width, height] = production.size;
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
                let ffmpeg = Ffmpeg::start(production, [container, encoder], signature, &temporary_path);
                Destination::Video(ffmpeg.map_err(|error| unwritable(path, error))?)
            }
        };
        Ok(Self { path: path.to_owned(), rate: production.editor.rate, count: 0, destination })
    }

    /// Adds a picture that is held for `count` frames.
    pub(crate) fn add<Rules: FileRules>(
        &mut self,
        picture: &Picture,
        count: u32,
        rules: &Rules,
        batch: &mut Batch,
    ) -> Result<(), Rules::Error> {
        let mut numbers = self.count + 1..=self.count + count;
        self.count += count;
        match &mut self.destination {
            Destination::Frames => {
                let bytes = encode_png(picture, Rules::MEDIA_SIGNATURE).map_err(FilmError::Input)?;
                let path = |number: u32| self.path.join(FRAMES.name(number as usize));
                numbers.try_for_each(|number| rules.add(FileKind::Picture, batch, &path(number), &bytes))
            }
            Destination::Video(ffmpeg) => Ok(numbers.try_for_each(|_| ffmpeg.add(picture, &self.path))?),
            Destination::Gif { encoder, shown } => {
                let mut frame = delta_frame(picture, shown);
                let hundredths = |count: u32| (100 * count + self.rate / 2) / self.rate;
                frame.delay =
                    (hundredths(self.count) - hundredths(self.count - count)).try_into().unwrap_or(u16::MAX);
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
            Destination::Video(mut ffmpeg) => ffmpeg.finish(&self.path),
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
