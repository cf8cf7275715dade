//! What `tree run` can be told about the program that a tree was written for.

use clap::Args;
use storm_behavior::{Given, Status};

#[derive(Args)]
pub(crate) struct GivenArguments {
    /// The first value of an entry of the blackboard. It can be repeated
    #[arg(long = "set", value_name = "ENTRY=VALUE", value_parser = entry)]
    entries: Vec<(String, String)>,
    /// The number of an enum that the tree's program registers. It can be repeated
    #[arg(long = "enum", value_name = "NAME=NUMBER", value_parser = enum_member, value_delimiter = ',')]
    enums: Vec<(String, i32)>,
    /// What a verb or an unknown leaf returns on each tick, as a cycle of S, F, R and K. It can be repeated
    #[arg(long = "mock", value_name = "LEAF=LETTERS", value_parser = mock)]
    mocks: Vec<(String, Vec<Status>)>,
}

impl From<&GivenArguments> for Given {
    fn from(arguments: &GivenArguments) -> Self {
        Self {
            entries: arguments.entries.iter().cloned().collect(),
            enums: arguments.enums.iter().cloned().collect(),
            mocks: arguments.mocks.iter().cloned().collect(),
        }
    }
}

fn pair<'a>(text: &'a str, example: &str) -> Result<(&'a str, &'a str), String> {
    let pair = text.split_once('=').map(|(name, value)| (name.trim(), value.trim()));
    pair.filter(|(name, _)| !name.is_empty())
        .ok_or_else(|| format!("write a name and a value, such as `{example}`"))
}

/// The name may be written as in a tree: `{goal}`, `@goal` or `goal:=`.
fn entry(text: &str) -> Result<(String, String), String> {
    let (name, value) = pair(text, "battery=0.2")?;
    let name = name.trim_start_matches(['{', '@']).trim_end_matches(['}', ':', ' ']);
    Ok((name.to_owned(), value.to_owned()))
}

fn enum_member(text: &str) -> Result<(String, i32), String> {
    let (name, number) = pair(text, "DOCKED=2")?;
    Ok((name.to_owned(), number.parse().map_err(|_| format!("`{number}` is not a whole number of 32 bits"))?))
}

fn mock(text: &str) -> Result<(String, Vec<Status>), String> {
    let (name, letters) = pair(text, "FollowPath=RRF")?;
    Ok((name.to_owned(), Status::from_letters(letters).map_err(|problem| problem.message)?))
}
