//! A person's answer to a client's request, which only the server's own record describes.

use serde::{Deserialize, Serialize};

use crate::tickets::Ticket;
use crate::{Code, Door, NewToken, Result, Right};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub client_id: String,
    pub client_name: String,
    /// One that the client has registered.
    pub redirect_uri: String,
    pub state: Option<String>,
    /// PKCE's, by S256.
    pub challenge: String,
}

/// What an authorization code stands for.
#[derive(Serialize, Deserialize)]
pub(super) struct Approved {
    pub request: Request,
    pub token: NewToken,
}

impl Door {
    /// Records a request that the actor is about to be shown, and gives the record's secret.
    pub async fn ask_consent(&self, request: &Request) -> Result<String> {
        self.admin()?;
        let mut tx = self.site.write().await?;
        if let Some(client) = tx.client(&request.client_id).await? {
            tx.put_client(wikicell_store::ClientRow { wanted_at: crate::time::now(), ..client })
                .await?;
        }
        let secret =
            Ticket::Consent.issue(&mut tx, self.account_id().unwrap_or_default(), request).await?;
        Ok(tx.commit().await.map(|()| secret)?)
    }

    /// Denies the request, or allows it with the scopes, paths and days of `granted`. Gives the
    /// request, and the code if it was allowed.
    pub async fn answer_consent(
        &self,
        secret: &str,
        granted: Option<NewToken>,
    ) -> Result<(Request, Option<String>)> {
        let admin = self.admin()?;
        let granted = match granted {
            Some(_) if !self.may_use_mcp() => {
                return Code::Forbidden
                    .refuse("You lack the use:mcp permission, so you can only deny.");
            }
            Some(token) => Some(
                admin
                    .checked_token(NewToken {
                        user: self.actor_name().to_owned(),
                        name: "Connection".to_owned(),
                        ..token
                    })
                    .await?,
            ),
            None => None,
        };
        let mut change = admin.change(Right::Own).await?;
        let Some(ticket) = Ticket::Consent
            .spend(&mut change.tx, secret)
            .await?
            .filter(|ticket| Some(&*ticket.account_id) == self.account_id())
        else {
            return Code::NotFound.refuse(
                "This request has been answered, or has expired. Connect again from the app.",
            );
        };
        let request: Request = serde_json::from_str(&ticket.details)?;
        let Some(token) = granted else {
            return Ok(change.tx.commit().await.map(|()| (request, None))?);
        };
        // Refused here, the person can still choose otherwise.
        change.new_token(&token, None).await?;
        let approved =
            Approved { token: NewToken { name: request.client_name.clone(), ..token }, request };
        let code = Ticket::Code.issue(&mut change.tx, &ticket.account_id, &approved).await?;
        Ok(change.tx.commit().await.map(|()| (approved.request, Some(code)))?)
    }
}
