//! Both sides changing at once.
