//! Seeded random numbers, keyed by names, so that adding one agent does not change what the others draw.

use storm_world::World;

/// A deterministic generator of random numbers.
pub(crate) struct Random(u64);

pub(crate) fn first_bits(hasher: &blake3::Hasher) -> u64 {
    u64::from_le_bytes(*hasher.finalize().as_bytes().first_chunk().unwrap_or(&[0; 8]))
}

/// Hashes names into a key that selects a stream of random numbers.
pub fn random_key(names: &[&str]) -> u64 {
    let mut hasher = blake3::Hasher::new();
    names.iter().for_each(|name| _ = hasher.update(name.as_bytes()).update(&[0]));
    first_bits(&hasher)
}

impl Random {
    /// A stream that is the same in every tick.
    pub(crate) fn from_seed(seed: u64, key: u64) -> Self {
        Self(Self(seed).next_u64() ^ key)
    }

    /// A stream that differs from tick to tick.
    pub(crate) fn for_tick(world: &World, key: u64) -> Self {
        Self(Self::from_seed(world.seed(), key).next_u64() ^ Self(world.tick()).next_u64())
    }

    /// SplitMix64.
    pub(crate) fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A number that is at least 0 and less than 1.
    pub(crate) fn fraction(&mut self) -> f64 {
        (self.next_u64() >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// The positions of the positive weights, in random order. Each draw is in proportion to the remaining
    /// weights.
    pub(crate) fn shuffle(&mut self, weights: &[f64]) -> Vec<usize> {
        let mut left: Vec<usize> = (0..weights.len()).filter(|position| weights[*position] > 0.0).collect();
        let mut order: Vec<usize> = Vec::new();
        while !left.is_empty() {
            let mut draw = self.fraction() * left.iter().map(|position| weights[*position]).sum::<f64>();
            let drawn = left.iter().position(|position| {
                draw -= weights[*position];
                draw < 0.0
            });
            order.push(left.remove(drawn.unwrap_or(0)));
        }
        order
    }
}
