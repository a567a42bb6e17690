//! Reaching a NATS server: its URL, credentials and certificates.

use std::env;
use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use async_nats::{Client, ConnectError, ConnectErrorKind, ConnectOptions, Event, ServerAddr};
use percent_encoding::percent_decode_str;

use super::RelayError;

const WRONG_CREDENTIALS: &str = "wants other credentials";

/// A client that reconnects by itself.
pub(super) struct Connection {
    pub client: Client,
    /// A name for its server that is safe to print.
    pub server: String,
    /// Whether the server has turned it away since it was last connected.
    is_turned_away: Arc<AtomicBool>,
}

impl Connection {
    /// `urls` is one, or those of a cluster between commas. The credentials are the first one's.
    pub async fn open(urls: &str) -> Result<Self, RelayError> {
        let given = split(urls).iter().map(|url| parse(url)).collect::<Result<Vec<_>, _>>()?;
        let (first, _) = &given[0];
        let server = format!("the NATS server at {}:{}", first.host(), first.port());
        let is_turned_away = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&is_turned_away);
        let options =
            with_certificates(with_credentials(first))?.name("vibria").event_callback(move |event| {
                if event == Event::Connected
                    || event.to_string().to_lowercase().contains("authorization violation")
                {
                    flag.store(event != Event::Connected, Relaxed);
                }
                async {}
            });
        let bare: Vec<_> = given.iter().map(|(_, bare)| bare.clone()).collect();
        match options.connect(bare).await {
            Ok(client) => Ok(Self { client, server, is_turned_away }),
            Err(error) => Err(explain(&server, &error)),
        }
    }

    /// Why it cannot reconnect, if that is known.
    pub fn why_lost(&self) -> Option<String> {
        self.is_turned_away.load(Relaxed).then(|| format!("it {WRONG_CREDENTIALS}"))
    }
}

/// A comma within a password separates nothing.
fn split(urls: &str) -> Vec<String> {
    let mut all: Vec<String> = Vec::new();
    for part in urls.rsplit(',') {
        match all.last_mut() {
            Some(later) if later.contains('@') && !later.contains("://") && !part.contains('@') => {
                *later = format!("{part},{later}");
            }
            _ => all.push(part.trim().into()),
        }
    }
    all.reverse();
    all
}

/// The address as it was given, and without its credentials.
fn parse(url: &str) -> Result<(ServerAddr, ServerAddr), RelayError> {
    // A slip in the URL can turn a password into the host or the path, so a doubtful one is never quoted.
    let misspelt = || {
        let form = "nats://[USER:PASSWORD@]HOST[:PORT] or tls://..., with any of @ / ? # in a password percent-encoded";
        RelayError::Refused(format!("the NATS URL is not of the form {form}"))
    };
    let given: ServerAddr = url.parse().map_err(|_| misspelt())?;
    let mut bare = given.clone().into_inner();
    bare.set_password(None).and(bare.set_username("")).map_err(|()| misspelt())?;
    if bare.path().len() > 1 || bare.query().or(bare.fragment()).is_some() || given.is_websocket() {
        return Err(misspelt());
    }
    Ok((given, ServerAddr::from_url(bare).map_err(|_| misspelt())?))
}

fn explain(server: &str, error: &ConnectError) -> RelayError {
    let kind = error.kind();
    if matches!(kind, ConnectErrorKind::Authentication | ConnectErrorKind::AuthorizationViolation) {
        return RelayError::Refused(format!("{server} {WRONG_CREDENTIALS}"));
    }
    // The client reports a failed handshake as plain I/O.
    if kind == ConnectErrorKind::Tls || error.to_string().to_lowercase().contains("certificate") {
        let advice = "see NATS_CA and NATS_CERT, and the openssl command in docs/workers.md";
        return RelayError::Refused(format!("TLS with {server} failed: {error}; {advice}"));
    }
    RelayError::Unavailable(format!("cannot reach {server}: {error}"))
}

fn with_credentials(url: &ServerAddr) -> ConnectOptions {
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let user = url.username().map(decoded).or_else(|| variable("NATS_USER"));
    let password = url.password().map(decoded).or_else(|| variable("NATS_PASSWORD"));
    match (user, password) {
        (Some(user), Some(password)) => ConnectOptions::with_user_and_password(user, password),
        (user, _) => user
            .or_else(|| variable("NATS_TOKEN"))
            .map_or_else(ConnectOptions::new, ConnectOptions::with_token),
    }
}

fn with_certificates(mut options: ConnectOptions) -> Result<ConnectOptions, RelayError> {
    if let Some(authority) = file_in("NATS_CA")? {
        options = options.add_root_certificates(authority).require_tls(true);
    }
    match (file_in("NATS_CERT")?, file_in("NATS_KEY")?) {
        (Some(certificate), Some(key)) => {
            Ok(options.add_client_certificate(certificate, key).require_tls(true))
        }
        (None, None) => Ok(options),
        _ => Err(RelayError::Refused("NATS_CERT and NATS_KEY must be set together".into())),
    }
}

fn file_in(name: &str) -> Result<Option<PathBuf>, RelayError> {
    let Some(path) = variable(name) else { return Ok(None) };
    // The value is not quoted, in case it is the key itself.
    File::open(&path).map_err(|error| RelayError::Refused(format!("the file that {name} names: {error}")))?;
    Ok(Some(path.into()))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_separate_servers_but_not_the_parts_of_a_password() {
        assert_eq!(split("nats://a:1, nats://b:2,c"), ["nats://a:1", "nats://b:2", "c"]);
        assert_eq!(split("tls://ann:x,y,z@a,b"), ["tls://ann:x,y,z@a", "b"]);
        assert_eq!(split("ann:x@a,ann:x@b"), ["ann:x@a", "ann:x@b"]);
    }
}
