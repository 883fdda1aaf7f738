"""Serves episodes over HTTP and WebSocket, in OpenEnv's protocol. Needs the `openenv` extra."""
