//! A server's key and its invitations, and their files.

use std::{
    fmt, fs,
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use subtle::ConstantTimeEq;

use crate::{Access, Error};

pub(super) type Secret = [u8; 32];
/// Neither file comes near this.
const MOST_BYTES: u64 = 64 << 10;

/// What a client needs to join one server. Whoever has it can join, so hand it over privately.
#[derive(Clone, Serialize, Deserialize)]
pub struct Invitation {
    address: String,
    #[serde(with = "hex")]
    pub(super) certificate: Vec<u8>,
    #[serde(with = "hex")]
    pub(super) secret: Secret,
}

impl Invitation {
    /// Reads one from a file.
    ///
    /// # Errors
    /// The file cannot be read, or is no invitation.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        read(path).map_err(|error| {
            Error::io(format_args!("read the invitation {}", path.display()), error)
        })
    }

    /// Writes it to a file that only its owner can read. It replaces no file but an invitation or an empty one.
    ///
    /// # Errors
    /// The file cannot be written, or holds something else.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let fail =
            |error| Error::io(format_args!("write the invitation {}", path.display()), error);
        let is_taken = fs::metadata(path)
            .is_ok_and(|it| !it.is_file() || it.len() > 0 && read::<Self>(path).is_err());
        if is_taken {
            return Err(fail(io::Error::other(
                "another kind of file has that name; choose another",
            )));
        }
        write(path, "An invitation to a Farvox server. Whoever has it can join.", self)
            .map_err(fail)
    }

    /// The server's host and port.
    pub fn address(&self) -> &str {
        &self.address
    }
}

impl fmt::Debug for Invitation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Invitation").field("address", &self.address).finish_non_exhaustive()
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Keys {
    #[serde(with = "hex")]
    pub key: Vec<u8>,
    #[serde(with = "hex")]
    pub certificate: Vec<u8>,
    #[serde(with = "hex")]
    edit_secret: Secret,
    #[serde(with = "hex")]
    read_only_secret: Secret,
    last_port: Option<u16>,
}

impl Keys {
    fn new() -> io::Result<Self> {
        let made =
            rcgen::generate_simple_self_signed([super::NAME.into()]).map_err(io::Error::other)?;
        let mut secrets = [Secret::default(); 2];
        getrandom::fill(secrets.as_flattened_mut())
            .map_err(|error| io::Error::other(error.to_string()))?;
        let (key, certificate) = (made.signing_key.serialize_der(), made.cert.der().to_vec());
        Ok(Self {
            key,
            certificate,
            edit_secret: secrets[0],
            read_only_secret: secrets[1],
            last_port: None,
        })
    }

    fn secret(&self, access: Access) -> Secret {
        match access {
            Access::Edit => self.edit_secret,
            Access::ReadOnly => self.read_only_secret,
        }
    }

    pub fn access(&self, secret: &Secret) -> Option<Access> {
        [Access::ReadOnly, Access::Edit]
            .into_iter()
            .find(|&it| self.secret(it).ct_eq(secret).into())
    }
}

/// What a server is known by: its private key, its certificate, its secrets and its last port. They are in a file that
/// only its owner can read. Deleting that file revokes every invitation.
pub struct ServerKey {
    path: PathBuf,
    pub(super) keys: Keys,
}

impl ServerKey {
    /// Reads the file at `path`, or makes a new key there if there is none.
    ///
    /// # Errors
    /// The file cannot be read or written, or holds something else.
    pub fn open_or_create(path: impl Into<PathBuf>) -> Result<Self, Error> {
        let path = path.into();
        let fail =
            |error| Error::io(format_args!("use the server's key {}", path.display()), error);
        let (keys, is_new) = match read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                (Keys::new().map_err(fail)?, true)
            }
            keys => (keys.map_err(fail)?, false),
        };
        let key = Self { path, keys };
        if is_new {
            key.save()?;
        }
        Ok(key)
    }

    /// The port that it last [listened](super::Listener::bind) on.
    pub fn last_port(&self) -> Option<u16> {
        self.keys.last_port
    }

    /// An invitation to the server at `address`, which is `HOST:PORT` as clients reach it.
    pub fn invitation(&self, address: impl ToString, access: Access) -> Invitation {
        let (certificate, secret) = (self.keys.certificate.clone(), self.keys.secret(access));
        Invitation { address: address.to_string(), certificate, secret }
    }

    /// A number for [`hide_generator`](crate::ServerBuilder::hide_generator) that follows from the key and `generator`,
    /// and tells nothing of either.
    pub fn tag(&self, generator: &farvox::Identity) -> u64 {
        use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
        let secret = (&self.keys.key, generator.name(), generator.version(), generator.seed());
        BuildHasherDefault::<DefaultHasher>::default().hash_one(secret)
    }

    pub(super) fn remember(&mut self, port: u16) -> Result<(), Error> {
        if self.keys.last_port.replace(port) == Some(port) { Ok(()) } else { self.save() }
    }

    fn save(&self) -> Result<(), Error> {
        write(&self.path, "The private key of a Farvox server. Give it to nobody.", &self.keys)
            .map_err(|error| {
                Error::io(format_args!("write the server's key {}", self.path.display()), error)
            })
    }
}

impl fmt::Debug for ServerKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ServerKey").field("path", &self.path).finish_non_exhaustive()
    }
}

fn read<T: DeserializeOwned>(path: &Path) -> io::Result<T> {
    let text = io::read_to_string(fs::File::open(path)?.take(MOST_BYTES))?;
    // The whole error would quote the line, which may hold a secret.
    toml::from_str(&text)
        .map_err(|error| io::Error::other(format!("it is malformed: {}", error.message())))
}

/// The file appears whole, and on Unix with the mode 600 from its first byte on.
fn write(path: &Path, comment: &str, value: &impl Serialize) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    write!(file, "# {comment}\n{}", toml::to_string(value).map_err(io::Error::other)?)?;
    file.as_file().sync_all()?;
    file.persist(&path).map(drop).map_err(|error| error.error)
}
