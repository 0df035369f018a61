//! Metrics, request ids and the limits on connections.
