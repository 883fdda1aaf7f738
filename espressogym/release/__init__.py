"""Packs bundles into a release: clusters, splits, shards and the catalog page."""
