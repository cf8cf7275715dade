//! A class whose LMS fails at random, whose tokens lapse, and whose server is killed.
//!
//! The seed fixes what the trainees do and the series of faults. Which request meets which fault depends on the
//! threads, and what is asserted holds for every such order.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{endpoint, exit, launch, serve, tally, whole_job};
use crate::classroom::clients::Pipe;
use crate::classroom::learning::{NO_LOCKOUT, validate};
use crate::classroom::lms::{Fault, Lms, verb};
use crate::classroom::{Class, eventually, text};
use crate::support::Desk;

const ATTEMPTS: usize = 8;
/// The first two come from the LMS. The last is on the roster, and is reported to the record store.
const NAMES: [&str; 3] = ["Ada", "Ben", "Cy"];

struct Dice(blake3::OutputReader);

impl Dice {
    fn new(seed: &str) -> Self {
        Self(blake3::Hasher::new().update(seed.as_bytes()).finalize_xof())
    }

    fn below(&mut self, sides: usize) -> usize {
        let mut bytes = [0; 4];
        self.0.fill(&mut bytes);
        u32::from_le_bytes(bytes) as usize % sides
    }

    /// For a third of the requests.
    fn fault(&mut self) -> Option<Fault> {
        match self.below(36) {
            side @ 0..8 => Some(Fault::Status([401, 403, 409, 422, 429, 500, 502, 503][side])),
            8 => Some(Fault::Busy("0")),
            9 => Some(Fault::After(504)),
            10 => Some(Fault::After(500)),
            11 => Some(Fault::NoReply),
            _ => None,
        }
    }
}

/// Who, and whether they passed, by the statement's id.
type Verdicts = BTreeMap<String, (String, bool)>;

/// A display name is a first name and a number that changes.
fn first_name(name: &Value) -> String {
    text(name).split(' ').next().unwrap().to_owned()
}

fn stored(lms: &Lms) -> Verdicts {
    let verdict = |statement: &Value| {
        let result = &statement["result"];
        let success = result
            .get("success")
            .or(result["extensions"].get("https://storm.invalid/xapi/extension/success"));
        Some((text(&statement["id"]), (first_name(&statement["actor"]["name"]), success?.as_bool()?)))
    };
    lms.records().statements.iter().filter_map(verdict).collect()
}

/// Those that the trainer's page lists as not there.
fn explained(class: &Class<'_>) -> Verdicts {
    let tally = tally(class);
    let outcomes = tally["missing"].as_array().unwrap().iter();
    let verdicts = outcomes.filter(|outcome| outcome["verb"] != "completed" && outcome["state"] != "scored");
    let verdict = |outcome: &Value| {
        assert!(text(&outcome["why"]).ends_with('.'), "{outcome}");
        (text(&outcome["id"]), (first_name(&outcome["name"]), outcome["verb"] == "passed"))
    };
    verdicts.map(verdict).collect()
}

fn sorted(verdicts: impl IntoIterator<Item = (String, bool)>) -> Vec<(String, bool)> {
    let mut verdicts = Vec::from_iter(verdicts);
    verdicts.sort();
    verdicts
}

fn run(seed: u64) {
    let (desk, lms) = (Desk::with(&[("class.csv", "id,name\n3,Cy")]), Lms::start());
    let (mut dice, mut faults) = (Dice::new(&format!("class {seed}")), Dice::new(&format!("faults {seed}")));
    lms.records().is_strict = seed.is_multiple_of(2);
    lms.fail(move |_| faults.fault());
    let flags = ["--mode", "assess", "--roster", "class.csv", "--lrs", &endpoint(&lms)];
    let mut class = serve(&desk, &flags, &[]);
    let mut links = [None, None, Some(class.link("Cy"))];
    let mut earned = Vec::new();
    for round in 0..ATTEMPTS {
        let who = dice.below(NAMES.len());
        if who < 2 && (dice.below(3) > 0 || links[who].is_none()) {
            links[who] = Some(launch(&lms, &desk, who, &format!("{} {round}", NAMES[who])));
        }
        if dice.below(5) == 0 {
            lms.expire_tokens();
        }
        let passes = dice.below(2) == 0;
        let script = if passes { whole_job() } else { NO_LOCKOUT.to_owned() };
        let mut trainee = Pipe::open(links[who].as_ref().unwrap(), &["--again"]);
        trainee.perform(&script.lines().collect::<Vec<_>>());
        // The others close their window without a word.
        if dice.below(3) > 0 {
            trainee.leave();
        } else {
            drop(trainee);
        }
        earned.push((NAMES[who].to_owned(), passes));
        if dice.below(3) == 0 {
            class.kill();
            class = serve(&desk, &flags, &[]);
        }
        // The page is read first, so that a statement which arrives in between is seen twice and not missed.
        let mut accounted = explained(&class);
        accounted.extend(stored(&lms));
        assert_eq!(sorted(accounted.into_values()), sorted(earned.clone()), "seed {seed}, round {round}");
    }

    lms.recover();
    class.kill();
    class = serve(&desk, &flags, &[]);
    for (who, name) in NAMES.iter().enumerate().take(2) {
        assert_eq!(exit(&launch(&lms, &desk, who, name)).0, 303, "seed {seed}");
    }
    eventually(|| tally(&class)["waiting"] == 0 && stored(&lms).len() >= earned.len());
    assert_eq!(sorted(stored(&lms).into_values()), sorted(earned.clone()), "seed {seed}");
    let records = lms.records();
    assert_eq!(records.violations, [""; 0], "seed {seed}");
    for name in NAMES {
        let passes = earned.iter().filter(|(who, passes)| who == name && *passes).count();
        let theirs =
            records.statements.iter().filter(|statement| first_name(&statement["actor"]["name"]) == name);
        for counted in ["completed", "passed"] {
            let count = theirs.clone().filter(|statement| verb(statement) == counted).count();
            assert_eq!(
                count,
                if name == "Cy" { passes } else { passes.min(1) },
                "seed {seed}: {name} {counted}"
            );
        }
    }
    validate(&desk, &records.statements);
}

/// `STORM_DELIVERY_SEEDS=N` runs the first N seeds.
#[test]
fn each_outcome_arrives_exactly_once_or_the_trainer_s_page_says_which_has_not_and_why() {
    let seeds = std::env::var("STORM_DELIVERY_SEEDS").map_or(2, |count| count.parse().unwrap());
    (0..seeds).for_each(run);
}
