//! Random identifiers and secrets.

use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256, Sha512};

pub(crate) const TOKEN_PREFIX: &str = "wkc_";
pub(crate) const TOKEN_LENGTH: usize = 40;

/// Short, because agents pay for each one. It opens with a letter, so that no client takes it
/// for a number.
pub(crate) fn new_id() -> String {
    random(b"abcdefghjkmnpqrs", 1) + &random(ALPHABET, 10)
}

pub(crate) fn new_token() -> String {
    format!("{TOKEN_PREFIX}{}", random(ALPHABET, TOKEN_LENGTH))
}

/// A secret of a token's form that follows from `key` and `message`, and from nothing less.
pub(crate) fn derived_token(key: &str, message: &str) -> String {
    let mut mac =
        Hmac::<Sha512>::new_from_slice(key.as_bytes()).expect("any length of key will do");
    mac.update(message.as_bytes());
    format!("{TOKEN_PREFIX}{}", spell(&mac.finalize().into_bytes()[..TOKEN_LENGTH], ALPHABET))
}

/// A token has 200 random bits, so a fast hash protects it as well as a slow one.
pub(crate) fn hash_token(token: &str) -> [u8; 32] {
    Sha256::digest(token).into()
}

/// 32 letters, so that bytes map onto them evenly.
const ALPHABET: &[u8] = b"0123456789abcdefghjkmnpqrstvwxyz";

fn random(alphabet: &[u8], length: usize) -> String {
    let mut bytes = vec![0; length];
    getrandom::fill(&mut bytes).expect("the system has a source of random numbers");
    spell(&bytes, alphabet)
}

fn spell(bytes: &[u8], alphabet: &[u8]) -> String {
    bytes.iter().map(|byte| char::from(alphabet[usize::from(*byte) % alphabet.len()])).collect()
}
