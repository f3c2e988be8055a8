//! The variables that Hugging Face's libraries read, with the meanings that they have there.

use std::path::PathBuf;

use ureq::http::Uri;
use ureq::{Proxy, ProxyProtocol};

use crate::error::{Error, Result};

/// An empty one counts as unset.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

fn is_on(name: &str) -> bool {
    variable(name).is_some_and(|value| ["1", "on", "yes", "true"].contains(&value.to_lowercase().as_str()))
}

fn user_folder() -> PathBuf {
    std::env::home_dir().unwrap_or_default()
}

/// With `~` and `$NAME` filled in, since a `.env` file or a quoted value leaves them as they are.
fn path_from(name: &str) -> Option<PathBuf> {
    let home = || user_folder().to_str().map(String::from);
    Some(
        shellexpand::full_with_context_no_errors(&variable(name)?, home, |name| std::env::var(name).ok())
            .as_ref()
            .into(),
    )
}

fn home() -> PathBuf {
    let caches = || path_from("XDG_CACHE_HOME").unwrap_or_else(|| user_folder().join(".cache"));
    path_from("HF_HOME").unwrap_or_else(|| caches().join("huggingface"))
}

pub fn cache() -> PathBuf {
    path_from("HF_HUB_CACHE").or_else(|| path_from("HUGGINGFACE_HUB_CACHE")).unwrap_or_else(|| home().join("hub"))
}

/// The variable that forbids downloads, if one does.
pub fn offline_by() -> Option<&'static str> {
    ["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"].into_iter().find(|name| is_on(name))
}

pub fn endpoint() -> String {
    variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".into()).trim().trim_end_matches('/').into()
}

pub fn token() -> Option<String> {
    let saved = || std::fs::read_to_string(path_from("HF_TOKEN_PATH").unwrap_or_else(|| home().join("token"))).ok();
    let token = variable("HF_TOKEN").or_else(|| variable("HUGGING_FACE_HUB_TOKEN")).or_else(saved)?;
    Some(token.trim().to_string()).filter(|token| !token.is_empty() && !is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN"))
}

/// (its name, its value). The name in lower case comes first.
fn in_either_case(name: &str) -> Option<(String, String)> {
    [name.to_lowercase(), name.to_uppercase()].into_iter().find_map(|name| Some((name.clone(), variable(&name)?)))
}

/// A proxy that cannot be used is an error: going round it could reveal what the user means to hide.
pub fn proxy_for(address: &Uri) -> Result<Option<Proxy>> {
    let own = in_either_case(&format!("{}_proxy", address.scheme_str().unwrap_or_default()));
    let Some((name, value)) = own.or_else(|| in_either_case("all_proxy")).filter(|_| !is_exempt(address)) else {
        return Ok(None);
    };
    // The value may hold a password, so it is not shown.
    match Proxy::new(value.trim()) {
        Ok(proxy) if matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https) => Ok(Some(proxy)),
        _ => {
            let kind = if value.trim().to_lowercase().starts_with("socks") { "a SOCKS proxy" } else { "an address" };
            let error = Error::new(format!("{name} names {kind} that cannot be used, so nothing is downloaded"));
            Err(error.help("name an HTTP proxy, or fetch the model with `hf download`, whose cache is shared"))
        }
    }
}

fn is_exempt(address: &Uri) -> bool {
    let host = address.host().unwrap_or_default().to_lowercase();
    let with_port = format!("{host}:{}", address.port_u16().unwrap_or_default());
    let covers = |entry: &str| {
        let domain = entry.trim_start_matches('.');
        let is_within = |own: &String| own == entry || own.ends_with(&format!(".{domain}"));
        entry == "*" || (!domain.is_empty() && [&host, &with_port].into_iter().any(is_within))
    };
    in_either_case("no_proxy").is_some_and(|(_, list)| list.to_lowercase().split(',').map(str::trim).any(covers))
}
