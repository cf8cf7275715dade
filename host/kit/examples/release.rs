//! Makes the release archive for this system: `cargo run --release --example release`.
//!
//! Arguments after `--`, such as `--no-default-features`, go to `cargo build`.

use std::collections::{BTreeMap, BTreeSet};
use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

type Fallible<Item> = Result<Item, Box<dyn Error>>;

const COMPLETIONS: [(&str, &str); 4] =
    [("bash", "storm.bash"), ("zsh", "_storm"), ("fish", "storm.fish"), ("powershell", "_storm.ps1")];

fn output_of(command: &mut Command) -> Fallible<String> {
    let output =
        command.stderr(Stdio::inherit()).output().map_err(|error| format!("{command:?}: {error}"))?;
    output.status.success().then_some(()).ok_or_else(|| format!("{command:?} failed"))?;
    Ok(String::from_utf8(output.stdout)?)
}

fn copy(from: &Path, to: &Path) -> Fallible<()> {
    if from.is_file() {
        return Ok(fs::copy(from, to).map(drop)?);
    }
    fs::create_dir_all(to)?;
    fs::read_dir(from)?.flatten().try_for_each(|entry| copy(&entry.path(), &to.join(entry.file_name())))
}

/// The licence files of the crates that went into the build. A text that many share stands once.
fn notices(artifacts: &[Value], repository: &Path) -> String {
    let manifests = artifacts.iter().filter_map(|artifact| artifact["manifest_path"].as_str());
    let mut folders: BTreeSet<&Path> = manifests.filter_map(|file| Path::new(file).parent()).collect();
    folders.retain(|folder| !folder.canonicalize().is_ok_and(|folder| folder.starts_with(repository)));
    let mut texts: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for folder in folders {
        let is_notice = |entry: &fs::DirEntry| {
            let name = entry.file_name().to_string_lossy().to_uppercase();
            ["LICEN", "COPYING", "NOTICE", "OFL", "UFL"].iter().any(|start| name.starts_with(start))
        };
        let files =
            [folder.to_owned(), folder.join("fonts")].into_iter().flat_map(fs::read_dir).flatten().flatten();
        let mut licences: Vec<String> =
            files.filter(is_notice).filter_map(|entry| fs::read_to_string(entry.path()).ok()).collect();
        if licences.is_empty() {
            let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
            licences.extend(manifest.lines().find(|line| line.starts_with("license")).map(str::to_owned));
        }
        let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        licences
            .into_iter()
            .for_each(|text| texts.entry(text.trim().to_owned()).or_default().push(name.clone()));
    }
    texts.iter().map(|(text, names)| format!("==== {}\n\n{text}\n\n", names.join(", "))).collect()
}

fn main() -> Fallible<()> {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize()?;
    let flags: Vec<String> = std::env::args().skip(1).collect();
    let mut build = Command::new(env!("CARGO"));
    build.args(["build", "--release", "--locked", "--bin", "storm"]);
    build.args(["--message-format", "json-render-diagnostics"]);
    let messages = output_of(build.args(&flags).current_dir(&repository))?;
    let mut artifacts: Vec<Value> =
        messages.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    // The built-in plugins are in the program too.
    let mut metadata = Command::new(env!("CARGO"));
    metadata.args(["metadata", "--locked", "--format-version", "1"]).current_dir(repository.join("plugins"));
    let plugins: Value = serde_json::from_str(&output_of(&mut metadata)?)?;
    artifacts.extend(plugins["packages"].as_array().into_iter().flatten().cloned());
    let executable = artifacts.iter().rev().find_map(|artifact| artifact["executable"].as_str());
    let storm = Path::new(executable.ok_or("nothing was built")?);

    let edition = if flags.iter().any(|flag| flag == "--no-default-features") { "-server" } else { "" };
    let name = format!("storm{edition}-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"));
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path().join(&name);
    fs::create_dir_all(folder.join("completions"))?;
    copy(storm, &folder.join(format!("storm{EXE_SUFFIX}")))?;
    ["README.md", "CHANGELOG.md", "LICENSE-MIT", "LICENSE-APACHE", "docs"]
        .iter()
        .try_for_each(|name| copy(&repository.join(name), &folder.join(name)))?;
    fs::write(folder.join("THIRD-PARTY.txt"), notices(&artifacts, &repository))?;
    output_of(Command::new(storm).arg("schemas").arg(folder.join("schemas")))?;
    for (shell, file) in COMPLETIONS {
        let script = output_of(Command::new(storm).args(["completions", shell]))?;
        fs::write(folder.join("completions").join(file), script)?;
    }
    let archive = storm.with_file_name(format!("{name}.tar.gz"));
    output_of(Command::new("tar").arg("-czf").arg(&archive).arg(&name).current_dir(&scratch))?;
    println!("{}", archive.display());
    Ok(())
}
