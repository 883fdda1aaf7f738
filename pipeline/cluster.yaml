# A Ray cluster on machines of your own: fill in the capitals, then `ray up cluster.yaml`.
# Every node needs Python 3.11, git, and the --out folder mounted at the same path.
# Ray's ports have no login, so keep the nodes on a private network.
cluster_name: espressogym
provider:
  type: local
  head_ip: HEAD_ADDRESS
  worker_ips: [WORKER_ADDRESS_1, WORKER_ADDRESS_2]
auth:
  ssh_user: USER
file_mounts:
  ~/espressogym: PATH_OF_YOUR_CHECKOUT
rsync_exclude: ["**/.git", "**/.venv"]
setup_commands:
  - python3 -m venv ~/venv && ~/venv/bin/pip install "ray[default]" ~/espressogym"[ray,postgres]"
  - grep -q venv/bin/activate ~/.bashrc || echo ". ~/venv/bin/activate" >> ~/.bashrc
head_start_ray_commands:
  - ray stop
  - ray start --head --port=6379 --disable-usage-stats --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - ray stop
  - ray start --address=$RAY_HEAD_IP:6379 --disable-usage-stats
