//! Mangled and generated lines are refused at their place, or mean what their printed form means.

#[path = "../../../tests/fuzzing.rs"]
mod fuzzing;

use std::error::Error;
use std::sync::Arc;

use fuzzing::{fuzz, runner};
use proptest::collection::vec;
use proptest::sample::select;
use proptest::strategy::Strategy;
use storm_pack::{Archive, Loader, Scenario, SourceFile};
use storm_script::{Command, NamedRequest, Script, Statement, authors_keyword, is_blank, written};
use storm_world::plugin::{Call, Plugin, PluginCompiler, StepOutput, Trap};
use storm_world::{InitialState, Plugins, Request, World};

/// The standard pack's plugins are real, so this one has only what a declared verb needs.
const STANDARD: &str = "capacities.humanoid.fields.reach = '1 m'";
const SCENARIO: &str = r#"
trees = ["t.xml"]
capacities.tank.fields = { level = "0 L", grade = "oil", open = false }
faults.leak.effects = ["tank.level = 0 L"]

[verbs.fill]
roles.tank = "tank"
parameters = { amount = "1 L", grade = "oil", slowly = false }
effects = ["tank.level += amount"]

[objects]
ana = { with.humanoid = {}, behavior = "Rest" }
wait.with.humanoid = {}
tank = { with.tank = {}, parts.cap.with.tank = {} }
"oil can".with.tank = {}
"l'huile".with.tank = {}
"#;
const TREES: &str = "<root BTCPP_format='4'><BehaviorTree ID='Rest'><Sleep msec='{pause}'/></BehaviorTree>
<TreeNodesModel><SubTree ID='Rest'><input_port name='pause' type='s' default='1 s'/></SubTree></TreeNodesModel></root>";
const LINES: [&str; 24] = [
    "ana fill tank amount=2 L grade=\"SAE 30\" # a comment",
    "try begin ana fill `oil can` amount = (1 L + tank.level) / 2 & `wait` fill tank.cap grade=thin",
    "refuse ana fill l'huile slowly=true because full",
    "why ana fill tank",
    "ana stop & `wait` stop",
    "ana answer it's 2 bar",
    "ana answer \"#2 & \\\"3\\\"\"",
    "## A heading",
    "wait 1.5 min",
    "wait until tank.level > 1 L && !tank.open within 30 s",
    "expect all(each in tank: each.level <= 2 L) ? 1 < 2 < 3 : 'a' .. 'b' == \"ab\"",
    "show tank.cap",
    "show [1 m, 0, 2 ft]",
    "offers ana",
    "hint ana exact",
    "rewind 10 tick",
    "rewind step",
    "save “a b.save”",
    "load a.save",
    "make tank.level = 3 L",
    "inject leak",
    "set ana pause=2 s",
    "try start Rest pause=1 s priority=3",
    "draft 'a job'",
];
const SCRAPS: [&str; 30] = [
    "\"",
    "'",
    "`",
    "“",
    "”",
    "‘",
    "\\",
    "#",
    "##",
    "&",
    " & ",
    "&&",
    "=",
    "(",
    ")",
    "[",
    "]",
    ",",
    ".",
    "\t",
    "\r",
    "\u{a0}",
    " because ",
    " within ",
    " stop",
    " answer ",
    "try ",
    "trees ",
    "checklist",
    " 1,5 L",
];

/// The scenario has no plugins, so nothing calls these.
struct NoPlugins;

impl PluginCompiler for NoPlugins {
    fn compile(&self, file_name: &str, _: &[u8]) -> Result<Plugin, Box<dyn Error>> {
        Err(file_name.into())
    }
}

impl Plugins for NoPlugins {
    fn step(&mut self, _: Call) -> Result<StepOutput, Trap> {
        Err(Trap("no plugin".to_owned()))
    }

    fn check(&mut self, _: Call) -> Result<Vec<u32>, Trap> {
        Err(Trap("no plugin".to_owned()))
    }

    fn fresh(&self) -> Box<dyn Plugins> {
        Box::new(Self)
    }
}

fn scenario() -> (Arc<Scenario>, World) {
    let files = [("built-in/standard/pack.toml", STANDARD), ("disk/s.toml", SCENARIO), ("disk/t.xml", TREES)];
    let files = files.map(|(path, text)| (path.to_owned(), text.as_bytes().into())).into();
    let loaded = Loader::new(NoPlugins).load_archive(&Archive { main: "disk/s.toml".to_owned(), files });
    let scenario = loaded.unwrap_or_else(|errors| panic!("{}", errors[0].render(false)));
    let start = InitialState::new(scenario.content.clone(), 0, &mut NoPlugins).expect("it starts");
    (scenario, start.world)
}

/// The statement as the printer writes it, for the kinds that it can write.
fn printed(statement: &Statement, world: &World) -> Option<String> {
    let command = match statement {
        Statement::Do(lines, expectation) => {
            let requests = lines.iter().map(|line| {
                let (verb, targets) = (line.verb.clone(), line.targets.clone());
                NamedRequest::of(
                    &Request { actor: line.actor, verb, targets, settings: Vec::new() },
                    line.arguments(),
                    world,
                )
            });
            Command::Request(requests.collect(), expectation.clone())
        }
        Statement::Stop(actors) => Command::stop(actors, world),
        Statement::Reply(actor, text) => Command::Answer { actor: world.name(*actor), text: text.clone() },
        Statement::Set(agent, entries) => {
            Command::Set { agent: world.name(*agent), entries: written(entries) }
        }
        Statement::Make(effect) => Command::make(effect),
        Statement::Wait(ticks) => Command::WaitTicks(*ticks),
        _ => return None,
    };
    Some(command.to_string())
}

fn check(text: &str, scenario: &Scenario, world: &World) {
    let compile = |text: &str| Script::compile(&SourceFile::new("s", text, 1), scenario);
    for line in text.lines() {
        assert!(!is_blank(line) || authors_keyword(line).is_none());
    }
    match compile(text) {
        Ok(script) => {
            for first in script.lines.iter().filter_map(|line| printed(&line.statement, world)) {
                let again = compile(&first).unwrap_or_else(|errors| panic!("{}", errors[0].render(false)));
                let second: Vec<_> = again.lines.iter().map(|line| printed(&line.statement, world)).collect();
                assert_eq!(second, [Some(first)]);
            }
        }
        Err(errors) => {
            for error in errors {
                let line = error.origin.as_ref().expect("it has a place").line();
                assert!(error.render(false).contains(&format!("s:{line}")));
            }
        }
    }
}

#[test]
fn mangled_lines_are_refused_at_their_place_or_print_as_they_were_read() {
    let (scenario, world) = scenario();
    let mangle =
        |seed: &str| fuzz(seed, &SCRAPS, |bytes| check(&String::from_utf8_lossy(bytes), &scenario, &world));
    for line in LINES {
        let errors = Script::compile(&SourceFile::new("s", line, 1), &scenario).err().unwrap_or_default();
        assert!(errors.is_empty(), "{}", errors[0].render(false));
        mangle(line);
    }
    mangle(&LINES.join("\n"));
}

#[test]
fn lines_that_are_made_of_any_words_are_too() {
    let (scenario, world) = scenario();
    let words: Vec<_> = LINES.iter().flat_map(|line| line.split_inclusive(' ')).chain(SCRAPS).collect();
    let line = (select(&LINES[..]), 1..5_usize, vec(select(words), 1..6)).prop_map(|(sound, kept, more)| {
        sound.split_inclusive(' ').take(kept).chain(more).collect::<String>()
    });
    let result = runner().run(&line, |line| {
        check(&line, &scenario, &world);
        Ok(())
    });
    assert!(result.is_ok(), "{result:?}");
}
