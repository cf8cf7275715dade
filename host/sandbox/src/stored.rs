//! A plugin's description, stored in its component. A scenario can then link the plugin without compiling it.
//!
//! It is trusted no more than what the code itself describes, since linking and every call check both alike.

use std::borrow::Cow;

use storm_world::declarations::Description;
use wasm_encoder::{ComponentSection, CustomSection};
use wasmparser::{Parser, Payload};

const SECTION: &str = "storm:description";

/// A component's code, and the description that follows it.
pub(crate) struct Described<'a> {
    pub(crate) code: &'a [u8],
    pub(crate) json: &'a [u8],
}

/// The section begins with the length and a checksum of what it describes, so a damaged file counts as having none.
fn heading(code: &[u8], json: &[u8]) -> Vec<u8> {
    let checksum = blake3::Hasher::new().update(code).update(json).finalize();
    [&(code.len() as u64).to_le_bytes()[..], checksum.as_bytes()].concat()
}

pub(crate) fn append(code: &[u8], description: &Description) -> Vec<u8> {
    let json = serde_json::to_vec(description).unwrap_or_default();
    let data = Cow::Owned([heading(code, &json), json].concat());
    let mut component = code.to_vec();
    CustomSection { name: SECTION.into(), data }.append_to_component(&mut component);
    component
}

pub(crate) fn find(component: &[u8]) -> Option<Described<'_>> {
    let data =
        Parser::new(0).parse_all(component).map_while(Result::ok).find_map(|payload| match payload {
            Payload::CustomSection(section) if section.name() == SECTION => {
                component.ends_with(section.data()).then(|| section.data())
            }
            _ => None,
        })?;
    let length = u64::from_le_bytes(*data.first_chunk()?);
    let code = component.get(..usize::try_from(length).ok()?)?;
    let (stored, json) = data.split_at_checked(size_of::<u64>() + blake3::OUT_LEN)?;
    (stored == heading(code, json)).then_some(Described { code, json })
}
