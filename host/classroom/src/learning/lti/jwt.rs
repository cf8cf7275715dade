//! The keys that sign and verify JSON Web Tokens. LTI requires RS256, and no other algorithm is accepted.

use std::error::Error;
use std::io::ErrorKind::NotFound;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use getrandom::SysRng;
use jsonwebtoken::crypto::{CryptoProvider, JwtSigner, JwtVerifier, KeyUtils};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::signature::{self, Signer, Verifier};
use jsonwebtoken::{Algorithm, DecodingKey, DecodingKeyKind, EncodingKey, Header};
use ring::rand::SystemRandom;
use ring::rsa::{KeyPair, PublicKeyComponents};
use ring::signature::{RSA_PKCS1_2048_8192_SHA256, RSA_PKCS1_SHA256};
use rsa::PrivateKey;
use rsa::pkcs1::EncodeRsaPrivateKey;
use rsa::pkcs8::{DecodePrivateKey, EncodePrivateKey, LineEnding};
use rsa::traits::PublicKeyParts;
use serde::Deserialize;
use serde_json::{Value, json};
use storm_recording::xapi::id_from;

use crate::refusal::{Refusal, RefusalCode};

const KEY_BITS: usize = 2048;
const TOKEN_SECONDS: i64 = 300;

/// The tool's private key.
pub(super) struct SigningKey {
    key: EncodingKey,
    id: String,
    modulus: String,
    exponent: String,
}

/// One of a platform's keys. A key that is not an RSA key has no `n` and `e`.
#[derive(Deserialize)]
pub(super) struct PublicKey {
    pub(super) kid: Option<String>,
    n: Option<String>,
    e: Option<String>,
}

impl SigningKey {
    /// Reads the key, or makes it if there is no file.
    pub(super) fn open(path: &Path) -> Result<Self, Refusal> {
        Self::read_or_make(path).map_err(|error| {
            let values = [("file", &*path.to_string_lossy()), ("cause", &error.to_string())];
            Refusal::localizable(RefusalCode::Storage, "lti-key-file", &values)
        })
    }

    fn read_or_make(path: &Path) -> Result<Self, Box<dyn Error>> {
        let key = match std::fs::read_to_string(path) {
            Err(error) if error.kind() == NotFound => {
                let key = PrivateKey::new(&mut SysRng, KEY_BITS)?;
                let text = key.to_pkcs8_pem(LineEnding::LF)?;
                storm_files::write_private(path, text.as_bytes()).map_err(|error| error.cause)?;
                key
            }
            text => PrivateKey::from_pkcs8_pem(&text?)?,
        };
        let public = key.to_public_key();
        let modulus = URL_SAFE_NO_PAD.encode(public.n_bytes());
        Ok(Self {
            key: EncodingKey::from_rsa_der(key.to_pkcs1_der()?.as_bytes()),
            id: id_from(&modulus),
            modulus,
            exponent: URL_SAFE_NO_PAD.encode(public.e_bytes()),
        })
    }

    pub(super) fn public_key(&self) -> Value {
        let Self { id, modulus, exponent, .. } = self;
        json!({ "kty": "RSA", "alg": "RS256", "use": "sig", "kid": id, "n": modulus, "e": exponent })
    }

    /// Signs the claims, and makes them valid for a few minutes.
    pub(super) fn sign(&self, mut claims: Value) -> Result<String, Refusal> {
        let now = storm_recording::now().as_second();
        claims["iat"] = now.into();
        claims["exp"] = (now + TOKEN_SECONDS).into();
        let mut header = Header::new(Algorithm::RS256);
        header.kid = Some(self.id.clone());
        jsonwebtoken::encode(&header, &claims, &self.key)
            .map_err(|error| Refusal::new(RefusalCode::Server, error.to_string()))
    }
}

impl PublicKey {
    pub(super) fn decoding_key(&self) -> Option<DecodingKey> {
        // Some platforms pad these numbers, which the standard forbids.
        let [modulus, exponent] = [self.n.as_ref()?, self.e.as_ref()?].map(|text| text.trim_end_matches('='));
        DecodingKey::from_rsa_components(modulus, exponent).ok()
    }
}

/// Makes `jsonwebtoken` use ring, which Storm has for TLS. Its other providers take minutes to build.
pub(super) fn install_provider() {
    static PROVIDER: CryptoProvider = CryptoProvider {
        signer_factory: |_, key| match KeyPair::from_der(key.as_bytes()) {
            Ok(pair) => Ok(Box::new(RingSigner(pair))),
            Err(error) => Err(ErrorKind::InvalidRsaKey(error.to_string()).into()),
        },
        verifier_factory: |_, key| match key.kind() {
            DecodingKeyKind::RsaModulusExponent { n, e } => {
                // Java writes a sign byte before a number, and ring refuses that.
                let [n, e] = [n, e].map(|bytes| bytes.strip_prefix(&[0]).unwrap_or(bytes).to_vec());
                Ok(Box::new(RingVerifier(PublicKeyComponents { n, e })))
            }
            DecodingKeyKind::SecretOrDer(_) => Err(ErrorKind::InvalidKeyFormat.into()),
        },
        key_utils: KeyUtils::new_unimplemented(),
    };
    _ = PROVIDER.install_default();
}

struct RingSigner(KeyPair);

impl Signer<Vec<u8>> for RingSigner {
    fn try_sign(&self, message: &[u8]) -> Result<Vec<u8>, signature::Error> {
        let mut bytes = vec![0; self.0.public().modulus_len()];
        let signed = self.0.sign(&RSA_PKCS1_SHA256, &SystemRandom::new(), message, &mut bytes);
        signed.map(|()| bytes).map_err(|_| signature::Error::new())
    }
}

impl JwtSigner for RingSigner {
    fn algorithm(&self) -> Algorithm {
        Algorithm::RS256
    }
}

struct RingVerifier(PublicKeyComponents<Vec<u8>>);

impl Verifier<Vec<u8>> for RingVerifier {
    fn verify(&self, message: &[u8], bytes: &Vec<u8>) -> Result<(), signature::Error> {
        self.0.verify(&RSA_PKCS1_2048_8192_SHA256, message, bytes).map_err(|_| signature::Error::new())
    }
}

impl JwtVerifier for RingVerifier {
    fn algorithm(&self) -> Algorithm {
        Algorithm::RS256
    }
}
