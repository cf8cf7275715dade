//! The server's certificate and key: reading them, and saying what is wrong with them.

use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;

use gethostname::gethostname;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::sign::{CertifiedKey, SigningKey, SingleCertAndKey};
use rustls::{Error, ServerConfig};
use storm_files::Location;
use storm_world::Problem;
use ureq::http::Uri;
use webpki::{EndEntityCert, KeyUsage};

const FILE_BYTES_AT_MOST: u64 = 1 << 20;

/// A certificate and its private key, which are known to match.
pub struct Certificate {
    config: Arc<ServerConfig>,
    leaf: CertificateDer<'static>,
}

/// The text of the file that a flag names.
struct PemFile<'a> {
    flag: &'static str,
    path: &'a Path,
    text: String,
}

impl<'a> PemFile<'a> {
    fn read(flag: &'static str, path: &'a Path) -> Result<Self, Problem> {
        let file = Location::Disk(path.to_owned());
        let bytes = file.read(FILE_BYTES_AT_MOST).map_err(|error| file.unreadable(&error).within(flag))?;
        // The parser finds a marker only at the start of a line, and pasting or joining files often moves it.
        let text = storm_text::decode(&bytes).text.replace("-----BEGIN ", "\n-----BEGIN ");
        Ok(Self { flag, path, text: text.replace("-----END ", "\n-----END ") })
    }

    fn has_certificate(&self) -> bool {
        self.text.contains("-----BEGIN CERTIFICATE-----")
    }

    fn has_key(&self) -> bool {
        self.text.contains("PRIVATE KEY-----")
    }

    fn problem(&self, fault: &str) -> Problem {
        Problem::new(format!("`{}` {fault}", self.path.display())).within(self.flag)
    }

    fn chain(&self) -> Result<Vec<CertificateDer<'static>>, Problem> {
        if !self.has_certificate() {
            let help = "give the file that has the line `-----BEGIN CERTIFICATE-----`. Convert a DER file with \
                `openssl x509 -inform der -in FILE`, and a PFX file with `openssl pkcs12 -nodes -in FILE`";
            return Err(self.problem("has no certificate in PEM").or_help(help));
        }
        let chain = CertificateDer::pem_slice_iter(self.text.as_bytes()).collect::<Result<_, _>>();
        chain.map_err(|_| self.problem("is damaged or cut short"))
    }

    fn key(&self) -> Result<Arc<dyn SigningKey>, Problem> {
        if ["BEGIN ENCRYPTED PRIVATE KEY", "Proc-Type: 4,ENCRYPTED"]
            .iter()
            .any(|mark| self.text.contains(mark))
        {
            let help = "Storm asks for no passphrase: write a plain copy with `openssl pkey -in FILE -out plain.key`";
            return Err(self.problem("has an encrypted key").or_help(help));
        }
        if !self.has_key() {
            let help = "give the file that has a line such as `-----BEGIN PRIVATE KEY-----`";
            return Err(self.problem("has no private key in PEM").or_help(help));
        }
        let key = PrivateKeyDer::from_pem_slice(self.text.as_bytes())
            .map_err(|_| self.problem("is damaged, or its key is not in PKCS#1, PKCS#8 or SEC1"))?;
        crate::crypto_provider().key_provider.load_private_key(key).map_err(|_| {
            let help = "use RSA of 2,048 to 4,096 bits, ECDSA on P-256 or P-384, or Ed25519";
            self.problem("has a key that is damaged, or of a kind that Storm cannot use").or_help(help)
        })
    }
}

impl Certificate {
    /// The two may be one file.
    pub fn read(chain: &Path, key: &Path) -> Result<Self, Problem> {
        let chain_file = PemFile::read("--cert", chain)?;
        let key_file = PemFile::read("--key", key)?;
        if chain_file.has_key() && key_file.has_certificate() && !chain_file.has_certificate() {
            let problem = Problem::new("--cert names a private key, and --key a certificate");
            return Err(problem.or_help("the files are swapped: exchange them"));
        }
        let signing_key = key_file.key()?;
        let mut certificates = chain_file.chain()?;
        let check = |certificate: &CertificateDer<'static>| {
            CertifiedKey::new(vec![certificate.clone()], signing_key.clone()).keys_match()
        };
        let Some(position) = certificates.iter().position(|certificate| check(certificate).is_ok()) else {
            return Err(match certificates.first().map(check) {
                Some(Err(Error::InconsistentKeys(_))) => key_file
                    .problem(&format!(
                        "has a key that does not match the certificate in `{}`",
                        chain.display()
                    ))
                    .or_help("give the key that the certificate was requested with"),
                _ => chain_file
                    .problem("has a certificate that is damaged, or is not of X.509 version 3")
                    .or_help("browsers need version 3, with the server's name as a subjectAltName"),
            });
        };
        // Clients take the first certificate to be the server's, and some bundles begin with the authority's.
        certificates[..=position].rotate_right(1);
        let leaf = certificates[0].clone();
        let resolver = SingleCertAndKey::from(CertifiedKey::new(certificates, signing_key));
        let builder = ServerConfig::builder_with_provider(Arc::new(crate::crypto_provider()))
            .with_safe_default_protocol_versions()
            .map_err(|error| Problem::new(format!("cannot set up TLS: {error}")))?;
        Ok(Self {
            config: Arc::new(builder.with_no_client_auth().with_cert_resolver(Arc::new(resolver))),
            leaf,
        })
    }

    pub(crate) fn config(&self) -> Arc<ServerConfig> {
        self.config.clone()
    }

    fn parsed(&self) -> Option<EndEntityCert<'_>> {
        EndEntityCert::try_from(&self.leaf).ok()
    }

    fn covers(&self, host: &str) -> bool {
        let name = ServerName::try_from(host.trim_matches(['[', ']'])).ok();
        self.parsed()
            .zip(name)
            .is_some_and(|(leaf, name)| leaf.verify_is_valid_for_subject_name(&name).is_ok())
    }

    /// The start of every link, by a name that the certificate is for if there is one. `host` is the name or the
    /// address that the server was told to listen on.
    pub(crate) fn url_for(&self, host: &str, address: SocketAddr) -> String {
        let mut hosts = match address {
            _ if address.ip().is_unspecified() => vec![gethostname().display().to_string()],
            SocketAddr::V4(address) => vec![address.ip().to_string(), host.to_owned()],
            SocketAddr::V6(address) => vec![format!("[{}]", address.ip()), host.to_owned()],
        };
        if address.ip().is_loopback() {
            hosts.push("localhost".to_owned());
        } else if let Some(leaf) = self.parsed() {
            let names = leaf.valid_dns_names().filter(|name| *name != "localhost" && !name.starts_with('*'));
            hosts.extend(names.map(str::to_owned));
        }
        let host = hosts.iter().find(|host| self.covers(host)).unwrap_or(&hosts[0]);
        format!("https://{host}:{}", address.port())
    }

    /// These faults do not stop the server, since a browser's user can still choose to go on.
    pub(crate) fn warn_unless_valid_for(&self, url: &str) {
        let uri = url.parse::<Uri>().unwrap_or_default();
        let host = uri.host().unwrap_or_default();
        if uri.scheme_str() != Some("https") {
            tracing::warn!("--url starts with http://, but with --cert the server speaks only HTTPS");
        } else if !self.covers(host) {
            tracing::warn!(
                "the certificate is not for {host}, so browsers will refuse the links: give --url a name that it is for"
            );
        }
        let Some(leaf) = self.parsed() else { return };
        // The dates are checked before the issuer is looked for, so no authority is needed.
        match leaf.verify_for_usage(&[], &[], &[], UnixTime::now(), KeyUsage::server_auth(), None, None) {
            Err(webpki::Error::CertExpired { .. }) => {
                tracing::warn!("the certificate has expired, so browsers will refuse the links")
            }
            Err(webpki::Error::CertNotValidYet { .. }) => {
                tracing::warn!("the certificate is not valid yet, so browsers will refuse the links")
            }
            _ => {}
        }
    }
}
