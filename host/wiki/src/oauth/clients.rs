//! Clients, and where a browser may be sent back to them.

use std::net::IpAddr;

use serde_json::{Value, json};
use url::Url;
use wikicell_store::ClientRow;

use crate::ids::new_id;
use crate::{Admin, Code, Entrance, Result, Right, quoted, time};

const MOST_AN_HOUR: i64 = 20;
const MOST_REDIRECT_URIS: usize = 10;
const LONGEST_URI: usize = 2000;
const LONGEST_NAME: usize = 60;
const LOOPBACK: [&str; 3] = ["127.0.0.1", "[::1]", "localhost"];
/// A browser runs these, reads them from disk, or keeps them for itself.
const UNSAFE_SCHEMES: [&str; 17] = [
    "about",
    "blob",
    "chrome",
    "chrome-extension",
    "content",
    "data",
    "file",
    "filesystem",
    "ftp",
    "intent",
    "jar",
    "javascript",
    "resource",
    "vbscript",
    "view-source",
    "ws",
    "wss",
];

pub struct Client {
    pub id: String,
    /// Its own choice, so it proves nothing.
    pub name: String,
    pub redirect_uris: Vec<String>,
    pub registered_at: i64,
}

pub struct ClientUse {
    pub client: Client,
    pub grants: usize,
}

impl Client {
    fn of(row: ClientRow) -> Result<Self> {
        Ok(Self {
            redirect_uris: serde_json::from_str(&row.redirect_uris)?,
            id: row.id,
            name: row.name,
            registered_at: row.registered_at,
        })
    }

    /// Exactly, but for the port on loopback, which an app gets anew each time.
    pub fn redirects_to(&self, uri: &str) -> bool {
        let portless = |uri: &str| {
            let mut url = Url::parse(uri).ok().filter(is_loopback)?;
            url.set_port(None).ok().map(|()| url)
        };
        self.redirect_uris.iter().any(|known| {
            known == uri || portless(known).is_some_and(|known| Some(known) == portless(uri))
        })
    }

    /// Where a redirect URI leads, as a person can judge it.
    pub fn return_host(uri: &str) -> String {
        match Url::parse(uri) {
            Ok(url) if is_loopback(&url) => "an app on this computer".to_owned(),
            Ok(url) if url.scheme() == "https" => url.host_str().unwrap_or_default().to_owned(),
            url => format!("the app for {}: links", url.as_ref().map_or("", Url::scheme)),
        }
    }
}

fn is_loopback(url: &Url) -> bool {
    url.scheme() == "http" && url.host_str().is_some_and(|host| LOOPBACK.contains(&host))
}

fn checked_uri(uri: &Value) -> Result<String> {
    let text = uri.as_str().unwrap_or_default();
    let is_safe = |url: Url| {
        url.fragment().is_none()
            && url.username().is_empty()
            && !UNSAFE_SCHEMES.contains(&url.scheme())
            && (url.scheme() != "http" || is_loopback(&url))
    };
    match text.len() <= LONGEST_URI && text.bytes().all(|byte| byte.is_ascii_graphic()) && Url::parse(text).is_ok_and(is_safe) {
        true => Ok(text.to_owned()),
        false => Code::Invalid.refuse(format!("The redirect URI {} must be https, http on loopback, or an app's own scheme, with no fragment.", quoted(text))),
    }
}

impl Entrance {
    pub async fn client(&self, id: &str) -> Result<Option<Client>> {
        self.site.db().await?.client(&id.replace('\0', "")).await?.map(Client::of).transpose()
    }

    /// Takes a client's metadata: from a registration, or from the document at the URL `id`.
    pub async fn register_client(
        &self,
        id: Option<&str>,
        metadata: &Value,
        address: IpAddr,
    ) -> Result<Client> {
        let Some(uris) = metadata["redirect_uris"]
            .as_array()
            .filter(|uris| (1..=MOST_REDIRECT_URIS).contains(&uris.len()))
        else {
            return Code::Invalid
                .refuse(format!("redirect_uris must list 1 to {MOST_REDIRECT_URIS} URIs."));
        };
        let is_plain = |letter: &char| {
            letter.is_alphanumeric() || letter.is_ascii_punctuation() || *letter == ' '
        };
        let name: String = metadata["client_name"]
            .as_str()
            .unwrap_or_default()
            .chars()
            .filter(is_plain)
            .take(LONGEST_NAME)
            .collect();
        let now = time::now();
        let row = ClientRow {
            id: id.map_or_else(|| new_id() + &new_id(), str::to_owned),
            name: Some(name.trim()).filter(|name| !name.is_empty()).unwrap_or("An app").to_owned(),
            redirect_uris: serde_json::to_string(
                &uris.iter().map(checked_uri).collect::<Result<Vec<_>>>()?,
            )?,
            address: address.to_string(),
            registered_at: now,
            wanted_at: now,
        };
        let mut tx = self.site.write().await?;
        if tx.count_clients(&row.address, now - time::HOUR).await? >= MOST_AN_HOUR {
            self.audit_refusal("refused.rate", address, "client registrations");
            return Code::Busy
                .refuse(format!("An address registers at most {MOST_AN_HOUR} clients an hour."));
        }
        tx.put_client(row.clone()).await?;
        tx.commit().await?;
        Client::of(row)
    }
}

impl Admin {
    /// Those with grants first.
    pub async fn clients(&self) -> Result<Vec<ClientUse>> {
        self.require(Right::View)?;
        let (tokens, mut clients) = (self.tokens().await?, Vec::new());
        for row in self.site.db().await?.clients().await? {
            let grants =
                tokens.iter().filter(|token| token.client_id.as_ref() == Some(&row.id)).count();
            clients.push(ClientUse { client: Client::of(row)?, grants });
        }
        clients.sort_by_key(|each| each.grants == 0);
        Ok(clients)
    }

    /// Its grants go with it.
    pub async fn remove_client(&self, id: &str) -> Result<()> {
        let mut change = self.change(Right::Site).await?;
        if !change.tx.remove_client(id).await? {
            return Code::NotFound.refuse("There is no such client.");
        }
        change.commit("client.remove", id, json!({})).await
    }
}
