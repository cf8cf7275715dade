//! `storm new`: starts a pack from the template, or from a model.

use serde_json::json;
use storm_authoring::{draft, load_without_script};
use storm_files::Location;
use storm_pack::Target;
use storm_world::Problem;

use crate::Failure;
use crate::arguments::New;
use crate::files::{populate, shell_word};
use crate::loading::loader;
use crate::models;
use crate::output::Output;

const MANIFEST: &str = include_str!("../../template/pack.toml");
const EXAMPLE: [(&str, &str); 4] = [
    ("main.toml", include_str!("../../template/main.toml")),
    ("main.script", include_str!("../../template/main.script")),
    ("types/lamp.toml", include_str!("../../template/types/lamp.toml")),
    ("tests/lamp.script", include_str!("../../template/tests/lamp.script")),
];

pub(crate) fn new(arguments: &New, output: &Output) -> Result<bool, Failure> {
    let model = Location::Disk(arguments.from.clone().unwrap_or_default());
    let files = match &arguments.from {
        Some(path) => {
            let opened = models::open(path, &arguments.frame)?;
            opened.warn(output);
            let pack = Target::Pack(Location::built_in("standard"));
            let standard = load_without_script(&mut loader()?, &pack)?;
            let frame = (&opened.frame, opened.unit.as_str());
            draft::files(&opened.read, frame, (&model.name(), &model.stem()), &standard)?
        }
        None if arguments.frame.unit.is_some() || arguments.frame.up.is_some() => {
            return Err(Problem::new("--unit and --up go with --from").into());
        }
        None => EXAMPLE.map(|(path, text)| (path.to_owned(), text.into())).into(),
    };
    let folder = arguments.folder.clone().unwrap_or_else(|| model.stem().into());
    let files = populate(&folder, |name| {
        [("pack.toml".to_owned(), manifest(name).into_bytes())].into_iter().chain(files).collect()
    })?;
    let word = shell_word(&folder);
    let next = format!("Next: `storm view {word}`, `storm run {word}` or `storm test {word}`.");
    let text = format!("Created {}, with {}.\n{next}", folder.display(), files.join(", "));
    Ok(output.end(true, json!({ "files": files }), &text))
}

fn manifest(folder_name: &str) -> String {
    let mut name = folder_name.replace(|next: char| !next.is_alphanumeric(), "_");
    if ["", "storm", "standard", "local"].contains(&name.as_str()) {
        name += "_pack";
    }
    MANIFEST.replace("my_pack", &name)
}
