//! Shows what a picture costs, as ratios measured in one run: `cargo bench --bench viewer`.

#[expect(dead_code, reason = "this benchmark weighs nothing")]
mod measure;

use std::hint::black_box;
use std::sync::Arc;

use measure::{Fallible, compare, heading, load};
use storm_pack::{Loader, Scenario};
use storm_render::{OffscreenRenderer, Quality};
use storm_sandbox::{Compiler, Sandbox};
use storm_scene::Angle;
use storm_session::{Options, Session};

fn main() -> Fallible<()> {
    let mut loader = Loader::new(Compiler::new(None)?);
    heading();
    let few = load(&mut loader, &crowd(10))?;
    let many = load(&mut loader, &crowd(1000))?;
    // kiss3d cannot open a window once its last has closed, so this one stays open for both.
    let mut plain = drawing(&few, Quality::Low)?;
    compare(
        "A picture of 1,000 walking figures, over one of 10",
        1,
        drawing(&many, Quality::Low)?,
        &mut plain,
    );
    compare("A picture of 10 at low quality, over high", 1, &mut plain, drawing(&few, Quality::High)?);
    Ok(())
}

fn crowd(count: usize) -> String {
    let side = count.isqrt() + 1;
    let figure = |number: usize| {
        format!(
            "objects.p{number} = {{ is = 'human', gesture = 'walk', at = [{}, 0, {}] }}\n",
            number % side * 2,
            number / side * 2
        )
    };
    (0..count).map(figure).collect()
}

/// Each call poses the next tick, draws all of it at 1280 by 720, and reads the pixels back.
fn drawing(scenario: &Arc<Scenario>, quality: Quality) -> Fallible<impl FnMut()> {
    let session =
        Session::start(scenario, Options::new(Sandbox::new), |_, _| {}).map_err(|_| "it cannot start")?;
    let presenter = session.version().presenter();
    let mut frame = presenter.frame(session.world());
    let mut renderer = OffscreenRenderer::new(presenter.stage.clone(), [1280, 720], Some(quality))?;
    Ok(move || {
        frame.tick += 1;
        renderer.show(&frame);
        assert!(black_box(renderer.picture(Angle::Opening)).is_ok());
    })
}
