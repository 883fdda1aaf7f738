"""Stage order and the ledger."""
