//! Where a film's pictures go: to ffmpeg, into a GIF, or into a folder.

use std::io::{BufWriter, Cursor, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use image::codecs::png::{CompressionType, PngEncoder};
use storm_viewer::Picture;
use storm_world::Problem;

use crate::Failure;
use crate::files::{Pending, require_place, unwritable, write_whole};

/// Each extension, with ffmpeg's name for its container and the encoders that may fill that, the best first.
const CONTAINERS: [(&str, &str, &[&str]); 4] = [
    ("mp4", "mp4", &["libx264", "libopenh264", "mpeg4"]),
    ("mov", "mov", &["libx264", "libopenh264", "mpeg4"]),
    ("mkv", "matroska", &["libx264", "libopenh264", "mpeg4"]),
    ("webm", "webm", &["libvpx-vp9", "libvpx"]),
];
const WITHOUT_FFMPEG: &str =
    "install it, as with `apt install ffmpeg`; or write a `.gif`, or PNG frames to a folder";

pub(super) enum Format {
    /// A container and an encoder.
    Video(&'static str, &'static str),
    Gif,
    Frames,
}

pub(super) struct Sink {
    path: PathBuf,
    rate: u32,
    count: u32,
    outlet: Outlet,
}

enum Outlet {
    Video { ffmpeg: Running, complaints: std::fs::File, pending: Pending },
    Gif { encoder: gif::Encoder<BufWriter<std::fs::File>>, shown: Option<Picture>, pending: Pending },
    Frames,
}

/// It does not outlive a film that has failed.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

pub(crate) fn write_png(path: &Path, picture: &Picture) -> Result<(), Problem> {
    let mut bytes: Cursor<Vec<u8>> = Cursor::default();
    let encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Default, Default::default());
    picture.write_with_encoder(encoder).map_err(|error| unwritable(path, error))?;
    write_whole(path, bytes.get_ref())
}

pub(super) fn require_folder(folder: &Path) -> Result<(), Problem> {
    match (folder.is_dir(), folder.exists()) {
        (true, _) => Ok(()),
        (false, true) => Err(unwritable(folder, "it is a file, and not a folder")),
        (false, false) => require_place(folder),
    }
}

/// Makes the folder, and takes away the numbered pictures of an earlier run. Nothing else in it is touched.
pub(super) fn prepare_folder(folder: &Path, prefix: &str) -> Result<(), Problem> {
    let is_ours = |name: &str| {
        let number: Option<&str> = name.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(".png"));
        number.is_some_and(|number| number.len() >= 3 && number.bytes().all(|digit| digit.is_ascii_digit()))
    };
    let prepare = || -> std::io::Result<()> {
        std::fs::create_dir_all(folder)?;
        let earlier = std::fs::read_dir(folder)?
            .flatten()
            .filter(|entry| is_ours(&entry.file_name().to_string_lossy()));
        earlier.into_iter().try_for_each(|entry| std::fs::remove_file(entry.path()))
    };
    prepare().map_err(|error| unwritable(folder, error))
}

impl Format {
    pub(super) fn of(path: &Path) -> Result<Self, Failure> {
        let extension: Option<String> =
            path.extension().filter(|_| !path.is_dir()).map(|own| own.to_string_lossy().to_lowercase());
        let Some(extension) = extension else { return Ok(require_folder(path).map(|()| Self::Frames)?) };
        require_place(path)?;
        if extension == "gif" {
            return Ok(Self::Gif);
        }
        let Some((_, container, encoders)) = CONTAINERS.iter().find(|(own, ..)| *own == extension) else {
            let help: &str =
                "end the name in `.mp4`, `.mkv`, `.mov`, `.webm` or `.gif`; for PNG frames, name a folder";
            return Err(Problem::new(format!("Storm cannot make a film as `.{extension}`"))
                .or_help(help)
                .into());
        };
        let lack = |message: String| Failure::Machine(Problem::new(message).or_help(WITHOUT_FFMPEG));
        let listed = Command::new("ffmpeg").args(["-hide_banner", "-encoders"]).stdin(Stdio::null()).output();
        let listed = listed.map_err(|error| {
            lack(format!("a `.{extension}` needs the program ffmpeg, which cannot be run: {error}"))
        })?;
        let known = String::from_utf8_lossy(&listed.stdout);
        let encoder = encoders.iter().find(|own| known.split_whitespace().any(|word| word == **own));
        encoder
            .map(|encoder| Self::Video(container, encoder))
            .ok_or_else(|| lack(format!("this ffmpeg has no encoder for `.{extension}`")))
    }

    pub(super) fn subtitles(&self, film: &Path) -> PathBuf {
        if let Self::Frames = self { film.join("subtitles.srt") } else { film.with_extension("srt") }
    }
}

impl Sink {
    pub(super) fn open(
        path: &Path,
        format: &Format,
        [width, height]: [u32; 2],
        rate: u32,
    ) -> Result<Self, Problem> {
        let failed = |error: &dyn std::fmt::Display| unwritable(path, error);
        let outlet: Outlet = match format {
            Format::Frames => prepare_folder(path, "frame_").map(|()| Outlet::Frames)?,
            Format::Gif => {
                let pending: Pending = Pending::new(path)?;
                let file: BufWriter<std::fs::File> =
                    BufWriter::new(pending.file.reopen().map_err(|error| failed(&error))?);
                let mut encoder = gif::Encoder::new(file, width as u16, height as u16, &[])
                    .map_err(|error| failed(&error))?;
                encoder.set_repeat(gif::Repeat::Infinite).map_err(|error| failed(&error))?;
                Outlet::Gif { encoder, shown: None, pending }
            }
            Format::Video(container, encoder) => {
                let (pending, complaints) =
                    (Pending::new(path)?, tempfile::tempfile().map_err(|error| failed(&error))?);
                let mut ffmpeg: Command = Command::new("ffmpeg");
                ffmpeg.args(["-loglevel", "error", "-y", "-f", "rawvideo", "-pix_fmt", "rgb24"]);
                ffmpeg.args(["-s", &format!("{width}x{height}"), "-r", &rate.to_string(), "-i", "-"]);
                // Players want even sides, and colors in this form.
                ffmpeg.args(["-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2", "-pix_fmt", "yuv420p", "-c:v", encoder]);
                ffmpeg.args(if *encoder == "libx264" { ["-crf", "20"] } else { ["-b:v", "4M"] });
                ffmpeg
                    .args(["-f", container])
                    .arg(pending.file.path())
                    .stdin(Stdio::piped())
                    .stdout(Stdio::null());
                let ffmpeg = complaints
                    .try_clone()
                    .and_then(|own| ffmpeg.stderr(own).spawn())
                    .map_err(|error| failed(&error))?;
                Outlet::Video { ffmpeg: Running(ffmpeg), complaints, pending }
            }
        };
        Ok(Self { path: path.to_owned(), rate, count: 0, outlet })
    }

    pub(super) fn add(&mut self, picture: Picture) -> Result<(), Problem> {
        self.count += 1;
        match &mut self.outlet {
            Outlet::Frames => write_png(&self.path.join(format!("frame_{:05}.png", self.count)), &picture),
            Outlet::Video { ffmpeg, complaints, .. } => {
                let sent = ffmpeg.0.stdin.iter_mut().try_for_each(|input| input.write_all(&picture));
                sent.map_err(|_| complaint(&self.path, ffmpeg, complaints))
            }
            Outlet::Gif { encoder, shown, .. } => {
                let (mut frame, hundredths) =
                    (changes(&picture, shown), |count: u32| (100 * count + self.rate / 2) / self.rate);
                frame.delay = (hundredths(self.count) - hundredths(self.count - 1)) as u16;
                encoder.write_frame(&frame).map_err(|error| unwritable(&self.path, error))
            }
        }
    }

    pub(super) fn finish(self) -> Result<(), Problem> {
        match self.outlet {
            Outlet::Frames => Ok(()),
            Outlet::Gif { encoder, pending, .. } => {
                let mut file = encoder.into_inner().map_err(|error| unwritable(&self.path, error))?;
                file.flush().map_err(|error| unwritable(&self.path, error)).and_then(|()| pending.keep())
            }
            Outlet::Video { mut ffmpeg, mut complaints, pending } => match ffmpeg.0.wait() {
                Ok(status) if status.success() => pending.keep(),
                _ => Err(complaint(&self.path, &mut ffmpeg, &mut complaints)),
            },
        }
    }
}

fn complaint(path: &Path, ffmpeg: &mut Running, complaints: &mut std::fs::File) -> Problem {
    let mut said: String = String::new();
    _ = (ffmpeg.0.wait(), complaints.rewind(), complaints.read_to_string(&mut said));
    unwritable(path, format_args!("ffmpeg has failed: {}", said.trim()))
}

/// What has not changed since it was last drawn is left transparent, which keeps a GIF small and steady.
fn changes(picture: &Picture, shown: &mut Option<Picture>) -> gif::Frame<'static> {
    const UNNOTICED: u8 = 3;
    let is_first: bool = shown.is_none();
    let mut pixels: Vec<u8> = Vec::with_capacity(picture.len() / 3 * 4);
    for (new, old) in picture.pixels().zip(shown.get_or_insert_with(|| picture.clone()).pixels_mut()) {
        let is_same: bool =
            !is_first && new.0.iter().zip(old.0).all(|(new, old)| new.abs_diff(old) <= UNNOTICED);
        *old = if is_same { *old } else { *new };
        pixels.extend(if is_same { [0; 4] } else { [new[0], new[1], new[2], 255] });
    }
    let frame = gif::Frame::from_rgba_speed(picture.width() as u16, picture.height() as u16, &mut pixels, 10);
    gif::Frame { dispose: gif::DisposalMethod::Keep, ..frame }
}
