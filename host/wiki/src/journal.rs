//! What no request waits to have written: refusals and calls for the audit log, and plugins' logs.

use std::collections::{HashMap, VecDeque};
use std::net::IpAddr;

use parking_lot::Mutex;
use serde_json::{Value, json};
use wikicell_store::{AuditRow, CallsRow, LogRow};

use crate::plugins::{Finished, Outcome, Plugin};
use crate::site::Site;
use crate::{Door, Entrance, Result, time};

/// The first refusal of a kind is written at once, and its repeats as one row after this long.
const FOLD_MILLISECONDS: i64 = 5 * 60 * 1000;
/// Refusals of further callers in that time are counted together.
const MOST_FOLDS: usize = 50;
/// Only a database that is down lets this many pile up.
const MOST_WAITING: usize = 100_000;
/// Of each plugin.
const MOST_LOG_LINES: usize = 1000;

#[derive(Default)]
pub(crate) struct Journal(Mutex<Waiting>);

#[derive(Default)]
struct Waiting {
    rows: Vec<AuditRow>,
    /// By action and caller: the first row, and how often it has been repeated.
    folds: HashMap<(&'static str, String), (AuditRow, u64)>,
    activity: Activity,
}

#[derive(Default)]
struct Activity {
    /// By tool.
    calls: HashMap<String, CallsRow>,
    /// By plugin.
    logs: HashMap<String, VecDeque<LogRow>>,
}

pub(crate) fn audit_row(actor: &str, action: &str, subject: &str, details: Value) -> AuditRow {
    let (actor, action, subject) = (actor.to_owned(), action.to_owned(), subject.replace('\0', ""));
    AuditRow { at: time::now(), actor, action, subject, details: details.to_string() }
}

impl Journal {
    pub fn refusal(&self, action: &'static str, caller: &str, subject: &str) {
        let Waiting { rows, folds, .. } = &mut *self.0.lock();
        let mut key = (action, caller.to_owned());
        if folds.len() >= MOST_FOLDS && !folds.contains_key(&key) {
            key.1 = "others".to_owned();
        }
        folds.entry(key).and_modify(|(_, repeats)| *repeats += 1).or_insert_with_key(
            |(_, caller)| {
                let row = audit_row(
                    caller,
                    action,
                    &subject[..subject.floor_char_boundary(200)],
                    json!({}),
                );
                rows.push(row.clone());
                (row, 0)
            },
        );
    }

    pub fn has_anything_to_write(&self, now: i64) -> bool {
        let Waiting { rows, folds, activity } = &*self.0.lock();
        !rows.is_empty()
            || !activity.calls.is_empty()
            || folds.values().any(|(first, _)| now - first.at > FOLD_MILLISECONDS)
    }

    fn take(&self, is_last: bool) -> Vec<AuditRow> {
        let (Waiting { rows, folds, .. }, at) = (&mut *self.0.lock(), time::now());
        let over = folds.extract_if(|_, (first, _)| is_last || at - first.at > FOLD_MILLISECONDS);
        let repeated = over.map(|(_, fold)| fold).filter(|(_, repeats)| *repeats > 0);
        rows.extend(repeated.map(|(first, repeats)| AuditRow {
            at,
            details: json!({ "repeats": repeats }).to_string(),
            ..first
        }));
        std::mem::take(rows)
    }
}

impl Site {
    pub async fn write_journal(&self, is_last: bool) -> Result<()> {
        let rows = self.journal.take(is_last);
        let Activity { calls, logs } = std::mem::take(&mut self.journal.0.lock().activity);
        if rows.is_empty() && calls.is_empty() {
            return Ok(());
        }
        let write = async {
            let mut tx = self.shared.store.write(self.id).await?;
            tx.audit(&rows).await?;
            for row in calls.values() {
                tx.add_tool_calls(row).await?;
            }
            for (plugin, lines) in logs {
                tx.extend_plugin_log(&plugin, lines.into(), MOST_LOG_LINES as i64).await?;
            }
            tx.commit().await
        };
        Ok(write.await.inspect_err(|_| self.journal.0.lock().rows.extend(rows))?)
    }
}

impl Entrance {
    /// `action` is such as `refused.origin`.
    pub fn audit_refusal(&self, action: &'static str, address: IpAddr, subject: &str) {
        self.site.journal.refusal(action, &address.to_string(), subject);
    }
}

impl Door {
    /// `limit` names the setting.
    pub fn audit_rate_limit(&self, limit: &str) {
        self.site.journal.refusal("refused.rate", self.actor_name(), limit);
    }

    pub(crate) fn record_call(&self, plugin: &Plugin, tool: &str, finished: &Finished) {
        let error = match &finished.outcome {
            Outcome::Refused { code, .. } => Some(&code[..code.floor_char_boundary(40)]),
            Outcome::Answered(_) => None,
        };
        let (at, name) = (time::now(), || plugin.name().to_owned());
        let Waiting { rows, activity: Activity { calls, logs }, .. } =
            &mut *self.site.journal.0.lock();
        let count = calls.entry(tool.to_owned()).or_insert_with(|| CallsRow {
            day: at / time::DAY,
            plugin: name(),
            tool: tool.to_owned(),
            calls: 0,
            failures: 0,
        });
        count.calls += 1;
        count.failures += i64::from(error == Some("plugin-failed"));
        if (plugin.built_in.is_none() || self.settings().audit_calls) && rows.len() < MOST_WAITING {
            rows.push(audit_row(
                self.actor_name(),
                "tool.call",
                tool,
                json!({"plugin": plugin.name(), "token": self.token_name(), "error": error}),
            ));
        }
        for (level, message) in &finished.log {
            let log = logs.entry(name()).or_default();
            log.push_back(LogRow {
                plugin: name(),
                ordinal: 0,
                at,
                tool: tool.to_owned(),
                level: level.to_string(),
                message: message.clone(),
            });
            log.drain(..log.len().saturating_sub(MOST_LOG_LINES));
        }
    }
}
