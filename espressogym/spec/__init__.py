"""What crosses stages: cases, labels, traces, receipts, manifests and reason codes."""
