spec_version: 1
name: espressogym
version: 0.2.0
type: space
runtime: fastapi
# The Dockerfile runs `espressogym serve`. See docs/serving.md.
port: 8000
validation:
  reward:
    range: [0.0, 1.0]
    oracle_tolerance: 0.0
    floor_margin: 1.0
  resources:
    cpu: 2.0
    memory_mb: 4096
    disk_mb: 8192
    episode_timeout_s: 600.0
  capabilities:
    verifier:
      kind: reward_channel
    task_api: true
  types:
    tags: [android, gui, tool-calling]
