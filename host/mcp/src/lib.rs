//! The MCP endpoint: stateless Streamable HTTP with plain JSON answers, in four protocol revisions.

mod endpoint;
mod error;
mod exchange;
mod instructions;
mod message;
mod methods;
mod rate_limit;
mod resources;
mod revision;
mod tools;

pub use endpoint::Endpoint;
