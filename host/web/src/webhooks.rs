//! Sending what the webhooks are due.

use tokio::task::JoinSet;
use wikicell_wiki::{Admin, Result};

use crate::outbound;

/// One event to each webhook. Gives whether there were any.
pub async fn send_webhooks(admin: &Admin) -> Result<bool> {
    let mut sending = JoinSet::new();
    for delivery in admin.claim_deliveries().await? {
        sending.spawn_blocking(move || {
            let outcome = outbound::post(&delivery.url, &delivery.headers, &delivery.body);
            (delivery, outcome)
        });
    }
    let sent = sending.join_all().await;
    let were_any = !sent.is_empty();
    for (delivery, outcome) in sent {
        admin.settle_delivery(delivery, outcome).await?;
    }
    Ok(were_any)
}
