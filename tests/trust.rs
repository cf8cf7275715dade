//! Nothing of a stranger's runs outside the sandbox unless the user has said so.

#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use crate::files::limited;
use crate::support::{Desk, Run, assert_says, plugin};
use crate::watching::Watching;

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, PermissionsExt::from_mode(mode)).unwrap();
}

/// Gives a project its own build tool, which counts its runs and leaves the component as it is.
fn add_tool(desk: &Desk, folder: &str) {
    let tool = format!("{folder}/node_modules/.bin/jco");
    let name = folder.rsplit('/').next().unwrap();
    desk.write(
        &tool,
        format!("#!/bin/sh\nprintf x >> builds\nfor last; do :; done\ncp {name}.wasm \"$last\"\n"),
    );
    set_mode(&desk.path(&tool), 0o755);
    desk.write(&format!("{folder}/{name}.wasm"), plugin("cooling"));
}

fn add_stranger(desk: &Desk, folder: &str) {
    desk.write(&format!("{folder}/pack.toml"), "plugins = ['p.wasm']");
    desk.write(&format!("{folder}/s.toml"), "objects.a.is = 'nail'");
    desk.write(&format!("{folder}/plugin.js"), "// 1");
    add_tool(desk, folder);
}

fn builds(desk: &Desk, folder: &str) -> usize {
    fs::read(desk.path(&format!("{folder}/builds"))).map_or(0, |marks| marks.len())
}

/// Whether `plugin test` builds a project whose sources are newer than its component.
fn is_built_by_testing(desk: &Desk, folder: &str) -> bool {
    let source = fs::File::options().append(true).open(desk.path(&format!("{folder}/plugin.js"))).unwrap();
    source.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1 << 33)).unwrap();
    let before = builds(desk, folder);
    let run = desk.storm(&["plugin", "test", folder]);
    let is_built = builds(desk, folder) > before;
    assert_eq!(run.status == 2 && run.stderr.contains("is not trusted"), !is_built, "{run:#?}");
    is_built
}

#[test]
fn saving_a_source_builds_only_once_its_folder_is_trusted() {
    let desk = Desk::new();
    add_stranger(&desk, "p");
    let mut run = Watching::start(&desk, "p");
    desk.write("p/plugin.js", "// 2");
    assert_says(&run.outcome("reload_failed")["message"], &["`p` is not trusted", "storm plugin trust p"]);
    desk.write("p/plugin.js", "// 3");
    desk.replace("p/s.toml", "objects.a", "objects.b");
    run.next(&["reloaded"]);
    run.play("show b");
    assert_eq!(builds(&desk, "p"), 0);
    desk.storm(&["plugin", "trust", "p"]).exits(0);
    desk.write("p/plugin.js", "// 4");
    run.outcome("reloaded");
    assert!(builds(&desk, "p") > 0);
}

#[test]
fn building_or_starting_a_plugin_trusts_its_folder_until_that_is_revoked() {
    let desk = Desk::new();
    add_stranger(&desk, "p");
    assert!(!is_built_by_testing(&desk, "p"));
    desk.storm(&["plugin", "build", "p"]).exits(0);
    assert!(is_built_by_testing(&desk, "p"));
    desk.storm(&["plugin", "trust", "p", "--revoke"]).exits(0);
    assert!(!is_built_by_testing(&desk, "p"));
    desk.storm(&["plugin", "new", "q", "--template", "js"]).exits(0);
    add_tool(&desk, "q");
    desk.write("q/demo.toml", "");
    fs::remove_dir_all(desk.path("q/trees")).unwrap();
    fs::remove_dir_all(desk.path("q/tests")).unwrap();
    assert!(is_built_by_testing(&desk, "q"));
}

#[test]
fn trust_stays_with_the_real_folder() {
    let desk = Desk::new();
    for folder in ["mine/p", "mine/p/inner/p", "theirs/p"] {
        add_stranger(&desk, folder);
    }
    symlink("mine", desk.path("link")).unwrap();
    desk.storm(&["plugin", "build", "link/p"]).exits(0);
    assert!(is_built_by_testing(&desk, "mine/p"));
    assert!(!is_built_by_testing(&desk, "mine/p/inner/p"));
    fs::remove_file(desk.path("link")).unwrap();
    symlink("theirs", desk.path("link")).unwrap();
    assert!(!is_built_by_testing(&desk, "link/p"));
    fs::create_dir(desk.path("sent")).unwrap();
    fs::rename(desk.path("mine/p"), desk.path("sent/p")).unwrap();
    assert!(!is_built_by_testing(&desk, "sent/p"));
}

#[test]
fn a_record_of_trust_that_others_can_write_to_counts_for_nothing() {
    let desk = Desk::new();
    add_stranger(&desk, "p");
    let storm =
        |action| Run::of(desk.command(&["plugin", action, "p"]).env("STORM_CONFIG", desk.path("settings")));
    storm("trust").exits(0);
    set_mode(&desk.path("settings/trusted"), 0o777);
    assert_says(storm("trust").exits(3).stderr, &["other users can write"]);
    assert_says(storm("build").exits(0).stderr, &["cannot be recorded"]);
    fs::remove_file(desk.path("p/p.wasm")).unwrap();
    assert_says(storm("test").exits(2).stderr, &["is not trusted"]);
}

#[test]
fn compiled_code_is_neither_read_from_nor_written_to_a_cache_that_others_can_change() {
    let desk = Desk::new();
    desk.write("p.wasm", plugin("cooling"));
    let (outer, cache) = (desk.path("outer"), desk.path("outer/cache"));
    let load =
        || Run::of(desk.command(&["plugin", "info", "p.wasm"]).env("STORM_CACHE", &cache)).exits(0).stderr;
    assert_eq!(load(), "");
    let entry = fs::read_dir(&cache).unwrap().next().unwrap().unwrap().path();
    // Reading this entry would be told as damage, and writing would replace it.
    fs::write(&entry, "planted").unwrap();
    for (folder, mode) in [(&cache, 0o777), (&cache, 0o1777), (&cache, 0o770), (&outer, 0o777)] {
        set_mode(folder, mode);
        let log = load();
        assert!(log.contains("other users can write") && !log.contains("damaged"), "{log}");
        assert_eq!(fs::read(&entry).unwrap(), b"planted");
        set_mode(folder, 0o700);
    }
    set_mode(&entry, 0o666);
    assert!(!load().contains("damaged"));
    set_mode(&outer, 0o1777);
    assert_eq!(load(), "");
    assert_eq!(fs::metadata(&entry).unwrap().permissions().mode() & 0o777, 0o600);
}

#[cfg(target_os = "linux")]
#[test]
fn a_small_address_space_changes_no_result_or_is_named_as_the_cause() {
    let desk = Desk::new();
    let arguments = ["run", "workshop/plug", "--json"];
    let hash = desk.storm(&arguments).exits(0).end()["hash"].clone();
    let mut statuses = Vec::new();
    for mebibytes in [1200, 400, 200, 150, 130, 110, 100, 90, 80, 70, 60] {
        let limit = format!("-v {}", mebibytes << 10);
        // Below this the system cannot even start the program.
        if limited(&desk, &limit, &["--version"]).status != 0 {
            break;
        }
        let run = limited(&desk, &limit, &arguments);
        statuses.push(run.status);
        if run.status == 0 {
            assert_eq!((&run.end()["hash"], run.events("fault")), (&hash, Vec::new()));
        } else {
            let said = run.exits(3);
            assert_says(said.stdout + &said.stderr, &["address space", "ulimit -v"]);
        }
    }
    assert!(statuses.starts_with(&[0, 0]) && statuses.contains(&3), "{statuses:?}");
}
