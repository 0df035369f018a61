//! Which event each webhook is to be sent next. Sending it is the caller's job.

use hmac::{Hmac, KeyInit, Mac};
use serde_json::json;
use sha2::Sha256;
use wikicell_store::WebhookRow;

use super::Event;
use crate::access::Actor;
use crate::ids::{new_id, new_token};
use crate::{Admin, Code, Entrance, Result, Right, time};

const MOST_WEBHOOKS: usize = 20;
/// The waits double from 10 seconds, so the last try comes about six hours after the first.
const MOST_ATTEMPTS: i64 = 12;
const FIRST_WAIT: i64 = 10_000;
/// While one node is sending, no other does.
const CLAIM: i64 = time::MINUTE;
const EVENTS_PER_LOOK: i64 = 100;

pub struct Webhook {
    pub id: String,
    pub url: String,
    pub group: String,
    pub last_error: Option<String>,
}

pub struct Delivery {
    pub url: String,
    pub body: String,
    pub headers: [(&'static str, String); 3],
    claimed: WebhookRow,
    event: i64,
}

impl Admin {
    /// A chat's URL is its password, so only an administrator sees them.
    pub async fn webhooks(&self) -> Result<Vec<Webhook>> {
        self.require(Right::Site)?;
        let rows = self.site.db().await?.webhooks().await?.into_iter();
        Ok(rows
            .map(|WebhookRow { id, url, group_name, last_error, .. }| Webhook {
                id,
                url,
                group: group_name,
                last_error,
            })
            .collect())
    }

    /// Gives the secret that its requests are signed with.
    pub async fn add_webhook(&self, url: &str, group: &str) -> Result<String> {
        let mut change = self.change(Right::Site).await?;
        let Some(url) = url::Url::parse(url)
            .ok()
            .filter(|url| url.scheme() == "https" && url.as_str().len() < 2000)
        else {
            return Code::Invalid.refuse("A webhook's URL starts with https://.");
        };
        if change.tx.webhooks().await?.len() >= MOST_WEBHOOKS {
            return Code::TooLarge.refuse(format!("A site has at most {MOST_WEBHOOKS} webhooks."));
        }
        let (id, secret, group_name, done) = (
            new_id(),
            new_token(),
            change.state.group_named(group)?.to_owned(),
            change.tx.last_event().await?,
        );
        let details = json!({"host": url.host_str(), "group": group_name});
        change
            .tx
            .put_webhook(WebhookRow {
                id: id.clone(),
                url: url.into(),
                secret: secret.clone(),
                group_name,
                done,
                attempts: 0,
                next_try_at: 0,
                last_error: None,
            })
            .await?;
        change.commit("webhook.add", &id, details).await.map(|()| secret)
    }

    pub async fn remove_webhook(&self, id: &str) -> Result<()> {
        let mut change = self.change(Right::Site).await?;
        if !change.tx.remove_webhook(id).await? {
            return Code::NotFound.refuse("There is no such webhook.");
        }
        change.commit("webhook.remove", id, json!({})).await
    }

    /// At most one for each webhook, so that each gets its events in order.
    pub async fn claim_deliveries(&self) -> Result<Vec<Delivery>> {
        self.require(Right::Site)?;
        let (hooks, mut deliveries) = (self.site.db().await?.webhooks().await?, Vec::new());
        for hook in hooks.into_iter().filter(|hook| hook.next_try_at <= time::now()) {
            let rows = self.site.db().await?.events_after(hook.done, EVENTS_PER_LOOK).await?;
            if rows.is_empty() {
                continue;
            }
            let entrance = Entrance::new(self.site.clone(), self.origin().await?).await?;
            let (door, mut next) = (
                entrance.admit(Actor::of_group(&entrance.access, &hook.group_name).into()).await?,
                None,
            );
            let mut claimed = hook.clone();
            for row in rows {
                let ordinal = row.ordinal;
                next = door.see_event(row, &mut self.site.db().await?).await?;
                if next.is_some() {
                    claimed.next_try_at = time::now() + CLAIM;
                    break;
                }
                claimed.done = ordinal;
            }
            if self.replace_webhook(&hook, claimed.clone()).await? {
                deliveries.extend(next.map(|event| Delivery::new(claimed, &event, door.origin())));
            }
        }
        Ok(deliveries)
    }

    pub async fn settle_delivery(
        &self,
        Delivery { claimed, event, .. }: Delivery,
        outcome: Result<(), String>,
    ) -> Result<()> {
        let next = match outcome.map_err(|error| super::plain(&error)).err() {
            Some(error) if claimed.attempts + 1 < MOST_ATTEMPTS => WebhookRow {
                attempts: claimed.attempts + 1,
                next_try_at: time::now() + (FIRST_WAIT << claimed.attempts),
                last_error: Some(error),
                ..claimed.clone()
            },
            last_error => WebhookRow {
                done: event,
                attempts: 0,
                next_try_at: 0,
                last_error,
                ..claimed.clone()
            },
        };
        self.replace_webhook(&claimed, next).await.map(drop)
    }

    /// Unless another node has changed it, or an administrator has removed it.
    async fn replace_webhook(&self, old: &WebhookRow, new: WebhookRow) -> Result<bool> {
        let mut tx = self.site.write().await?;
        if !tx.webhooks().await?.contains(old) {
            return Ok(false);
        }
        tx.put_webhook(new).await?;
        Ok(tx.commit().await.map(|()| true)?)
    }
}

impl Delivery {
    fn new(claimed: WebhookRow, event: &Event, origin: &str) -> Self {
        // So that nobody's words can make a chat mention everyone, or show a link.
        let escaped = |text: &str| {
            text.replace('&', "&amp;")
                .replace('<', "&lt;")
                .replace('>', "&gt;")
                .replace('@', "@\u{200b}")
        };
        let (page, url) =
            (event.page.as_ref().map(|(_, then)| then), format!("{origin}{}", event.href()));
        let (who, title) = (
            if event.via == "mcp" {
                format!("{}'s agent", event.actor)
            } else {
                event.actor.clone()
            },
            page.map_or("", |page| page.title()),
        );
        let summary = if event.summary.is_empty() {
            String::new()
        } else {
            format!(": {}", escaped(&event.summary))
        };
        let body = json!({
            "text": format!("{} {} <{url}|{}>{summary}", escaped(&who), event.verb(), escaped(title)),
            "event": event.kind,
            "at": time::format(event.at),
            "actor": event.actor,
            "via": event.via,
            "summary": event.summary,
            "url": url,
            "page": page.map(|page| json!({"id": page.id(), "title": title, "locale": page.locale(), "path": page.path()})),
        });
        let (body, sent_at) = (body.to_string(), (time::now() / 1000).to_string());
        let mut mac = Hmac::<Sha256>::new_from_slice(claimed.secret.as_bytes())
            .expect("any length of key will do");
        mac.update(format!("{sent_at}.{body}").as_bytes());
        let signature = format!("sha256={}", hex::encode(mac.finalize().into_bytes()));
        let headers = [
            ("Wikicell-Delivery", format!("{}-{}", claimed.id, event.ordinal)),
            ("Wikicell-Timestamp", sent_at),
            ("Wikicell-Signature", signature),
        ];
        Self { url: claimed.url.clone(), body, headers, claimed, event: event.ordinal }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_delivery_is_signed_and_its_words_mention_nobody() {
        let text = str::to_owned;
        let hook = WebhookRow {
            id: text("h"),
            url: text(""),
            secret: text("key"),
            group_name: text(""),
            done: 0,
            attempts: 0,
            next_try_at: 0,
            last_error: None,
        };
        let event = Event {
            ordinal: 7,
            at: 0,
            kind: text("page.update"),
            actor: text("clerk"),
            via: text("mcp"),
            page: None,
            subject: text("s"),
            summary: text("<!channel> @all"),
        };
        let Delivery { body, headers: [id, sent_at, signature], .. } =
            Delivery::new(hook, &event, "https://wiki.example.com");
        let chat = serde_json::from_str::<serde_json::Value>(&body).unwrap()["text"].take();
        assert!(chat.as_str().unwrap().ends_with(": &lt;!channel&gt; @\u{200b}all"), "{chat}");
        assert_eq!(id.1, "h-7");
        let mac = Hmac::<Sha256>::new_from_slice(b"key")
            .unwrap()
            .chain_update(format!("{}.{body}", sent_at.1));
        mac.verify_slice(&hex::decode(signature.1.strip_prefix("sha256=").unwrap()).unwrap())
            .unwrap();
    }
}
