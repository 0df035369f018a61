//! What a first `serve` prints, so that a client can connect with no further reading.

use std::io::IsTerminal;
use std::net::SocketAddr;

use anyhow::Result;
use wikicell_wiki::{Admin, NewToken, Scope};

use crate::setup::Setup;

pub fn origin(public_url: Option<&url::Url>, address: SocketAddr) -> String {
    match public_url {
        Some(url) => url.origin().ascii_serialization(),
        None if address.ip().is_loopback() => format!("http://{address}"),
        None => format!("http://localhost:{}", address.port()),
    }
}

/// Empty once the site has a token. Only a terminal is shown a secret: logs are kept and shared.
pub async fn message(setup: &Setup, admin: &Admin, origin: &str) -> Result<String> {
    if setup.json || admin.has_had_tokens().await? {
        return Ok(String::new());
    }
    let create = format!("{} token create --user admin", own_command(setup));
    let (link, token, lifetime) = if std::io::stderr().is_terminal() {
        let (user, name) = ("admin".to_owned(), "First run".to_owned());
        let new = NewToken {
            user,
            name,
            scopes: Scope::DEFAULT.into(),
            paths: Vec::new(),
            write_paths: Vec::new(),
            days: 7,
        };
        (
            format!("{origin}/_login/{}", admin.sign_in_link("admin").await?),
            admin.create_token(new).await?.1,
            7,
        )
    } else {
        (format!("{} user link admin", own_command(setup)), format!("$({create})"), 90)
    };
    Ok(format!(
        "\nThe wiki is at {origin}. A link signs the administrator in once:\n\n  {link}\n\n\
         Connect Claude Code; other clients take the same URL and header:\n\n  \
         claude mcp add --transport http wikicell {origin}/_mcp --header \"Authorization: Bearer {token}\"\n\n\
         That token reads as the administrator, for {lifetime} days. For one that can write:\n\n  \
         {create} --scopes mcp:write,pages:write\n\n"
    ))
}

/// How to run this program on this wiki. The database URL may hold a password, so it is not shown.
fn own_command(setup: &Setup) -> String {
    let quoted = |word: &str| match word
        .chars()
        .all(|letter| letter.is_alphanumeric() || "/._-".contains(letter))
    {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    };
    let mut words = vec![quoted(&std::env::args_os().next().unwrap_or_default().to_string_lossy())];
    if setup.data.as_os_str() != crate::setup::DEFAULT_DATA {
        words.push(format!("--data {}", quoted(&setup.data.to_string_lossy())));
    }
    words.extend(
        setup.database_url.as_ref().map(|_| "--database-url \"$WIKICELL_DATABASE_URL\"".to_owned()),
    );
    words.extend(setup.site.as_ref().map(|site| format!("--site {}", quoted(site))));
    words.join(" ")
}
