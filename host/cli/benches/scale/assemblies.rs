//! Finding an order of removal, and planning with many fasteners.

use std::fmt::Write;
use std::path::PathBuf;

use glam::{Affine3A, Vec3};
use storm_assembly::{Assembly, Choices};
use storm_authoring::verification::{Conclusion, verify};
use storm_files::Location;
use storm_model::Model;
use storm_pack::Loader;
use storm_protocol::ModelFiles;
use storm_sandbox::Sandbox;
use storm_session::{Options, Session};
use storm_training::{DEFAULT_BUDGET, Mode};

use crate::measure::{Fallible, load, microseconds, print_row};

/// The manual's gearbox, and the STEP files in `corpus/cad` of `STORM_CORPUS`.
pub(crate) fn orders(_: &mut Loader) -> Fallible<()> {
    let repository = Location::Disk(PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../.."));
    let corpus = std::env::var_os("STORM_CORPUS")
        .map(|folder| Location::Disk(folder.into()).join("corpus/cad").entries());
    let words = toml::from_slice(&repository.join("content/mechanical/import/words.toml").read(1 << 20)?)?;
    let threads = rayon::ThreadPoolBuilder::new().build()?;
    let kernel =
        threads.install(|| storm_cad::Kernel::load(storm_files::cache_folder().as_deref(), None, || {}))?;
    for file in
        [repository.join("docs/examples/gearbox.step")].into_iter().chain(corpus.into_iter().flatten())
    {
        let Ok(converted) = storm_cad::Document::read(&file).and_then(|document| kernel.convert(document))
        else {
            continue;
        };
        let model = Model::read(&ModelFiles { bytes: converted.glb, ..ModelFiles::default() })?;
        let mut count = 0;
        let find =
            || Assembly::find(&model, Affine3A::from_scale(Vec3::splat(1000.0)), &words, &Choices::default());
        let time = microseconds(|| count = threads.install(find).map_or(0, |assembly| assembly.parts.len()));
        print_row(
            &format!("a part of the {count} in {}, over 50 ms", file.name()),
            time / count as f64,
            50e3,
        );
    }
    Ok(())
}

/// Bolts in rows of four on one long frame, with a step for each or one for all.
fn scenario(count: usize, has_one_step: bool) -> String {
    let length = count.div_ceil(4) as f64 * 0.08 + 0.1;
    let (left, mut text) =
        (-length / 2.0, format!("types.frame.size = [{length}, 0.9, 0.4]\ntypes.frame.solid = true\n"));
    let (mut facts, mut steps) = (Vec::new(), Vec::new());
    for bolt in 0..count {
        let (x, z) = (left + 0.08 * (1 + bolt / 4) as f64, 0.08 * (bolt % 4) as f64 - 0.12);
        _ = writeln!(
            text,
            "types.frame.parts.h{bolt} = {{ is = 'hole', at = [{x}, 0.9, {z}] }}\nobjects.b{bolt}.is = 'bolt'"
        );
        facts.push(format!("screwed(b{bolt}, frame.h{bolt}, torque = 5 Nm)"));
        if !has_one_step || bolt == 0 {
            let goal = if has_one_step {
                "all(b in bolt: !engaged(b))".to_owned()
            } else {
                format!("!engaged(b{bolt})")
            };
            _ = writeln!(text, "procedure.steps.s{bolt}.goal = '{goal}'");
            steps.push(format!("s{bolt}"));
        }
    }
    text + &format!(
        "start = {facts:?}\nprocedure.sequence = {steps:?}\nobjects.frame.is = 'frame'\nobjects.wrench = {{ is = 'wrench', on = 'bench' }}\n\
         objects.ana = {{ is = 'human', at = [{left}, 0, 1] }}\nobjects.bench = {{ is = 'bench', at = [{left}, 0, 2.5] }}\n"
    )
}

/// The times to load and start, to list offers, to give a hint and to verify.
fn times(loader: &mut Loader, text: &str) -> Fallible<[f64; 4]> {
    let options = || Options { mode: Mode::Guide, ..Options::new(Sandbox::new) };
    let mut samples = Vec::new();
    for _ in 0..5 {
        let mut started = None;
        let loading = microseconds(|| {
            started = load(loader, text)
                .ok()
                .and_then(|scenario| Session::start(&scenario, options(), |_, _| {}).ok())
        });
        let mut session = started.ok_or("it does not start")?;
        let [offers, hint] = ["offers ana", "hint ana exact"]
            .map(|line| microseconds(|| assert!(crate::perform(&mut session, line).is_ok())));
        samples.push([loading, offers, hint]);
    }
    let [loading, offers, hint] = [0, 1, 2].map(|measure| {
        samples.sort_by(|one, other| one[measure].total_cmp(&other[measure]));
        samples[2][measure]
    });
    let scenario = load(loader, text)?;
    let localizer = options().localizer(&scenario).map_err(|_| "it has no words")?;
    let is_finishable = || {
        verify(&scenario, None, DEFAULT_BUDGET, &localizer)
            .is_ok_and(|proof| matches!(proof.conclusion, Conclusion::Finishable { .. }))
    };
    Ok([loading, offers, hint, microseconds(|| assert!(is_finishable()))])
}

pub(crate) fn bolts(loader: &mut Loader) -> Fallible<()> {
    for (form, has_one_step) in [("a step each", false), ("one step", true)] {
        let (few, many) =
            (times(loader, &scenario(100, has_one_step))?, times(loader, &scenario(1000, has_one_step))?);
        for (measure, what) in ["loading", "offers", "a hint", "verify"].into_iter().enumerate() {
            print_row(&format!("{what}, 1,000 bolts over 100, {form}"), many[measure], few[measure]);
        }
    }
    Ok(())
}
