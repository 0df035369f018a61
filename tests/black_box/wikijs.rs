//! Moving in from Wiki.js.
