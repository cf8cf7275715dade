//! Turns texts into speech, through espeak-ng or Piper. Both are outside programs, which get the text on their
//! standard input.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{fs, thread};

use storm_files::Scratch;
use storm_world::Problem;

use crate::error::FilmError;

const ESPEAK: &str = "espeak-ng";
const PIPER: &str = "piper";
/// Words a minute. espeak-ng's own 175 is hard to follow while watching.
const ESPEAK_SPEED: &str = "150";

/// A program that speaks, with the voice to use.
pub enum Voice {
    /// The name of one of espeak-ng's voices or languages.
    Espeak(String),
    /// The path of a Piper model.
    Piper(PathBuf),
}

/// Sound in one channel, as 16-bit little-endian samples.
pub(crate) struct Speech {
    /// Samples a second.
    pub(crate) rate: u32,
    pub(crate) samples: Vec<u8>,
}

impl Speech {
    pub(crate) fn seconds(&self) -> f64 {
        self.samples.len() as f64 / 2.0 / f64::from(self.rate)
    }

    /// Reads a WAV file. One that was written to a pipe states a length that it does not have.
    fn from_wav(file: &[u8]) -> Option<Self> {
        let reader = hound::WavReader::new(file).ok()?;
        let hound::WavSpec { channels: 1, sample_rate: rate @ 1.., bits_per_sample: 16, .. } = reader.spec()
        else {
            return None;
        };
        let samples = reader.into_samples().map_while(Result::ok).flat_map(i16::to_le_bytes).collect();
        Some(Self { rate, samples })
    }
}

/// Runs a program with a text as its standard input.
fn run(command: &mut Command, text: &str) -> io::Result<Output> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let input = child.stdin.take();
    thread::scope(|scope| {
        scope.spawn(move || input.map(|mut input| input.write_all(text.as_bytes())));
        child.wait_with_output()
    })
}

/// Both programs read `[[…]]` as phonemes, and Piper takes each line for a text of its own.
fn literal(text: &str) -> String {
    text.replace(
        |letter: char| letter.is_control() || matches!(letter, '[' | ']' | '\u{2028}' | '\u{2029}'),
        " ",
    )
}

impl Voice {
    /// `choice` is `espeak-ng`, `espeak-ng:VOICE` or a Piper model. The voice is tried, so that a command
    /// fails before doing its work.
    pub fn choose(choice: &str, language: &str) -> Result<Self, FilmError> {
        let voice = match choice.split_once(':') {
            _ if choice.ends_with(".onnx") => Self::piper(Path::new(choice), language)?,
            Some((ESPEAK, name)) => Self::Espeak(name.to_owned()),
            None if choice == ESPEAK => {
                // espeak-ng has few regional voices, so the language's own may have to do.
                let regional = Self::Espeak(language.to_lowercase());
                if regional.speak(&["a".to_owned()]).is_ok() {
                    return Ok(regional);
                }
                Self::Espeak(language.split('-').next().unwrap_or(language).to_owned())
            }
            _ => {
                let help = "give `espeak-ng`, `espeak-ng:VOICE`, or the `.onnx` file of a Piper voice";
                let problem = Problem::new(format!("--voice: `{choice}` is not a voice"));
                return Err(FilmError::Input(problem.or_help(help)));
            }
        };
        voice.speak(&["a".to_owned()]).map(|_| voice)
    }

    fn piper(model: &Path, language: &str) -> Result<Self, FilmError> {
        let settings = model.with_extension("onnx.json");
        if let Some(missing) = [model, &settings].into_iter().find(|file| !file.is_file()) {
            let problem = Problem::new(format!("--voice: there is no file `{}`", missing.display()));
            return Err(FilmError::Input(
                problem.or_help("a Piper voice is an `.onnx` file, with its `.onnx.json`"),
            ));
        }
        let settings = fs::read(settings)
            .ok()
            .and_then(|bytes| serde_json::from_slice::<serde_json::Value>(&bytes).ok());
        let spoken = settings.as_ref().and_then(|settings| settings["language"]["family"].as_str());
        if let Some(spoken) = spoken.filter(|spoken| language.split('-').next() != Some(spoken)) {
            tracing::warn!("the voice speaks `{spoken}`, but the film is in `{language}`");
        }
        // A name that starts with a dash must not be taken for an option.
        Ok(Self::Piper(Path::new(".").join(model)))
    }

    /// Returns the speech for each text. Each must have a letter or a digit.
    pub(crate) fn speak(&self, texts: &[String]) -> Result<Vec<Speech>, FilmError> {
        let files: Vec<Vec<u8>> = match self {
            Self::Espeak(name) => {
                let arguments = ["-v", name, "-s", ESPEAK_SPEED, "-b", "1", "--stdin", "--stdout"];
                let say = |text: &String| self.run(Command::new(ESPEAK).args(arguments), &literal(text));
                texts.iter().map(say).collect::<Result<_, _>>()?
            }
            Self::Piper(model) => self.speak_lines(model, texts)?,
        };
        let speeches: Option<Vec<_>> = files.iter().map(|file| Speech::from_wav(file)).collect();
        let complete = speeches.filter(|speeches| speeches.len() == texts.len());
        complete.ok_or_else(|| self.failure("has not given 16-bit sound for each text"))
    }

    /// Piper takes a second to load its model, so one run says all the texts. It names its files by the time.
    fn speak_lines(&self, model: &Path, texts: &[String]) -> Result<Vec<Vec<u8>>, FilmError> {
        let no_folder = |error: io::Error| self.failure(&format!("has no temporary folder: {error}"));
        let folder = Scratch::new().map_err(no_folder)?;
        let lines: String = texts.iter().map(|text| literal(text) + "\n").collect();
        let mut piper = Command::new(PIPER);
        piper.arg("--model").arg(model).arg("--output_dir").arg(folder.path()).env("PYTHONUTF8", "1");
        self.run(&mut piper, &lines)?;
        let entries = fs::read_dir(folder.path()).map_err(no_folder)?;
        let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        paths.sort_by_cached_key(|path| (path.as_os_str().len(), path.clone()));
        paths.iter().map(fs::read).collect::<Result<_, _>>().map_err(no_folder)
    }

    fn run(&self, command: &mut Command, text: &str) -> Result<Vec<u8>, FilmError> {
        let output = run(command, text).map_err(|error| self.failure(&format!("cannot be run: {error}")))?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let errors = String::from_utf8_lossy(&output.stderr);
        Err(self.failure(&format!("has failed: {}", errors.trim().lines().last().unwrap_or_default())))
    }

    fn failure(&self, what: &str) -> FilmError {
        let (program, help) = match self {
            Self::Espeak(name) => (
                format!("{ESPEAK}, with the voice `{name}`"),
                "install it, as with `apt install espeak-ng`; `espeak-ng --voices` lists its voices",
            ),
            Self::Piper(model) => (
                format!("{PIPER}, with the voice `{}`", model.display()),
                "install it, as with `pip install piper-tts`; or use `--voice espeak-ng`",
            ),
        };
        FilmError::Program(
            Problem::new(format!("--voice needs the program {program}, and that {what}")).or_help(help),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wav_file_is_read_at_any_length_and_a_broken_one_is_refused() {
        let header = b"RIFF\xff\xff\xff\x7fWAVEfmt \x10\0\0\0\x01\0\x01\0\x04\0\0\0\x08\0\0\0\x02\0\x10\0";
        let file = [&header[..], b"data\x00\xf0\xff\x7f", &[7; 17]].concat();
        assert_eq!(Speech::from_wav(&file).unwrap().seconds(), 2.0);
        assert!((0..header.len() + 8).all(|length| Speech::from_wav(&file[..length]).is_none()));
    }
}
