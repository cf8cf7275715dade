//! A move is shown before the scenario has loaded again, and must not jump once it has.

use serde_json::Value;
use storm_authoring::editing::preview::show_edits;
use storm_sandbox::Sandbox;
use storm_session::{ContentVersion, Options};

use crate::support::Desk;

#[test]
fn a_previewed_move_puts_everything_where_the_load_does() {
    let scenario = |bench: &str, wrench: &str| {
        format!(
            "[objects]\nbench = {{ is = 'bench', {bench} }}\nother = {{ is = 'bench', at = [3, 0, 0], turn = 30 }}\n\
             ana = {{ is = 'human', {} }}\nlock = {{ is = 'padlock', on = 'bench' }}\nwrench = {{ is = 'wrench', {wrench} }}\n",
            bench.replace("0, 1]", "0, -4]")
        )
    };
    let edited =
        scenario("at = [-2, 0, 1], turn = 75", "on = 'other', at = [0.2, 0, 0.1], turn = [0, 15, 0]");
    let desk = Desk::with(&[
        ("a.toml", &scenario("at = [0, 0, 1]", "on = 'bench', at = [0.5, 0, 0]")),
        ("b.toml", &edited),
    ]);
    let [before, after] = ["a.toml", "b.toml"]
        .map(|file| ContentVersion::new(&desk.load(file), &Options::new(Sandbox::new)).ok().unwrap());
    let [mut shown, loaded] =
        [&before, &after].map(|version| version.presenter().frame(&version.first_state.world));
    assert!(shown.bodies != loaded.bodies);
    show_edits(&mut shown, &before.first_state.world, &toml::from_str::<Value>(&edited).unwrap()["objects"]);
    for (thing, (shown, loaded)) in
        after.presenter().stage.things.iter().zip(shown.bodies.iter().zip(&loaded.bodies))
    {
        let [shown, loaded] = [shown, loaded].map(|body| body.as_ref().unwrap().pose.matrix());
        assert!(shown.abs_diff_eq(loaded, 1e-3), "{}: {shown} is not {loaded}", thing.name);
    }
}
