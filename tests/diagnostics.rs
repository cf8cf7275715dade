//! Faults in content exit 2, with the file, the line and a suggestion, all in one pass.

use crate::support::{Desk, assert_says};

/// A line that ends in `#! words` must be reported with those words, and no other line may be.
#[track_caller]
fn assert_reported(files: &[(&str, &str)], target: &str) {
    let errors = Desk::with(files).storm(&["check", target, "--json"]).exits(2).events("error");
    let mut expected = 0;
    for (name, text) in files {
        for (number, (_, words)) in
            (1..).zip(text.lines()).filter_map(|(number, line)| Some((number, line.split_once("#! ")?)))
        {
            let error = errors.iter().find(|error| {
                error["file"].as_str().is_some_and(|file| file.replace('\\', "/").ends_with(name))
                    && error["line"] == number
            });
            let error = error.unwrap_or_else(|| panic!("{name}:{number} is not in {errors:#?}"));
            assert_says(error["message"].as_str().unwrap(), &words.split(" … ").collect::<Vec<&str>>());
            expected += 1;
        }
    }
    assert_eq!(errors.len(), expected, "{errors:#?}");
}

#[test]
fn every_kind_of_fault_is_reported_in_one_pass() {
    let scenario = r#"
format = 1
titel = "Faults"                            #! unknown key `titel` … `title`
imports = ["left.toml", "worksop"]          #! no pack or file `worksop` … `workshop`
plugins = ["missing.wasm"]                  #! there is no file `missing.wasm`
start = [
    "holds(anna, nail)",                    #! unknown object `anna` … `ana`
    "hold(ana, nail)",                      #! unknown relation `hold` … `holds`
]

[types.a]
is = "b"
[types.b]
is = "a"                                    #! inheritance cycle: a → b → a
[types.doll]
parts.inner.is = "doll"                     #! cycle of parts: doll → doll
[types.unused]
with.weight.mas = "1 kg"                    #! unknown field `mas` … `mass`

[objects]
ana = { is = "human" }
nail = { is = "nail", on = "bnch" }         #! unknown object `bnch` … `bench`
bench = { is = "bench", at = [1, 2] }       #! three values
hammer = { is = "hamer" }                   #! unknown type `hamer` … `hammer`
p1 = { is = "plug", with.thred.size = "M8" }                    #! unknown capacity `thred` … `thread`
p2 = { is = "plug", with.thread.rated_torque = 40 }             #! needs a unit … "40 Nm"
p3 = { is = "plug", with.thread.rated_torque = "40 bar" }       #! expected a torque … found a pressure … 40 Nm
p4 = { is = "plug", with.thread.head = "19 Mm" }                #! ambiguous … `mm`
p5 = { is = "plug", with.thread.head = "19 mmm" }               #! unknown unit `mmm` … `mm`
s1 = { is = "pressure_source", with.source.pressure = "1,5 bar" }  #! comma in a number is ambiguous
h1 = { is = "hose", with.hose.bore = 0 }                        #! at least 0.01 mm
h2 = { is = "hose", with.vessel = {} }                          #! both give it the interface `hydraulic`
h3 = { is = "human", parts.left_hnd.with.hand.strength = "1 kg" }  #! unknown part `left_hnd` … `left_hand`
y = { is = "nail", on = "bench", at = [2, 0, 0] }               #! beside bench
x = { look = [{ shape = "cilinder", size = [1, 1, 1] }] }       #! unknown shape … `cylinder`
"#;
    let script = "
ana grap nail                     #! unknown verb `grap` … `grasp`
ana grasp nial                    #! unknown object `nial` … `nail`
ana put nail                      #! does not take 1 target … ana put ITEM SURFACE
ana screw p2 torqe=4 Nm           #! unknown parameter `torqe` … `torque`
ana screw p2 torque=40            #! needs a unit
ana screw p2 torque=1,5 Nm        #! ambiguous
expct true                        #! `expect`
expect p2.torque = 0              #! assigns … `==`
expect p2.torqe > 0               #! p2 has no field or part `torqe` … `torque`
expect p2.torque > 2 m            #! found a length
expect p2.speed > 0               #! private
expect count(plugg) > 0           #! `plug`
expect !holds(nail, ana)          #! wrong way round … holds(holder, item)
ana put nail on bench             #! unknown object `on` … ana put ITEM SURFACE
expect hammer.mass > 0
wait 2                            #! needs a unit
";
    let right = "imports = ['left.toml']   #! import cycle: left.toml → right.toml → left.toml";
    assert_reported(
        &[
            ("s.toml", scenario),
            ("s.script", script),
            ("left.toml", "imports = ['right.toml']"),
            ("right.toml", right),
        ],
        "s.toml",
    );
}

#[test]
fn faults_in_declared_verbs_are_found_at_their_lines() {
    let scenario = r#"
[capacities.lamp]
fields.lit = false
guards = [{ verb = "grap", when = "true" }]     #! unknown verb `grap` … `grasp`

[verbs.one]
roles.it = "lmp"                                #! unknown interface `lmp` … `lamp`

[verbs.two]
roles.it = "lamp"
roles.part = "thread"
duration = "2 m"                                #! expected a time
conditions = ["it.litt"]                        #! unknown field `litt` … `lit`
effects = [
    "it.lit = 3 m",                             #! expected true or false
    "part.torque = 0",                          #! only its own plugin writes
    "part.advanse()",                           #! unknown command `advanse` … `advance`
    "it.lit == true",                           #! changes nothing
]
"#;
    assert_reported(&[("s.toml", scenario)], "s.toml");
}

#[test]
fn starting_facts_that_cannot_be_true_are_refused() {
    let scenario = r#"
start = [
    "screwed(plug, block)",         #! plug is M12, block is M16
    "holds(ana, block)",
    "holds(ana, plug)",
    "holds(ana, nail)",             #! hands are full
    "holds(nail, ana)",             #! nail is the wrong kind of thing
    "coupled(h.a, j.p1)",
    "coupled(h.b, j.p1)",           #! j.p1 is in use
]
[objects]
ana.is = "human"
plug.is = "plug"
nail.is = "nail"
h.is = "hose"
j.is = "junction"
block = { is = "threaded_block", with.thread.size = "M16" }
"#;
    assert_reported(&[("s.toml", scenario)], "s.toml");
}

#[test]
fn a_pack_is_checked_whole() {
    let files = [
        ("p/pack.toml", "default = 'mian'   #! unknown scenario `mian` … `main`"),
        ("p/main.toml", "script = 'gone.script'   #! there is no file"),
        ("p/other.toml", "format = 2   #! format 2 … newer Storm"),
        ("p/third.toml", "[objects]\nana = { is = 'human' \nben = 3 +   #! "),
        ("p/types/a.toml", "[types.x]"),
        ("p/types/b.toml", "[types.x]   #! defined twice … a.toml"),
    ];
    let errors = Desk::with(&files).storm(&["check", "p"]).exits(2).stderr;
    assert_says(
        errors.replace('\\', "/"),
        &[
            "p/pack.toml:1",
            "`main`",
            "p/main.toml:1",
            "gone.script",
            "newer Storm",
            "p/third.toml:",
            "defined twice",
        ],
    );
}

#[test]
fn a_name_in_two_imports_must_be_qualified() {
    let (one, other) =
        (("one.toml", "[types.crank]\nsize = [1, 1, 1]"), ("other.toml", "[types.crank]\nsize = [2, 2, 2]"));
    let scenario = "imports = ['one.toml', 'other.toml']\n[objects]\na.is = 'other:crank'\n";
    Desk::with(&[one, other, ("s.toml", scenario)]).play("s.toml", "expect a.extent.x == 2 m\n").exits(0);
    assert_reported(
        &[one, other, ("s.toml", &format!("{scenario}b.is = 'crank'   #! `one:crank` or `other:crank`"))],
        "s.toml",
    );
}

#[test]
fn text_errors_show_the_excerpt_and_go_to_standard_error() {
    let run =
        Desk::with(&[("s.toml", "[objects]\nana = { is = \"humen\" }\n")]).storm(&["run", "s.toml"]).exits(2);
    assert_says(&run.stderr, &["s.toml:2:14", "ana = { is = \"humen\" }", "^^^", "did you mean `human`?"]);
    assert_eq!(run.stdout, "");
}

#[test]
fn wrong_arguments_exit_2_and_name_the_cause() {
    let desk = Desk::with(&[("empty/notes.txt", "")]);
    let cases: [(&[&str], &str); 7] = [
        (&["run", "workshp"], "did you mean `workshop`?"),
        (&["run", "workshop/plugg"], "`workshop/plug`"),
        (&["run", "empty"], "holds no pack"),
        (&["run", "workshop", "--script", "none.script"], "there is no file"),
        (&["run", "workshop", "--for", "60"], "needs a unit"),
        (&["run", "workshop", "--as", "anna"], "`ana`"),
        (&["doc", "scerw"], "`screw`"),
    ];
    for (arguments, cause) in cases {
        assert_says(desk.storm(arguments).exits(2).stderr, &[cause]);
        let run = desk.storm(&[arguments, &["--json"]].concat()).exits(2);
        assert_says(&run.events("error")[0]["message"], &[cause]);
        assert_eq!(run.end()["ok"], false);
    }
}

#[test]
fn faults_in_looks_gestures_and_cameras_are_reported() {
    let scenario = r#"
[objects]
a.look = { shape = "cube", size = [1, 1, 1] }                         #! unknown shape `cube`
b.look = { shape = "box" }                                            #! needs a `size`
c.look = { shap = "box", size = [1, 1, 1] }                           #! unknown key `shap` … `shape`
d.look = { shape = "box", size = [1, 1, 1], when = "self.lit" }       #! `lit`
e.look = { shape = "box", size = [1, 1, 1], joint = { hinge = "x", by = "3 m" } }   #! angle
f.look = { shape = "box", size = [1, 1, 1], repeat.count = 1e9 }      #! 10000 pieces at most
g.look = { figure = "person", hat = "helmut" }                        #! `helmet`
h.look = { cord = ["a", "nowhere"], length = 2 }                      #! unknown object `nowhere`
i.look = { model = "m.glb", unit = "kg" }                             #! unit of length
j = { is = "human", gesture = "wav" }                                 #! unknown gesture `wav` … `wave`
k = { is = "human", gesture = { name = "point", at = "nobody" } }     #! unknown object `nobody`
m.look = { model = "m.glb", clips.wlak = "Walk" }                     #! `walk`
# The inherited look follows a switch, and goes without.
l = { is = "pump", with.switch = false, with.hasp = false }
[verbs.salute]
gesture = { name = "wave", at = "officer" }                           #! `officer`
[cameras]
main = { at = [1, 1, 1], target = [1, 1, 1] }                         #! somewhere else
"#;
    assert_reported(&[("s.toml", scenario)], "s.toml");
}
