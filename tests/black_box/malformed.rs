//! Malformed input never makes the server panic or hang.
