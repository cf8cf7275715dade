//! Tab completion for `storm shell`.
use std::sync::{Arc, Mutex};

use rustyline::completion::{Completer, Pair};
use rustyline::{Context, Result};
use storm_authoring::completion::{Candidate, complete};
use storm_pack::Scenario;

pub(super) struct ShellCompleter(pub(super) Arc<Mutex<Arc<Scenario>>>);

impl Completer for ShellCompleter {
    type Candidate = Pair;

    fn complete(&self, line: &str, position: usize, _: &Context<'_>) -> Result<(usize, Vec<Pair>)> {
        let Ok(scenario) = self.0.lock() else { return Ok((position, Vec::new())) };
        let (start, candidates) = complete(&scenario, &line[..position]);
        let pair = |Candidate { name, may_continue }| Pair {
            replacement: format!("{name}{}", if may_continue { "" } else { " " }),
            display: name,
        };
        Ok((start, candidates.into_iter().map(pair).collect()))
    }
}

impl rustyline::hint::Hinter for ShellCompleter {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for ShellCompleter {}

impl rustyline::validate::Validator for ShellCompleter {}

impl rustyline::Helper for ShellCompleter {}
