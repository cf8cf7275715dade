//! Verdicts on plans whose actions take time.
