//! Asking the hub for one file. Redirects are followed here, so that the token goes to the hub and to nobody else.

use std::sync::Arc;
use std::time::Duration;

use ureq::http::{Method, Request, Response, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use super::{PREFIX, home, variable};
use crate::error::{Error, Result};
use crate::pretrained::weights::is_plain_name;

const REDIRECTS: usize = 10;
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Hub {
    agent: Agent,
    endpoint: String,
    token: Option<String>,
    pub model: String,
}

/// What the hub says of a file before sending it.
pub struct Described {
    pub name: String,
    pub commit: Option<String>,
    pub etag: Option<String>,
    pub size: Option<u64>,
}

impl Hub {
    /// ureq takes its proxies from the environment.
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
        let saved = || std::fs::read_to_string(variable("HF_TOKEN_PATH").map_or(home().join("token"), Into::into)).ok();
        Self {
            agent: config.build().into(),
            endpoint: variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".into()).trim_end_matches('/').into(),
            token: variable("HF_TOKEN")
                .or_else(saved)
                .map(|token| token.trim().to_string())
                .filter(|token| !token.is_empty()),
            model: model.into(),
        }
    }

    /// None if the model has no such file.
    pub fn describe(&self, name: &str) -> Result<Option<Described>> {
        let responses = self.follow(&Method::HEAD, name)?;
        let last = &responses[responses.len() - 1];
        if last.status() == 404 {
            return Ok(None);
        }
        self.check(last, name)?;
        // The hub's own word comes first: a file server that it sends us to names things in another way.
        let first = |key: &str| responses.iter().find_map(|response| header(response, key));
        let etag = first("x-linked-etag").or_else(|| header(last, "etag"));
        let plain = |text: &str| {
            Some(text.trim_start_matches("W/").trim_matches('"').to_string()).filter(|text| is_plain_name(text))
        };
        let size = first("x-linked-size").or_else(|| header(last, "content-length")).and_then(|size| size.parse().ok());
        Ok(Some(Described {
            name: name.into(),
            commit: first("x-repo-commit").and_then(plain),
            etag: etag.and_then(plain),
            size,
        }))
    }

    pub fn get(&self, name: &str) -> Result<Body> {
        let response = self.follow(&Method::GET, name)?.pop().expect("at least one request is made");
        self.check(&response, name)?;
        Ok(response.into_body())
    }

    /// Each response on the way.
    fn follow(&self, method: &Method, name: &str) -> Result<Vec<Response<Body>>> {
        let unreachable = |cause: &dyn std::fmt::Display| {
            let message = format!("cannot reach {} to download {PREFIX}{}: {cause}", self.endpoint, self.model);
            Error::new(message).help("check the network, any proxy, and HF_ENDPOINT")
        };
        let mut address = format!("{}/{}/resolve/main/{name}", self.endpoint, self.model);
        let mut responses = Vec::new();
        while responses.len() < REDIRECTS {
            let mut request = Request::builder().method(method).uri(&address);
            if let Some(token) = self.token.as_ref().filter(|_| origin(&address) == origin(&self.endpoint)) {
                request = request.header("authorization", format!("Bearer {token}"));
            }
            let request = request.body(()).map_err(|cause| unreachable(&cause))?;
            let response = self.agent.run(request).map_err(|cause| unreachable(&cause))?;
            let next = header(&response, "location").filter(|_| response.status().is_redirection()).map(String::from);
            responses.push(response);
            let Some(next) = next else { return Ok(responses) };
            address = if next.starts_with('/') { origin(&address).unwrap_or_default() + &next } else { next };
        }
        Err(unreachable(&"too many redirects"))
    }

    fn check(&self, response: &Response<Body>, name: &str) -> Result<()> {
        let model = format!("{PREFIX}{}", self.model);
        let status = response.status();
        let access = "accept its terms on its page, and set HF_TOKEN to a token that can read it";
        match (status.as_u16(), header(response, "x-error-code")) {
            (200, _) => Ok(()),
            (_, Some("GatedRepo")) => Err(Error::new(format!("{model} is gated ({status})")).help(access)),
            (401 | 403 | 404, _) => {
                let error = Error::new(format!("{model} was not found, or is private or gated ({status})"));
                Err(error.help(format!("check its name; if it is gated, {access}")))
            }
            _ => Err(Error::new(format!("{} answered {status} for {name} of {model}", self.endpoint))
                .help("try again later")),
        }
    }
}

fn header<'a>(response: &'a Response<Body>, key: &str) -> Option<&'a str> {
    response.headers().get(key)?.to_str().ok()
}

/// The scheme, the host and the port.
fn origin(address: &str) -> Option<String> {
    let uri: Uri = address.parse().ok()?;
    Some(format!("{}://{}", uri.scheme()?, uri.authority()?))
}
