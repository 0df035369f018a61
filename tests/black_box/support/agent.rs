//! An MCP client, from raw HTTP up to tool calls.

use serde_json::{Value, json};
use ureq::http::{HeaderMap, Request};

#[derive(Clone)]
pub struct Agent {
    pub token: Option<String>,
    address: String,
    /// The `Host` header, if it is not the address.
    host: Option<String>,
    http: ureq::Agent,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_else(|_| panic!("{}", self.text()))
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    /// The HTTP status with the JSON-RPC error's code.
    pub fn error(&self) -> (u16, i64) {
        (self.status, self.json()["error"]["code"].as_i64().unwrap_or(0))
    }
}

impl Agent {
    pub fn new(address: &str, token: Option<String>) -> Self {
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        Self {
            token,
            address: address.to_owned(),
            host: None,
            http: config.max_redirects(0).build().into(),
        }
    }

    /// The same caller, at another site.
    pub fn at(&self, host: &str) -> Self {
        Self { host: Some(host.to_owned()), ..self.clone() }
    }

    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> Reply {
        self.try_send(method, path, headers, body).unwrap()
    }

    pub(super) fn try_send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &str,
    ) -> Result<Reply, ureq::Error> {
        let mut request =
            Request::builder().method(method).uri(format!("http://{}{path}", self.address));
        if let Some(token) = &self.token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        if let Some(host) = &self.host {
            request = request.header("Host", host);
        }
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        let response = match body {
            "" => self.http.run(request.body(()).unwrap()),
            body => self.http.run(request.body(body).unwrap()),
        };
        let (head, mut body) = response?.into_parts();
        let body = body.with_config().limit(u64::MAX).read_to_vec()?;
        Ok(Reply { status: head.status.as_u16(), headers: head.headers, body })
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, &[], "")
    }

    pub fn post(&self, headers: &[(&str, &str)], body: impl ToString) -> Reply {
        self.send("POST", "/_mcp", headers, &body.to_string())
    }

    pub fn request(&self, method: &str, params: Value) -> Reply {
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        self.post(&[("MCP-Protocol-Version", "2025-11-25")], message)
    }

    pub fn tools(&self) -> Vec<String> {
        let list = self.request("tools/list", json!({})).json();
        super::each(&list["result"]["tools"], "name").into_iter().map(str::to_owned).collect()
    }

    pub fn send_call(&self, tool: &str, arguments: Value) -> Reply {
        self.request("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// The answer's JSON, refused or not, with any text that follows it under `text`.
    #[track_caller]
    pub fn attempt(&self, tool: &str, arguments: Value) -> Value {
        let reply = self.send_call(tool, arguments).json();
        let blocks = &reply["result"]["content"];
        let first = blocks[0]["text"].as_str().unwrap_or_else(|| panic!("{tool}: {reply}"));
        let mut answer: Value = serde_json::from_str(first).unwrap();
        assert_eq!(reply["result"]["isError"] == true, answer["error"].is_string(), "{reply}");
        if let Some(text) = blocks[1].get("text") {
            answer["text"] = text.clone();
        }
        answer
    }

    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Value {
        let answer = self.attempt(tool, arguments);
        assert!(answer["error"].is_null(), "{tool}: {answer}");
        answer
    }

    /// `None` when the server is gone or failing. A refusal is a fault of the test.
    #[track_caller]
    pub fn try_call(&self, tool: &str, arguments: Value) -> Option<Value> {
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}});
        let reply = self.try_send("POST", "/_mcp", &[], &message.to_string()).ok();
        let result = reply.filter(|reply| reply.status < 500)?.json()["result"].take();
        assert_ne!(result["isError"], true, "{tool}: {result}");
        Some(result["content"][0]["text"].as_str().unwrap().parse().unwrap())
    }

    #[track_caller]
    pub fn hits(&self, query: &str) -> usize {
        self.call("search_pages", json!({ "query": query }))["totalHits"].as_u64().unwrap() as usize
    }

    /// Calls a tool that must refuse with `code`.
    #[track_caller]
    pub fn refused(&self, code: &str, tool: &str, arguments: Value) -> Value {
        let answer = self.attempt(tool, arguments);
        assert_eq!(answer["error"], code, "{tool}: {answer}");
        answer
    }

    #[track_caller]
    pub fn page(&self, path: &str) -> Value {
        self.call("get_page", json!({ "path": path }))
    }

    #[track_caller]
    pub fn text(&self, path: &str) -> String {
        self.page(path)["text"].as_str().unwrap().to_owned()
    }

    pub fn can_read(&self, path: &str) -> bool {
        self.attempt("get_page", json!({ "path": path }))["error"] != "not-found"
    }

    /// The paths of the hits, the best first.
    #[track_caller]
    pub fn search(&self, query: &str) -> Vec<String> {
        self.paths("search_pages", json!({"query": query, "limit": 25}), "results")
    }

    #[track_caller]
    pub fn paths(&self, tool: &str, arguments: Value, list: &str) -> Vec<String> {
        let answer = self.call(tool, arguments);
        super::each(&answer[list], "path").into_iter().map(str::to_owned).collect()
    }

    /// Calls update_page on the page's current version, and may be refused.
    #[track_caller]
    pub fn change(&self, path: &str, change: Value) -> Value {
        self.attempt("update_page", self.on_current(path, change))
    }

    /// Adds the path, the current version and a reason.
    #[track_caller]
    pub fn on_current(&self, path: &str, mut change: Value) -> Value {
        change["baseVersionId"] = self.page(path)["versionId"].take();
        (change["path"], change["reason"]) = (path.into(), "Testing".into());
        change
    }

    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) -> Value {
        self.call("update_page", self.on_current(path, edit(old, new)))
    }

    #[track_caller]
    pub fn create(&self, path: &str, content: &str) -> Value {
        self.call("create_page", new_page(path, content))
    }

    #[track_caller]
    pub fn delete(&self, path: &str) -> Value {
        self.call("delete_page", json!({"path": path, "reason": "Testing"}))
    }

    #[track_caller]
    pub fn move_page(&self, path: &str, to: &str) -> Value {
        self.call("move_page", json!({"path": path, "newPath": to, "reason": "Testing"}))
    }

    /// The newest first.
    #[track_caller]
    pub fn versions(&self, path: &str) -> Vec<Value> {
        self.call("list_versions", json!({ "path": path }))["versions"].as_array().unwrap().clone()
    }
}

pub fn edit(old: &str, new: &str) -> Value {
    json!({"edits": [{"oldText": old, "newText": new}]})
}

pub fn new_page(path: &str, content: &str) -> Value {
    json!({"path": path, "title": "New", "content": content, "reason": "Testing"})
}
