//! How long words stay on the screen, and how fast each operation is shown.

use std::collections::BTreeMap;

use storm_protocol::{Operation, TICKS_PER_SECOND, Work};

/// Subtitlers allow 15 to 20 letters a second, and a trainee also has the picture to study.
const LETTERS_A_SECOND: f64 = 16.0;
/// In seconds: the time to notice new words, and the least time for any.
const NOTICING: f64 = 0.7;
const SHORTEST_READING: f64 = 1.8;
/// In seconds: the most that one operation takes, the most that a wait takes, and the least for either.
const LONGEST_OPERATION: f64 = 5.0;
const LONGEST_WAIT: f64 = 2.5;
const SHORTEST_OPERATION: f64 = 0.7;
/// How many times faster an operation runs once its like has been shown.
const REPEAT_SPEED: f64 = 2.5;
/// Of more like operations than this, only the first few and the last are shown.
const LIKE_AT_MOST: usize = 8;
const LIKE_SHOWN: usize = 4;

/// An operation, or several looks at one instant, as the film shows it.
pub(super) struct Clip {
    pub(super) work: Vec<Work>,
    pub(super) ticks: [f64; 2],
    pub(super) key_tick: f64,
    pub(super) seconds: f64,
    pub(super) is_look: bool,
}

pub(super) fn reading_time(text: &str) -> f64 {
    // One character of an East Asian script says about as much as three letters.
    let letters: f64 = text.chars().map(|letter| if letter >= '\u{2e80}' { 3.0 } else { 1.0 }).sum();
    (NOTICING + letters / LETTERS_A_SECOND).max(SHORTEST_READING)
}

/// The clips of one step, within the ticks `[first, last]`. A step that `is_repeated` has been shown before.
pub(super) fn clips(operations: &[Operation], [first, last]: [f64; 2], is_repeated: bool) -> Vec<Clip> {
    let mut counts = BTreeMap::new();
    operations.iter().for_each(|operation| counts.entry(&operation.verb).or_insert((0, 0)).1 += 1);
    let mut clips: Vec<Clip> = Vec::new();
    for (position, operation) in operations.iter().enumerate() {
        let is_look = operation.verb.is_empty();
        let (shown, count) = counts.get_mut(&operation.verb).map_or((0, 1), |(shown, count)| {
            *shown += 1;
            (*shown - 1, *count)
        });
        match clips.last_mut() {
            Some(clip) if is_look && clip.is_look => clip.work.push(operation.work.clone()),
            _ if count > LIKE_AT_MOST && (LIKE_SHOWN..count - 1).contains(&shown) => {}
            earlier => {
                // Two people can work at once, but a film cannot go back.
                let from = (operation.from as f64).max(earlier.map_or(first, |clip| clip.ticks[1])).min(last);
                let next =
                    operations.get(position + 1).map_or(u64::MAX, |next| next.from.max(operation.until));
                let until = (operation.end().min(next) as f64).clamp(from, last);
                let speed = if is_repeated || shown > 0 { REPEAT_SPEED } else { 1.0 };
                let seconds = (until - from) / f64::from(TICKS_PER_SECOND) / speed;
                clips.push(Clip {
                    work: vec![operation.work.clone()],
                    ticks: [from, until],
                    key_tick: (operation.key_tick() as f64).clamp(from, until),
                    seconds: seconds
                        .clamp(SHORTEST_OPERATION, if is_look { LONGEST_WAIT } else { LONGEST_OPERATION }),
                    is_look,
                });
            }
        }
    }
    clips
}

#[cfg(test)]
mod tests {
    use storm_protocol::{Motion, ThingId};

    use super::*;

    #[test]
    fn like_operations_are_sped_up_and_a_long_series_is_cut() {
        let turn = |number: u32| {
            let from = u64::from(number) * 100;
            let work = Work::on(ThingId(number));
            Operation { work, verb: "turn".to_owned(), from, until: from + 90, motion: Motion::Stays }
        };
        let clips = clips(&Vec::from_iter((0..1000).map(turn)), [0.0, 1e6], false);
        let shown: Vec<_> = clips.iter().map(|clip| (clip.work[0].part.0, clip.seconds)).collect();
        assert_eq!(shown, [(0, 3.0), (1, 1.2), (2, 1.2), (3, 1.2), (999, 1.2)]);
    }
}
