//! Chooses the seeds that draw the class's hidden faults.

use crate::library::LibraryEntry;
use crate::register::Register;

/// A seed this small has 15 digits at most, which JavaScript and spreadsheets both keep exactly.
const SEED_BYTES: usize = 6;

/// The seed of the class's next attempt at a scenario, or none if the scenario draws no fault.
///
/// Each round of consecutive seeds draws every fault once. The class starts at the beginning of a round
/// that only the trainer's token reveals, so the faults are spread evenly and no trainee can work them out.
pub(super) fn next_seed(register: &Register, title: &LibraryEntry) -> Option<u64> {
    let faults = title.scenario.content.faults.iter().filter(|fault| fault.is_drawn).count() as u64;
    let secret = format!("{} {}", register.trainer_token.as_str(), title.name);
    let key = blake3::derive_key("Storm classroom seeds", secret.as_bytes());
    let random = key[..SEED_BYTES].iter().fold(0, |number, byte| number << 8 | u64::from(*byte));
    let start = random - random.checked_rem(faults)?;
    let seeds = register.attempts.iter().filter(|record| record.scenario == title.name);
    // Seeds that the trainer chose are skipped, or they would leave gaps in a round.
    Some(seeds.fold(start, |next, record| next + u64::from(record.seed == Some(next))))
}
