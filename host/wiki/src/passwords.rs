//! Hashing passwords, and checking guesses at them slowly.

use std::net::IpAddr;

use argon2::Argon2;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};

use crate::site::Site;
use crate::{Code, Result};

const LONGEST: usize = 1000;
/// Each is a burst, and then so many a minute.
const GUESSES_BY_ADDRESS: (u32, u32) = (20, 10);
const GUESSES_BY_SUBJECT: (u32, u32) = (10, 2);

impl Site {
    pub async fn hash_password(&self, password: &str, shortest: usize) -> Result<String> {
        if !(shortest..=LONGEST).contains(&password.chars().count()) {
            return Code::Invalid
                .refuse(format!("A password has {shortest} to {LONGEST} characters."));
        }
        let password = password.to_owned();
        Ok(self
            .with_argon2(move |argon2| {
                argon2
                    .hash_password(password.as_bytes())
                    .expect("the length is in bounds")
                    .to_string()
            })
            .await)
    }

    /// Without a hash it takes as long, and says no.
    pub async fn is_password(
        &self,
        guess: &str,
        hash: Option<&str>,
        subject: &str,
        address: IpAddr,
    ) -> Result<bool> {
        let limits = [
            (address.to_string(), GUESSES_BY_ADDRESS),
            (format!("{} {subject:.100}", self.id), GUESSES_BY_SUBJECT),
        ];
        if let Err(seconds) = limits.into_iter().try_for_each(|(key, (burst, per_minute))| {
            self.shared.guesses.take(key, burst, per_minute)
        }) {
            self.journal.refusal("refused.rate", &address.to_string(), "passwords");
            return Code::Busy
                .refuse(format!("Too many attempts. Wait {seconds} seconds and try again."));
        }
        let (guess, hash) =
            (guess[..guess.floor_char_boundary(4 * LONGEST)].to_owned(), hash.map(str::to_owned));
        let is_right = self.with_argon2(move |argon2| match hash {
            Some(hash) => argon2.verify_password(guess.as_bytes(), &*hash).is_ok(),
            None => {
                std::hint::black_box(argon2.hash_password(guess.as_bytes())).is_ok_and(|_| false)
            }
        });
        let is_right = is_right.await;
        if !is_right {
            self.journal.refusal("refused.credential", &address.to_string(), "A wrong password");
        }
        Ok(is_right)
    }

    async fn with_argon2<T: Send + 'static>(
        &self,
        work: impl FnOnce(Argon2) -> T + Send + 'static,
    ) -> T {
        let _turn = self.shared.hashing.acquire().await;
        crate::blocking(|| work(Argon2::default())).await
    }
}
