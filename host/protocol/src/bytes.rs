//! Serialises the contents of files as base 64. For use with `#[serde(with)]`.

use std::collections::BTreeMap;

use base64::engine::general_purpose::STANDARD;
use base64::{DecodeError, Engine};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(crate) trait Files: Sized {
    type Encoded: Serialize + DeserializeOwned;

    fn encode(&self) -> Self::Encoded;
    fn decode(encoded: Self::Encoded) -> Result<Self, DecodeError>;
}

impl Files for Vec<u8> {
    type Encoded = String;

    fn encode(&self) -> String {
        STANDARD.encode(self)
    }

    fn decode(encoded: String) -> Result<Self, DecodeError> {
        STANDARD.decode(encoded)
    }
}

impl Files for Vec<Vec<u8>> {
    type Encoded = Vec<String>;

    fn encode(&self) -> Vec<String> {
        self.iter().map(Files::encode).collect()
    }

    fn decode(encoded: Vec<String>) -> Result<Self, DecodeError> {
        encoded.into_iter().map(Files::decode).collect()
    }
}

impl Files for BTreeMap<String, Vec<u8>> {
    type Encoded = BTreeMap<String, String>;

    fn encode(&self) -> Self::Encoded {
        self.iter().map(|(path, bytes)| (path.clone(), bytes.encode())).collect()
    }

    fn decode(encoded: Self::Encoded) -> Result<Self, DecodeError> {
        encoded.into_iter().map(|(path, text)| Ok((path, Files::decode(text)?))).collect()
    }
}

pub(crate) fn serialize<Out: Serializer>(files: &impl Files, serializer: Out) -> Result<Out::Ok, Out::Error> {
    files.encode().serialize(serializer)
}

pub(crate) fn deserialize<'de, In: Deserializer<'de>, Decoded: Files>(
    input: In,
) -> Result<Decoded, In::Error> {
    Decoded::decode(Decoded::Encoded::deserialize(input)?).map_err(In::Error::custom)
}
