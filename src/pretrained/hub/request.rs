//! Asking the hub for one file, by its `resolve` address: a mirror may have no other.
//!
//! Redirects are followed here, so that the token goes to the hub and to nobody else.

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Duration;

use oxiri::{Iri, IriRef};
use ureq::http::{Method, Request, Response, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use super::retry::{Failure, patiently, wait_of};
use super::{PREFIX, environment};
use crate::error::{Error, Result};
use crate::pretrained::weights::is_plain_name;
use crate::text::excerpt_of;

const REDIRECTS: usize = 10;
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Hub {
    agent: Agent,
    endpoint: String,
    token: Option<String>,
    pub model: String,
    /// A branch or a commit.
    pub revision: String,
}

/// What the hub says of a file before sending it.
pub struct Described {
    pub name: String,
    pub commit: String,
    /// The hash of its content, which names it in the cache.
    pub etag: String,
    pub size: Option<u64>,
}

impl Hub {
    pub fn new(model: &str) -> Self {
        #[allow(deprecated, reason = "its successor, aws-lc, takes minutes to build")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls =
            TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).unversioned_rustls_crypto_provider(provider);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .max_redirects(0)
            .http_status_as_error(false)
            .user_agent(concat!("attnlab/", env!("CARGO_PKG_VERSION")))
            .timeout_connect(Some(PATIENCE / 4))
            .timeout_per_read(Some(5 * PATIENCE));
        let (endpoint, token) = (environment::endpoint(), environment::token());
        Self { agent: config.build().into(), endpoint, token, model: model.into(), revision: "main".into() }
    }

    /// A refusal with one of the statuses `absent` means that there is no such file.
    pub fn describe(&self, name: &str, absent: &[u16]) -> Result<Option<Described>> {
        let responses = patiently(|| self.follow(&Method::HEAD, name, 0))?;
        let last = &responses[responses.len() - 1];
        if absent.contains(&last.status().as_u16()) {
            return Ok(None);
        }
        if !last.status().is_redirection() {
            self.check(last, name)?;
        }
        let plain = |text: &str| {
            Some(text.trim_start_matches("W/").trim_matches('"').to_string()).filter(|text| is_plain_name(text))
        };
        let found = |key: &str| responses.iter().rev().find_map(|response| header(response, key));
        let unnamed = |what: &str| {
            let error =
                Error::new(format!("{} gives no {what} for {name}, so it cannot go into the cache", self.endpoint));
            error.help("check that HF_ENDPOINT is a hub, and that no proxy strips its headers")
        };
        // A redirect's own length is not the file's.
        let length = header(last, "content-length").filter(|_| last.status().is_success());
        Ok(Some(Described {
            name: name.into(),
            commit: found("x-repo-commit").and_then(plain).ok_or_else(|| unnamed("X-Repo-Commit"))?,
            etag: found("x-linked-etag").or(header(last, "etag")).and_then(plain).ok_or_else(|| unnamed("ETag"))?,
            size: found("x-linked-size").or(length).and_then(|size| size.parse().ok()),
        }))
    }

    /// Asks for the bytes from `start` on. Returns where those that come start, which may be 0.
    pub fn get(&self, name: &str, start: u64) -> Result<(u64, Body), Failure> {
        let response = self.follow(&Method::GET, name, start)?.pop().expect("at least one request is made");
        let is_as_asked =
            header(&response, "content-range").is_some_and(|range| range.starts_with(&format!("bytes {start}-")));
        match response.status().as_u16() {
            206 if is_as_asked => Ok((start, response.into_body())),
            206 | 416 if start > 0 => self.get(name, 0),
            _ => Ok(self.check(&response, name).map(|()| (0, response.into_body()))?),
        }
    }

    /// Each response on the way. A HEAD stops at the hub, whose own headers describe the file.
    fn follow(&self, method: &Method, name: &str, start: u64) -> Result<Vec<Response<Body>>, Failure> {
        let mut address = format!("{}/{}/resolve/{}/{name}", self.endpoint, self.model, self.revision);
        let mut responses = Vec::new();
        while responses.len() < REDIRECTS {
            let response = self.send(method, &address, start)?;
            if matches!(response.status().as_u16(), 408 | 429 | 500..) {
                let wait = header(&response, "retry-after").and_then(wait_of);
                return Err(Failure::Passing(self.refusal(&response, name), wait));
            }
            let next = header(&response, "location").filter(|_| response.status().is_redirection());
            let next = next.map(|next| {
                Iri::parse_unchecked(&*address).resolve_unchecked(&IriRef::parse_unchecked(next)).into_inner()
            });
            responses.push(response);
            match next {
                Some(next) if method != Method::HEAD || self.is_own(&next) => address = next,
                _ => return Ok(responses),
            }
        }
        Err(self.unreachable(&"too many redirects").into())
    }

    fn send(&self, method: &Method, address: &str, start: u64) -> Result<Response<Body>, Failure> {
        let mut request = Request::builder().method(method).uri(address).header("accept-encoding", "identity");
        if let Some(token) = self.token.as_ref().filter(|_| self.is_own(address)) {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        if start > 0 {
            request = request.header("range", format!("bytes={start}-"));
        }
        let request = request.body(()).map_err(|cause| self.unreachable(&cause))?;
        let proxy = environment::proxy_for(request.uri())?;
        self.agent.run(self.agent.configure_request(request).proxy(proxy).build()).map_err(|cause| {
            let dropped = [
                ErrorKind::UnexpectedEof,
                ErrorKind::ConnectionReset,
                ErrorKind::ConnectionAborted,
                ErrorKind::BrokenPipe,
            ];
            let may_pass = match &cause {
                ureq::Error::Io(cause) => dropped.contains(&cause.kind()),
                other => matches!(other, ureq::Error::Timeout(timeout) if *timeout != ureq::Timeout::Connect),
            };
            if may_pass { Failure::Passing(self.unreachable(&cause), None) } else { self.unreachable(&cause).into() }
        })
    }

    /// Whether it has the hub's scheme, host and port.
    fn is_own(&self, address: &str) -> bool {
        let origin =
            |address: &str| address.parse::<Uri>().ok().map(|uri| (uri.scheme().cloned(), uri.authority().cloned()));
        origin(address).is_some_and(|own| Some(own) == origin(&self.endpoint))
    }

    fn unreachable(&self, cause: &dyn std::fmt::Display) -> Error {
        let message = format!("cannot reach {} to download {PREFIX}{}: {cause}", self.endpoint, self.model);
        Error::new(message).help("check the network, any proxy, and HF_ENDPOINT")
    }

    fn check(&self, response: &Response<Body>, name: &str) -> Result<()> {
        if response.status() == 200 { Ok(()) } else { Err(self.refusal(response, name)) }
    }

    fn refusal(&self, response: &Response<Body>, name: &str) -> Error {
        let model = format!("{PREFIX}{}", self.model);
        let status = response.status();
        let access = "accept its terms on its page, and set HF_TOKEN to a token that can read it";
        let error = match (status.as_u16(), header(response, "x-error-code")) {
            (_, Some("GatedRepo")) => Error::new(format!("{model} is gated ({status})")).help(access),
            (404, Some("RevisionNotFound")) => Error::new(format!("{model} has no revision `{}`", self.revision)),
            (404, Some("EntryNotFound")) => Error::new(format!("{model} has no {name}")),
            (401 | 403 | 404, _) => {
                Error::new(format!("{model} was not found, has no {name}, or is private or gated ({status})"))
                    .help(format!("check its name, which is OWNER/NAME; if it is gated, {access}"))
            }
            _ => {
                Error::new(format!("{} answered {status} for {name} of {model}", self.endpoint)).help("try again later")
            }
        };
        match response.headers().get("x-error-message") {
            Some(said) => {
                error.remark(&format!("the hub says: {}", excerpt_of(&String::from_utf8_lossy(said.as_bytes()), 400)))
            }
            None => error,
        }
    }
}

fn header<'a>(response: &'a Response<Body>, key: &str) -> Option<&'a str> {
    response.headers().get(key)?.to_str().ok()
}
