//! The files of a new project. They include the SDK and the WIT, so that it builds anywhere.

use include_dir::{Dir, DirEntry, include_dir};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::Language;

static TEMPLATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../plugins/templates");
static WIT: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../wit");
static RUST_SDK: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../plugins/sdk");
static JAVASCRIPT_SDK: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../plugins/sdk-js");
static PYTHON_SDK: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../plugins/sdk-python");
const RUST_MANIFEST: &str = include_str!("../../../plugins/templates/Cargo.template.toml");
const RUST_LOCK: &str = include_str!("../../../plugins/Cargo.lock");

const PLACEHOLDER: &str = "my_plugin";
/// Names that Storm's own packs and crates use.
const RESERVED_NAMES: [&str; 6] = ["storm", "standard", "local", "workshop", "storm_sdk", "storm_sdk_macros"];

/// The text files under `folder`, each as its path from `root` and its text.
fn texts(folder: &Dir<'_>, root: &Dir<'_>) -> Vec<(String, String)> {
    let text = |entry: &DirEntry<'_>| match entry {
        DirEntry::Dir(inner) if inner.path().ends_with("__pycache__") => Vec::new(),
        DirEntry::Dir(inner) => texts(inner, root),
        DirEntry::File(file) => {
            let path = file.path().strip_prefix(root.path()).unwrap_or(file.path());
            let path = path.to_string_lossy().replace('\\', "/");
            file.contents_utf8().map(|text| (path, text.to_owned())).into_iter().collect()
        }
    };
    folder.entries().iter().flat_map(text).collect()
}

/// Rewrites an SDK crate's manifest without inherited keys, since a project has no Storm workspace to inherit
/// from.
fn standalone(manifest: &str) -> String {
    let rewrite = |line: &str| match line.strip_suffix(".workspace = true") {
        Some("version") => Some(format!("version = \"{}\"\n", env!("CARGO_PKG_VERSION"))),
        Some("edition") => Some("edition = \"2024\"\n".to_owned()),
        Some("license") => Some(format!("license = \"{}\"\n", env!("CARGO_PKG_LICENSE"))),
        Some(_) => None,
        None => Some(format!("{line}\n")),
    };
    manifest.lines().take_while(|line| *line != "[lints]").filter_map(rewrite).collect()
}

/// The files of a new project. `folder_name` names the component, and a simplified form of it names the
/// plugin and its pack.
pub fn scaffold(folder_name: &str, language: Language) -> Vec<(String, Vec<u8>)> {
    let plain: String = folder_name.nfkd().filter(|next| !is_combining_mark(*next)).collect();
    let words = plain.split(|next: char| !next.is_ascii_alphanumeric() && next != '-');
    let mut name = words.filter(|word| !word.is_empty()).collect::<Vec<&str>>().join("_").to_lowercase();
    if !name.starts_with(|first: char| first.is_ascii_alphabetic())
        || RESERVED_NAMES.contains(&name.replace('-', "_").as_str())
    {
        name.insert_str(0, "plugin_");
    }
    // The Rust SDK finds the WIT two folders above itself.
    let (template, sdk, sdk_folder) = match language {
        Language::Rust => ("rust", &RUST_SDK, "sdk/rust"),
        Language::JavaScript => ("js", &JAVASCRIPT_SDK, "sdk"),
        Language::Python => ("python", &PYTHON_SDK, "sdk"),
    };
    let component = serde_json::Value::from(format!("{folder_name}.wasm")).to_string();
    let named = |(path, text): (String, String)| {
        let text = if path == "Cargo.toml" { RUST_MANIFEST } else { &text };
        let pieces = text.split("\"my_plugin.wasm\"").map(|piece| piece.replace(PLACEHOLDER, &name));
        (path, pieces.collect::<Vec<String>>().join(&component))
    };
    let templates = [template, "common"].into_iter().filter_map(|folder| TEMPLATES.get_dir(folder));
    let template_files = templates.flat_map(|folder| texts(folder, folder)).map(named);
    let sdk_files = texts(sdk, sdk).into_iter().map(|(path, text)| {
        (format!("{sdk_folder}/{path}"), if path.ends_with("Cargo.toml") { standalone(&text) } else { text })
    });
    let wit = texts(&WIT, &WIT).into_iter().map(|(path, text)| (format!("wit/{path}"), text));
    let lock = (language == Language::Rust).then(|| ("Cargo.lock".to_owned(), RUST_LOCK.to_owned()));
    let files = template_files.chain(sdk_files).chain(wit).chain(lock);
    files.map(|(path, text)| (path, text.into_bytes())).collect()
}
