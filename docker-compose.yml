# Needs two secrets in a file named .env. docs/deployment.md says how to make them.
name: nearplane

x-nearplane: &nearplane
  build: { context: ., args: { TORCH_INDEX: "${TORCH_INDEX:-}" } }
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file:
    - { path: nearplane.env, required: false }
  environment:
    NEARPLANE_DATABASE_URL: postgresql+psycopg://nearplane@postgres/nearplane
    PGPASSWORD: ${POSTGRES_PASSWORD:?Put a secret of your own in .env}
    NEARPLANE_STORAGE_URL: s3://nearplane
    NEARPLANE_STORAGE_OPTIONS: >-
      {"endpoint": "http://s3:8333", "access_key_id": "nearplane",
      "secret_access_key": "${S3_SECRET:?Put a secret of your own in .env}"}
    NEARPLANE_IMPORT_FOLDERS: '["/footage"]'
  depends_on:
    postgres: { condition: service_healthy }
    s3: { condition: service_healthy }

x-footage: &footage ${FOOTAGE:-./footage}:/footage:ro

x-checks: &checks
  interval: 15s
  timeout: 10s
  retries: 4
  start_period: 60s

services:
  api:
    <<: *nearplane
    command: [nearplane, serve, --no-worker, --host, 0.0.0.0]
    ports: ["${LISTEN:-127.0.0.1:8000}:8000"]
    volumes: [api-data:/data, models:/models, *footage]
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]

  worker:
    <<: *nearplane
    command: [nearplane, worker]
    volumes: [worker-data:/data, models:/models, *footage]
    healthcheck:
      <<: *checks
      test: [CMD, nearplane, worker, --check]

  postgres:
    image: postgres:17
    restart: unless-stopped
    # Without keepalives, the locks of a machine that vanished would stay for hours.
    command: >-
      postgres -c max_connections=300
      -c tcp_keepalives_idle=10 -c tcp_keepalives_interval=5 -c tcp_keepalives_count=3
    shm_size: 256mb
    environment:
      POSTGRES_USER: nearplane
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put a secret of your own in .env}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      <<: *checks
      # Over TCP, since the first start runs a set-up server on the socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, nearplane]

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    # Only the S3 port asks for keys, so the others stay on the container's own loopback. Its gRPC
    # twin, 18333, cannot be bound apart from it: never publish that one.
    command: >-
      server -dir=/data -ip=127.0.0.1 -s3 -s3.ip.bind=0.0.0.0 -s3.port.iceberg=0
      -volume.max=0 -master.volumeSizeLimitMB=1024 -master.volumePreallocate=false
    environment:
      AWS_ACCESS_KEY_ID: nearplane
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?Put a secret of your own in .env}
    stop_grace_period: 1m # It waits 10 s before it closes its files, and Docker allows 10 in all.
    volumes: [s3:/data]
    healthcheck:
      <<: *checks
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]

volumes:
  api-data:
  worker-data:
  models:
  postgres:
  s3:
