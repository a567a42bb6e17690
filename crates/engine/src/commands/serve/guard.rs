//! Keeps other sites' pages from using the server through a visitor's browser.

use std::net::IpAddr;

use hyper::HeaderMap;
use hyper::header::{HOST, ORIGIN};
use hyper::http::uri::Authority;

pub(super) struct Guard {
    listens_on: IpAddr,
    names: Vec<String>,
}

impl Guard {
    pub fn new(listens_on: IpAddr, mut names: Vec<String>) -> Self {
        names.push("localhost".into());
        Self { listens_on, names }
    }

    /// Any port will do, since a tunnel changes it.
    pub fn admit(&self, headers: &HeaderMap) -> Result<(), &'static str> {
        let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let host = text(HOST).unwrap_or_default();
        if !host.parse::<Authority>().is_ok_and(|authority| self.knows(authority.host())) {
            return Err("the Host is not a name of this server; --allow-host adds one");
        }
        let is_own =
            |origin: &str| origin.split_once("://").is_some_and(|(_, rest)| rest.eq_ignore_ascii_case(host));
        if text(ORIGIN).is_none_or(is_own) {
            Ok(())
        } else {
            Err("the request comes from another site's page")
        }
    }

    /// Another site can point a name of its own at this machine, but not an address.
    fn knows(&self, host: &str) -> bool {
        match host.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) => address.is_loopback() || !self.listens_on.is_loopback(),
            Err(_) => self.names.iter().any(|name| name.eq_ignore_ascii_case(host)),
        }
    }
}
