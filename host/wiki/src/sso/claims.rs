//! What a provider says of a person, read as a name and groups.

use serde_json::{Map, Value};

use crate::Settings;
use crate::admin::LONGEST_NAME;

const NAME_CLAIMS: [&str; 4] = ["name", "preferred_username", "nickname", "given_name"];
/// In `sso.groups`, it matches everyone whom the provider signs in.
const EVERYONE: &str = "*";
/// For the number that tells namesakes apart.
const NUMBER_ROOM: usize = 10;

/// Whoever makes this has checked that the site's provider said it.
pub struct Claims {
    pub subject: String,
    pub all: Map<String, Value>,
}

impl Claims {
    /// Whether the provider's UserInfo endpoint can add nothing that counts.
    pub fn suffice(&self, settings: &Settings) -> bool {
        self.name().is_some() && self.claim(&settings.sso_groups_claim).is_some()
    }

    /// Agents are shown it, so it is never an e-mail address.
    pub(super) fn name(&self) -> Option<String> {
        let is_shown = |letter: &char| {
            !letter.is_control()
                && !matches!(letter, '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
        };
        let names = NAME_CLAIMS.iter().filter_map(|claim| self.all.get(*claim)?.as_str());
        let mut names = names.filter(|name| !name.contains('@')).map(|name| {
            let line = Vec::from_iter(name.split_whitespace()).join(" ");
            String::from_iter(line.chars().filter(is_shown).take(LONGEST_NAME - NUMBER_ROOM))
                .trim()
                .to_owned()
        });
        names.find(|name| name.contains(char::is_alphanumeric))
    }

    /// As `sso.groups` spells them.
    pub(super) fn groups<'s>(&self, settings: &'s Settings) -> impl Iterator<Item = &'s str> {
        let values = match self.claim(&settings.sso_groups_claim) {
            Some(Value::Array(values)) => values.as_slice(),
            Some(value) => std::slice::from_ref(value),
            None => &[],
        };
        let pairs = settings.sso_groups.iter().filter_map(|item| super::mapping(item));
        pairs
            .filter(move |(wanted, _)| {
                *wanted == EVERYONE || values.iter().any(|value| value == wanted)
            })
            .map(|(_, group)| group)
    }

    /// Dots lead into nested claims, unless a claim has them in its own name.
    fn claim(&self, name: &str) -> Option<&Value> {
        self.all.get(name).or_else(|| {
            let mut keys = name.split('.');
            let outer = self.all.get(keys.next()?)?;
            keys.try_fold(outer, |value, key| value.get(key))
        })
    }
}
