//! Someone in a browser, as far as the server can tell: cookies and forms.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::server::Server;
use super::{Agent, Reply, Wiki};

pub struct Person {
    http: Agent,
    origin: String,
    cookies: Mutex<BTreeMap<String, String>>,
}

impl Server<'_> {
    /// Not signed in.
    pub fn visitor(&self) -> Person {
        Person::new(self.guest(), self.url(""))
    }

    /// Signed in by a one-time link.
    pub fn person(&self, name: &str) -> Person {
        self.visitor().signed_in(self.wiki, name)
    }
}

impl Person {
    pub fn new(http: Agent, origin: String) -> Self {
        Self { http, origin, cookies: Mutex::default() }
    }

    /// `options` start with their name.
    pub fn signed_in(self, wiki: &Wiki, options: &str) -> Self {
        let link = wiki.run(&format!("user link {options}"));
        let secret = link["url"].as_str().unwrap().rsplit('/').next().unwrap();
        assert_eq!(self.post(&format!("/_login/{secret}"), &[]).status, 303);
        self
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, "", "").unwrap()
    }

    /// The value of the first field of that name on a screen.
    #[track_caller]
    pub fn field(&self, path: &str, name: &str) -> String {
        let screen = self.get(path).text();
        let after = screen.split_once(&format!("name=\"{name}\" value=\"")).expect(&screen).1;
        after.split('"').next().unwrap().to_owned()
    }

    /// As a form on one of the site's own pages does.
    pub fn post(&self, path: &str, fields: &[(&str, &str)]) -> Reply {
        self.post_from(&self.origin, path, fields)
    }

    pub fn post_from(&self, origin: &str, path: &str, fields: &[(&str, &str)]) -> Reply {
        self.send("POST", path, origin, &encoded(fields)).unwrap()
    }

    /// `None` when the server is gone.
    pub fn try_post(&self, path: &str, fields: &[(&str, &str)]) -> Option<Reply> {
        self.send("POST", path, &self.origin, &encoded(fields)).ok()
    }

    fn send(
        &self,
        method: &str,
        path: &str,
        origin: &str,
        body: &str,
    ) -> Result<Reply, ureq::Error> {
        let cookies = Vec::from_iter(self.cookies.lock().unwrap().values().cloned()).join("; ");
        let headers = Vec::from_iter(
            [("Cookie", &*cookies), ("Origin", origin)]
                .into_iter()
                .filter(|(_, value)| !value.is_empty()),
        );
        let reply = self.http.try_send(method, path, &headers, body)?;
        for cookie in reply
            .headers
            .get_all("set-cookie")
            .iter()
            .map(|line| line.to_str().unwrap().split(';').next().unwrap())
        {
            self.cookies
                .lock()
                .unwrap()
                .insert(cookie.split('=').next().unwrap().to_owned(), cookie.to_owned());
        }
        Ok(reply)
    }
}

fn encoded(fields: &[(&str, &str)]) -> String {
    url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish()
}
