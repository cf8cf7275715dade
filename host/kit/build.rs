//! `include_dir` does not tell cargo which folders it has read.

fn main() {
    for folder in ["wit", "plugins/sdk", "plugins/sdk-js", "plugins/sdk-python", "plugins/templates"] {
        println!("cargo::rerun-if-changed=../../{folder}");
    }
}
