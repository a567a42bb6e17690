//! Reaching a NATS server: its URL, credentials and certificates.

use std::env;
use std::fs::File;
use std::path::PathBuf;

use async_nats::{Client, ConnectErrorKind, ConnectOptions, ServerAddr};
use percent_encoding::percent_decode_str;

use super::RelayError;

/// A client, and a name for its server that is safe to print.
pub(crate) async fn connect(url: &str) -> Result<(Client, String), RelayError> {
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
    let server = format!("the NATS server at {}:{}", given.host(), given.port());
    let options = with_certificates(with_credentials(&given))?;
    match options.name("vibria").connect(bare.as_str()).await {
        Ok(client) => Ok((client, server)),
        Err(error) => Err(match error.kind() {
            ConnectErrorKind::Authentication | ConnectErrorKind::AuthorizationViolation => {
                RelayError::Refused(format!("{server} wants other credentials"))
            }
            // The client reports a failed handshake as plain I/O.
            kind if kind == ConnectErrorKind::Tls
                || error.to_string().to_lowercase().contains("certificate") =>
            {
                RelayError::Refused(format!("TLS with {server} failed: {error}; see NATS_CA and NATS_CERT"))
            }
            _ => RelayError::Unavailable(format!("cannot reach {server}: {error}")),
        }),
    }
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
