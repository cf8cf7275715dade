//! A Bloom filter over types and interfaces, which lets a search skip most of the objects that it does not
//! want.

use crate::Archetype;
use crate::catalog::InterfaceId;

/// An approximate set of types and interfaces.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ClassFilter([u64; 3]);

impl ClassFilter {
    /// The empty filter, which every object matches.
    pub(crate) const NONE: Self = Self([0; 3]);

    fn of_key(key: u64) -> Self {
        let mixed = (key ^ (key >> 29)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Self([58, 52, 46].map(|shift| 1 << ((mixed >> shift) & 63)))
    }

    pub(crate) fn of_type(full_name: &str) -> Self {
        let mix = |key: u64, byte: u8| (key ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        Self::of_key(full_name.bytes().fold(0, mix))
    }

    pub(crate) fn of_interface(interface: InterfaceId) -> Self {
        if interface == InterfaceId::OBJECT { Self::NONE } else { Self::of_key(interface.index() as u64) }
    }

    pub(super) fn of(archetype: &Archetype) -> Self {
        let types = archetype.lineage.iter().map(|name| Self::of_type(&name.full));
        types.chain(archetype.interfaces().map(Self::of_interface)).fold(Self::NONE, Self::with)
    }

    pub(super) fn with(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    /// Can give a false positive, but never a false negative.
    pub(super) fn may_have(self, wanted: Self) -> bool {
        self.with(wanted) == self
    }
}
