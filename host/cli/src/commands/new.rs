use std::fs;
use std::io;
use std::path::{self, Path, PathBuf};

use serde_json::json;
use storm_pack::Location;
use storm_world::Problem;

use super::draft;
use crate::Failure;
use crate::arguments::New;
use crate::models::{self, Opened};
use crate::output::Output;

const MANIFEST: &str = include_str!("../../template/pack.toml");
const EXAMPLE: [(&str, &str); 4] = [
    ("main.toml", include_str!("../../template/main.toml")),
    ("main.script", include_str!("../../template/main.script")),
    ("types/lamp.toml", include_str!("../../template/types/lamp.toml")),
    ("tests/lamp.script", include_str!("../../template/tests/lamp.script")),
];

pub(crate) fn new(arguments: &New, output: &Output) -> Result<bool, Failure> {
    let model: Location = Location::Disk(arguments.from.clone().unwrap_or_default());
    let mut remark: &str = "";
    let files: Vec<(String, Vec<u8>)> = match &arguments.from {
        Some(path) => {
            let opened: Opened = models::open(path, &arguments.frame)?;
            if opened.is_guessed {
                remark = "The model is taken to be in millimetres. If it is not, use --unit.\n";
            }
            draft::files(&opened, &model.name(), &model.stem())?
        }
        None if arguments.frame.unit.is_some() || arguments.frame.up.is_some() => {
            return Err(Problem::new("--unit and --up go with --from").into());
        }
        None => EXAMPLE.map(|(path, text)| (path.to_owned(), text.into())).into(),
    };
    let folder: PathBuf = arguments.folder.clone().unwrap_or_else(|| model.stem().into());
    let shown: path::Display<'_> = folder.display();
    let is_visible = |entry: fs::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    if folder.is_file() || fs::read_dir(&folder).is_ok_and(|entries| entries.flatten().any(is_visible)) {
        return Err(Problem::new(format!("`{shown}` is there already, and is not an empty folder"))
            .help("choose another name".to_owned())
            .into());
    }
    write(&folder, &files).map_err(|error| Problem::new(format!("cannot create `{shown}`: {error}")))?;
    let files: Vec<&str> =
        ["pack.toml"].into_iter().chain(files.iter().map(|(name, _)| name.as_str())).collect();
    let is_plain: bool =
        shown.to_string().chars().all(|next| next.is_alphanumeric() || "_-./".contains(next));
    let word: String =
        if is_plain { shown.to_string() } else { format!("'{}'", shown.to_string().replace('\'', "'\\''")) };
    let next: String = format!("Next: `storm view {word}`, `storm run {word}` or `storm test {word}`.");
    output.end(
        true,
        json!({ "files": files }),
        &format!("Created {shown}, with {}.\n{remark}{next}", files.join(", ")),
    );
    Ok(true)
}

fn write(folder: &Path, files: &[(String, Vec<u8>)]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let own_name: String =
        folder.canonicalize()?.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut name: String =
        own_name.chars().map(|next| if next.is_alphanumeric() { next } else { '_' }).collect();
    if ["", "storm", "standard", "local"].contains(&name.as_str()) {
        name += "_pack";
    }
    fs::write(folder.join("pack.toml"), MANIFEST.replace("my_pack", &name))?;
    for (path, bytes) in files {
        let file: PathBuf = folder.join(path);
        fs::create_dir_all(file.parent().unwrap_or(folder))?;
        fs::write(file, bytes)?;
    }
    Ok(())
}
