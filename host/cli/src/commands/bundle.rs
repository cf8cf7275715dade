//! `storm bundle`: writes a pack and its imports as one file.
use std::path::Path;

use serde_json::{Map, Value, json};
use storm_authoring::{Suite, load_suite};
use storm_files::{Location, Scratch};
use storm_pack::limits::BUNDLE_BYTES;
use storm_pack::{Diagnostic, EncodedBundle, Sources, Target, encode_bundle};
use storm_world::Problem;

use crate::Failure;
use crate::files::{OutputKind, shell_word, unwritable};
use crate::loading::{loader, require_current_plugins};
use crate::output::Output;

pub(crate) fn bundle(path: &Path, file: &Path, output: &Output) -> Result<bool, Failure> {
    OutputKind::Bundle.check(file)?;
    let target = Target::find(path)?;
    let root = target.pack().filter(|_| matches!(target, Target::Pack(_))).ok_or_else(|| {
        Problem::new(format!("`{}` is not a pack", path.display()))
            .or_help("give a folder that has a `pack.toml`; `storm new` makes one")
    })?;
    let mut loader = loader()?;
    let suite = load_suite(&target, &mut loader)?;
    require_current_plugins(&suite.sources)?;
    let EncodedBundle { bytes, hash, packs, files } = encode_bundle(&root, complete_sources(suite, &root)?)?;

    // Loading a trial copy catches content that works only in its original folder, such as an absolute path.
    let scratch = Scratch::new().map_err(|error| unwritable(&std::env::temp_dir(), error))?;
    let trial = scratch.path().join("bundle");
    std::fs::write(&trial, &bytes).map_err(|error| unwritable(&std::env::temp_dir(), error))?;
    load_suite(&Target::find(&trial)?, &mut loader).map_err(|diagnostics| {
        let prefixed = |diagnostic: Diagnostic| Diagnostic {
            message: format!("once bundled: {}", diagnostic.message),
            ..diagnostic
        };
        diagnostics.into_iter().map(prefixed).collect::<Vec<Diagnostic>>()
    })?;
    OutputKind::Bundle.write(file, &bytes)?;

    let mut listed = Vec::new();
    for (name, version) in &packs {
        listed.push(version.as_ref().map_or(name.clone(), |version| format!("{name} {version}")));
    }
    let versions: Map<String, Value> =
        packs.into_iter().map(|(name, version)| (name, json!(version))).collect();
    let text = format!(
        "Wrote {}: {}, in {} files and {} KiB.\nIts BLAKE3 hash is {hash}.\nNext: `storm test {}`.",
        file.display(),
        listed.join(", "),
        files.len(),
        bytes.len().div_ceil(1024),
        shell_word(file)
    );
    let file = file.display().to_string();
    let details =
        json!({ "file": file, "bytes": bytes.len(), "hash": hash, "packs": versions, "files": files });
    Ok(output.end(true, details, &text))
}

/// The files that the pack's scenarios and tests have read, plus the models and script inputs that loading
/// skips.
fn complete_sources(suite: Suite, root: &Location) -> Result<Sources, Failure> {
    let Suite { library, cases, mut sources } = suite;
    let scenarios = library.iter().chain(cases.iter().map(|case| &case.scenario));
    let mut diagnostics: Vec<Diagnostic> =
        scenarios.flat_map(|scenario| scenario.read_all_models(&mut sources)).collect();
    for file in cases.iter().flat_map(|case| &case.script).flat_map(|script| script.needed_files()) {
        diagnostics.extend(sources.read(file, Some(root), BUNDLE_BYTES).err().map(Diagnostic::from));
    }
    Diagnostic::sort_and_dedup(&mut diagnostics);
    if diagnostics.is_empty() { Ok(sources) } else { Err(diagnostics.into()) }
}
