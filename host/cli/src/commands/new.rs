use std::fs;
use std::io;
use std::path::{self, Path, PathBuf};

use serde_json::json;
use storm_world::Problem;

use crate::Failure;
use crate::output::Output;

const FILES: [(&str, &str); 5] = [
    ("pack.toml", include_str!("../../template/pack.toml")),
    ("main.toml", include_str!("../../template/main.toml")),
    ("main.script", include_str!("../../template/main.script")),
    ("types/lamp.toml", include_str!("../../template/types/lamp.toml")),
    ("tests/lamp.script", include_str!("../../template/tests/lamp.script")),
];

pub(crate) fn new(folder: &Path, output: &Output) -> Result<bool, Failure> {
    let shown: path::Display<'_> = folder.display();
    let is_visible = |entry: fs::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    if folder.is_file() || fs::read_dir(folder).is_ok_and(|entries| entries.flatten().any(is_visible)) {
        return Err(Problem::new(format!("`{shown}` is there already, and is not an empty folder"))
            .help("choose another name".to_owned())
            .into());
    }
    write(folder).map_err(|error| Problem::new(format!("cannot create `{shown}`: {error}")))?;
    let files: Vec<&str> = FILES.iter().map(|(name, _)| *name).collect();
    let is_plain: bool =
        shown.to_string().chars().all(|next| next.is_alphanumeric() || "_-./".contains(next));
    let word: String =
        if is_plain { shown.to_string() } else { format!("'{}'", shown.to_string().replace('\'', "'\\''")) };
    let next: String = format!("Next: `storm run {word}`, `storm shell {word}` or `storm test {word}`.");
    output.end(
        true,
        json!({ "files": files }),
        &format!("Created {shown}, with {}.\n{next}", files.join(", ")),
    );
    Ok(true)
}

fn write(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let own_name: String =
        folder.canonicalize()?.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut name: String =
        own_name.chars().map(|next| if next.is_alphanumeric() { next } else { '_' }).collect();
    if ["", "storm", "standard", "local"].contains(&name.as_str()) {
        name += "_pack";
    }
    for (path, text) in FILES {
        let file: PathBuf = folder.join(path);
        fs::create_dir_all(file.parent().unwrap_or(folder))?;
        fs::write(file, text.replace("my_pack", &name))?;
    }
    Ok(())
}
