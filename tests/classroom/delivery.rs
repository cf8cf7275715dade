//! Each outcome reaches an unreliable LMS exactly once.
