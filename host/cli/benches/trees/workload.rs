//! A villager who flees, talks or wanders, and what its senses tell it.

pub(crate) const AGENTS: usize = 10_000;
pub(crate) const TICKS: usize = 100;
pub(crate) const SENSES: [&str; 5] = ["threat", "health", "company", "energy", "speed"];
pub(crate) const SPEED: usize = 4;

/// It runs while each sense is above its limit, unless an earlier branch does. Its acts take so many ticks.
pub(crate) struct Branch {
    pub(crate) guards: &'static [(usize, f64)],
    pub(crate) acts: &'static [u32],
}

pub(crate) const BRANCHES: [Branch; 3] = [
    Branch { guards: &[(0, 0.5), (1, 0.2)], acts: &[3, 8, 5] },
    Branch { guards: &[(2, 0.5), (3, 0.3)], acts: &[6, 3, 10] },
    Branch { guards: &[(3, 0.1)], acts: &[8, 4] },
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Counts {
    pub(crate) starts: u64,
    pub(crate) acts: u64,
    pub(crate) halts: u64,
    pub(crate) tests: u64,
}

pub(crate) const EXPECTED: Counts =
    Counts { starts: 212_900, acts: 1_115_400, halts: 39_100, tests: 2_900_000 };

pub(crate) trait Crowd {
    fn sense(&mut self, agent: usize, senses: [f64; 5]);
    fn tick(&mut self);
    fn counts(&self) -> Counts;
}

pub(crate) fn senses(agent: usize, tick: usize) -> [f64; 5] {
    let phase = (tick + 7 * agent) % 100;
    [f64::from(u8::from(phase < 10)), 1.0, f64::from(u8::from((40..70).contains(&phase))), 1.0, 1.5]
}
