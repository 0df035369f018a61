//! One keep-alive connection that speaks just enough MCP.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use axum::body::Bytes;
use axum::http::{HeaderMap, Request, StatusCode, header};
use http_body_util::{BodyExt, Full};
use hyper::client::conn::http1::{self, SendRequest};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpStream;

pub struct Client {
    sender: SendRequest<Full<Bytes>>,
    path: &'static str,
    headers: HeaderMap,
}

#[derive(Clone)]
pub struct Exchange {
    pub request: Bytes,
    pub response: Bytes,
    pub time: Duration,
}

impl Client {
    /// Without a token, the server is qmd.
    pub async fn connect(address: SocketAddr, token: &str) -> Result<Self> {
        let stream = TcpStream::connect(address).await?;
        stream.set_nodelay(true)?;
        let (sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
        tokio::spawn(connection);
        let mut headers = HeaderMap::new();
        headers.insert(header::HOST, address.to_string().parse()?);
        headers.insert(header::AUTHORIZATION, format!("Bearer {token}").parse()?);
        headers.insert(header::CONTENT_TYPE, "application/json".parse()?);
        headers.insert("mcp-protocol-version", "2025-11-25".parse()?);
        headers.insert(header::ACCEPT, "application/json, text/event-stream".parse()?);
        Ok(Self { sender, path: if token.is_empty() { "/mcp" } else { "/_mcp" }, headers })
    }

    pub async fn post(&mut self, body: Bytes) -> Result<Bytes> {
        let mut request = Request::post(self.path).body(Full::new(body))?;
        *request.headers_mut() = self.headers.clone();
        self.sender.ready().await?;
        let (head, body) = self.sender.send_request(request).await?.into_parts();
        let body = body.collect().await?.to_bytes();
        ensure!(
            head.status == StatusCode::OK,
            "{}: {}",
            head.status,
            String::from_utf8_lossy(&body)
        );
        Ok(body)
    }

    /// As a browser does: a GET, or with a form a POST. It keeps the cookie that it is given.
    pub async fn browse(&mut self, path: &str, form: Option<&str>) -> Result<(HeaderMap, String)> {
        let mut request = if form.is_some() { Request::post(path) } else { Request::get(path) }
            .body(Full::from(form.unwrap_or_default().to_owned()))?;
        *request.headers_mut() = self.headers.clone();
        request.headers_mut().remove(header::AUTHORIZATION);
        request.headers_mut().insert(
            header::ORIGIN,
            format!("http://{}", self.headers[header::HOST].to_str()?).parse()?,
        );
        self.sender.ready().await?;
        let (head, body) = self.sender.send_request(request).await?.into_parts();
        let body = String::from_utf8(body.collect().await?.to_bytes().into())?;
        ensure!(head.status.as_u16() < 400, "{path}: {}", head.status);
        if let Some(cookie) = head.headers.get(header::SET_COOKIE) {
            self.headers.insert(
                header::COOKIE,
                cookie.to_str()?.split(';').next().unwrap_or_default().parse()?,
            );
        }
        Ok((head.headers, body))
    }

    pub async fn notify_of_push(&mut self, secret: &str) -> Result<()> {
        self.headers.insert("x-gitlab-token", secret.parse()?);
        self.browse("/_sync", Some("")).await.map(drop)
    }

    pub async fn request(&mut self, method: &str, params: Value) -> Result<Exchange> {
        let request = Bytes::from(
            json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string(),
        );
        let start = Instant::now();
        Ok(Exchange { response: self.post(request.clone()).await?, request, time: start.elapsed() })
    }

    /// A call that may be refused.
    pub async fn attempt(&mut self, tool: &str, arguments: Value) -> Result<Exchange> {
        self.request("tools/call", json!({"name": tool, "arguments": arguments})).await
    }

    pub async fn call(&mut self, tool: &str, arguments: Value) -> Result<Exchange> {
        let exchange = self.attempt(tool, arguments).await?;
        ensure!(
            exchange.succeeded(),
            "{tool} failed: {}",
            String::from_utf8_lossy(&exchange.response)
        );
        Ok(exchange)
    }
}

impl Exchange {
    /// For a load beside writes, which change the answers.
    pub fn with_any_answer(self) -> Self {
        Self { response: Bytes::new(), ..self }
    }

    /// Whether a repetition's response shows that it did the same work.
    pub fn is_repeated_by(&self, response: &[u8]) -> bool {
        match self.response.len() {
            0 => response.ends_with(br#""}]}}"#),
            length => response.len() == length,
        }
    }

    fn result(&self) -> Value {
        serde_json::from_slice::<Value>(&self.response).unwrap_or_default()["result"].take()
    }

    pub fn succeeded(&self) -> bool {
        let result = self.result();
        result.is_object() && result["isError"] != true
    }

    pub fn texts(&self) -> Vec<String> {
        let result = self.result();
        let blocks = result["content"].as_array().into_iter().flatten();
        blocks.filter_map(|block| block["text"].as_str().map(str::to_owned)).collect()
    }

    /// What the answer costs in an agent's context.
    pub fn text_bytes(&self) -> usize {
        self.texts().iter().map(String::len).sum()
    }

    /// The JSON that the answer opens with.
    pub fn answer(&self) -> Value {
        self.texts().first().and_then(|text| text.parse().ok()).unwrap_or_default()
    }
}
