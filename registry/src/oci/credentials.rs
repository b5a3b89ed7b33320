//! What `docker login` and `oras login` have left: in Docker's config, or with a credential helper.

use std::path::PathBuf;

use docker_credential::{CredentialRetrievalError as Fault, DockerCredential};
use oci_client::secrets::RegistryAuth;
use serde_json::Value;
use tenon_types::json::without_bom;
use tenon_types::text::truncate;
use tenon_types::{Error, Result};

/// The name under which Docker keeps the login to its own registry.
const DOCKER_HUB: &str = "https://index.docker.io/v1/";
/// Azure's registries, which are those that issue identity tokens, take one under this name.
const TOKEN_USER: &str = "00000000-0000-0000-0000-000000000000";

/// Blocks while a helper runs.
pub(super) fn for_registry(registry: &str) -> Result<RegistryAuth> {
    let Some(path) = config_path().filter(|path| path.exists()) else {
        return Ok(RegistryAuth::Anonymous);
    };
    let unusable = |cause: &dyn std::fmt::Display| {
        Error::invalid(format!("cannot get the login that {} names: {cause}", path.display()))
    };
    let config = std::fs::read(&path).map_err(|cause| unusable(&cause))?;
    if config.trim_ascii().is_empty() {
        return Ok(RegistryAuth::Anonymous);
    }
    let not_dockers = || unusable(&"the file is not JSON of Docker's kind");
    let mut config: Value =
        serde_json::from_slice(without_bom(&config)).map_err(|_| not_dockers())?;
    drop_blanks(&mut config);
    let config = config.to_string();
    let server = if registry == "docker.io" { DOCKER_HUB } else { registry };
    match docker_credential::get_credential_from_reader(config.as_bytes(), server) {
        Ok(DockerCredential::UsernamePassword(user, _)) if user.is_empty() => {
            Ok(RegistryAuth::Anonymous)
        }
        Ok(DockerCredential::UsernamePassword(user, secret)) => {
            Ok(RegistryAuth::Basic(user, secret))
        }
        Ok(DockerCredential::IdentityToken(token)) => {
            Ok(RegistryAuth::Basic(TOKEN_USER.into(), token))
        }
        Err(Fault::NoCredentialConfigured) => Ok(RegistryAuth::Anonymous),
        Err(Fault::HelperFailure { stdout, .. }) if stdout.contains("credentials not found") => {
            Ok(RegistryAuth::Anonymous)
        }
        Err(Fault::HelperFailure { helper, stdout, stderr }) => {
            let said = format!("{stdout}{stderr}");
            Err(unusable(&format_args!("{helper} failed: {}", truncate(said.trim(), 300))))
        }
        Err(Fault::HelperCommunicationError) => {
            Err(unusable(&"its credential helper cannot be run")
                .hint("check that it is on the PATH"))
        }
        Err(Fault::ConfigReadError) => Err(not_dockers()),
        Err(fault) => Err(unusable(&fault.to_string().to_lowercase())),
    }
}

/// To Docker, `"credsStore": ""` and `"auth": ""` mean that there is none.
fn drop_blanks(config: &mut Value) {
    if let Value::Object(fields) = config {
        fields.retain(|_, value| value.as_str() != Some(""));
        fields.values_mut().for_each(drop_blanks);
    }
}

fn config_path() -> Option<PathBuf> {
    let chosen = std::env::var_os("DOCKER_CONFIG").filter(|folder| !folder.is_empty());
    let usual = || Some(std::env::home_dir()?.join(".docker"));
    Some(chosen.map(PathBuf::from).or_else(usual)?.join("config.json"))
}
