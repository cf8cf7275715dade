//! Shows what a reload costs beside the compiling that it cannot avoid: `cargo bench --bench reload`.

#[expect(dead_code, reason = "this benchmark loads its own scenario")]
mod measure;

use std::cell::Cell;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use measure::{Fallible, compare, heading};
use storm_authoring::Reloader;
use storm_files::Location;
use storm_pack::{Loaded, Loader, Target};
use storm_sandbox::{Compiler, Sandbox};
use storm_session::{Options, Session};

/// What `storm plugin new` and `build` make.
const STARTER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/bearing-0.1");
const ELECTRICS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../plugins/examples/electrics");

fn main() -> Fallible<()> {
    heading();
    measure("Saving the starter to running it, over compiling it", STARTER, "bearing.wasm")?;
    measure("The same for electrics, in its workshop", ELECTRICS, "electrics.wasm")
}

fn measure(what: &str, pack: &str, component: &str) -> Fallible<()> {
    let (folder, cache) = (tempfile::tempdir()?, tempfile::tempdir()?);
    for inner in ["", "types"] {
        fs::create_dir_all(folder.path().join(inner))?;
        for entry in fs::read_dir(PathBuf::from(pack).join(inner))
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| entry.path().is_file())
        {
            fs::copy(entry.path(), folder.path().join(inner).join(entry.file_name()))?;
        }
    }
    let path = folder.path().join(component);
    let file = Location::Disk(folder.path().join("demo.toml"));
    let built = fs::read(&path)?;
    let saves: Cell<u8> = Cell::default();
    // A custom section makes each one new, so that no cache has it.
    let next = || {
        saves.set(saves.get() + 1);
        [&built[..], &[0, 3, 1, b'v', saves.get()]].concat()
    };

    let mut loader = Loader::new(Compiler::new(Some(cache.path()))?);
    let Loaded { scenario, sources, .. } = loader.load(&Target::Scenario(file.clone()));
    let mut session =
        Session::start(&scenario.ok_or("it does not load")?, Options::new(Sandbox::new), |_, _| {})
            .map_err(|_| "it cannot start")?;
    let reloader = Reloader::start(loader, file, sources, session.version(), Options::new(Sandbox::new));
    session.watch(move || reloader.poll());
    let reload = || {
        let earlier = session.version().clone();
        assert!(storm_files::write(&path, &next()).is_ok());
        while Arc::ptr_eq(&earlier, session.version()) {
            std::thread::park();
            session.take_reloads();
        }
        assert!(session.idle());
    };
    let compiler = Compiler::new(None)?;
    compare(what, 1, reload, || assert!(compiler.load(component, &next()).is_ok()));
    Ok(())
}
