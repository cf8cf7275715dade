//! Loads packs from memory, on a plugin back end that runs nothing.

use std::error::Error;
use std::sync::atomic::{AtomicUsize, Ordering};

use storm_world::declarations::{Description, Kind};

use super::*;

/// Reads a plugin as a capacity's name, followed by the interfaces that the capacity implements.
#[derive(Default)]
struct FakeCompiler {
    calls: Arc<AtomicUsize>,
}

impl PluginCompiler for FakeCompiler {
    fn compile(&self, file_name: &str, bytes: &[u8]) -> Result<Plugin, Box<dyn Error>> {
        self.calls.fetch_add(1, Ordering::Relaxed);
        let mut words = str::from_utf8(bytes)?.split_whitespace().map(str::to_owned);
        let name = words.next().ok_or("it is empty")?;
        let kinds = vec![Kind { name, implements: words.collect(), ..Kind::default() }];
        let description = Description { name: file_name.to_owned(), kinds, ..Description::default() };
        let hash = blake3::hash(bytes);
        Ok(Plugin { code: Box::new(()), description, hash, size: bytes.len(), imports: Vec::new() })
    }
}

/// The scenario `yard/demo.toml`, in a pack that has these other files too.
fn scenario(text: &str, others: &[(&str, &str)]) -> Location {
    let files = [("yard/pack.toml", ""), ("yard/demo.toml", text)];
    Location::in_memory(files.iter().chain(others).copied()).join("yard/demo.toml")
}

/// The standard pack is replaced with an empty one, since its plugins are real.
fn load_with(loader: &mut Loader, file: Location) -> Loaded {
    let mut sources = Sources::default();
    sources.built_in = Some(Location::in_memory([("standard/pack.toml", "")]));
    loader.load_from(&Target::Scenario(file), sources)
}

fn load(file: Location) -> Loaded {
    load_with(&mut Loader::new(FakeCompiler::default()), file)
}

fn errors(loaded: &Loaded) -> Vec<String> {
    loaded.diagnostics.iter().map(Diagnostic::brief).collect()
}

#[test]
fn a_scenario_uses_the_types_of_its_pack() {
    let types = ("yard/types/crates.toml", "types.crate.size = [1, 1, 1]");
    let loaded = load(scenario("title = 'Yard'\nobjects.box.is = 'crate'", &[types]));
    assert_eq!(errors(&loaded), [""; 0]);
    assert!(loaded.sources.files().any(|file| file.to_string() == types.0));
    let scenario = loaded.scenario.unwrap();
    assert_eq!(scenario.title, "Yard");
    assert!(scenario.content.find("box").is_some());
}

#[test]
fn an_unknown_key_gets_the_nearest_key_or_else_all_of_them() {
    assert_eq!(errors(&load(scenario("titel = 'a'", &[]))), ["unknown key `titel`; did you mean `title`?"]);
    let listed = errors(&load(scenario("zzz = 1", &[])));
    assert!(listed[0].starts_with("unknown key `zzz`; there is `name`, `title`, `about`,"), "{listed:?}");
}

#[test]
fn a_misspelt_override_does_not_make_a_new_part() {
    let text = "types.cart.parts.wheel.size = [1, 1, 1]\nobjects.a = { is = 'cart', parts.whel.label = 'x' }";
    assert_eq!(errors(&load(scenario(text, &[]))), ["unknown part `whel`; did you mean `wheel`?"]);
}

#[test]
fn a_plugin_outside_the_pack_is_refused() {
    let loaded = load(scenario("plugins = ['../lamp.wasm']", &[("lamp.wasm", "lamp")]));
    assert_eq!(loaded.diagnostics[0].message, "`lamp.wasm` is outside the pack `yard`");
}

#[test]
fn the_errors_of_plugins_come_first() {
    let loaded = load(scenario("titel = 'a'\nplugins = ['lamp.wasm']", &[("yard/lamp.wasm", "")]));
    assert_eq!(loaded.plugin_error_count, 1);
    assert_eq!(errors(&loaded)[0], "cannot load the plugin `yard/lamp.wasm`: it is empty");
}

#[test]
fn a_plugin_with_an_unknown_interface_is_not_linked() {
    let loaded = load(scenario("plugins = ['lamp.wasm']", &[("yard/lamp.wasm", "lamp glowing")]));
    assert!(loaded.scenario.is_none());
    assert!(errors(&loaded)[0].contains("unknown interface `glowing`"));
}

#[test]
fn a_plugin_is_compiled_once_for_several_loads() {
    let compiler = FakeCompiler::default();
    let calls = compiler.calls.clone();
    let mut loader = Loader::new(compiler);
    let file = scenario("plugins = ['lamp.wasm']", &[("yard/lamp.wasm", "lamp")]);
    for _ in 0..2 {
        assert_eq!(load_with(&mut loader, file.clone()).scenario.unwrap().plugins.len(), 1);
    }
    assert_eq!(calls.load(Ordering::Relaxed), 1);
}

#[test]
fn a_load_sees_unsaved_edits_to_other_files() {
    let file = scenario("objects.box.is = 'crate'", &[]);
    assert!(errors(&load(file.clone()))[0].starts_with("unknown type `crate`"));
    let edit = (file.folder().join("types/new.toml"), b"types.crate.size = [1, 1, 1]".as_slice().into());
    assert_eq!(errors(&load(file.with_edits([edit]))), [""; 0]);
}
