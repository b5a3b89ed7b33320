# Two nodes behind a load balancer, with the three servers that a cluster needs.
# docs/deploy.md says how to make the secrets.
name: tenon-cluster

x-node: &node
  image: ${TENON_IMAGE:-tenon}
  restart: unless-stopped
  depends_on:
    database: { condition: service_healthy }
    nats: { condition: service_started }
    blobs: { condition: service_started }
    bucket: { condition: service_completed_successfully }
  environment:
    TENON_DATABASE: ws://root:${DATABASE_PASSWORD:?see docs/deploy.md}@database:8000/tenon
    TENON_NATS: nats://nats:4222
    TENON_BLOBS: s3://tenon/blobs
    AWS_ENDPOINT: http://blobs:8333
    AWS_ALLOW_HTTP: "true"
    AWS_ACCESS_KEY_ID: tenon
    AWS_SECRET_ACCESS_KEY: ${BLOBS_PASSWORD:?see docs/deploy.md}
    TENON_MASTER_KEY: ${TENON_MASTER_KEY:?see docs/deploy.md}
    TENON_PUBLIC_URL: ${TENON_PUBLIC_URL:-http://127.0.0.1:7878}
    # The ranges that Docker makes its networks in. A node publishes no port.
    TENON_TRUSTED_PROXY: 172.16.0.0/12,192.168.0.0/16
    TENON_DRAIN_NOTICE: 3s
    TENON_DRAIN: 30s
  # Docker kills it after this, so it is longer than the notice and the drain.
  stop_grace_period: 48s
  networks: [default, servers]
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  node1:
    <<: *node
    volumes: [node1:/var/lib/tenon, shared:/var/lib/tenon/shared]

  node2:
    <<: *node
    volumes: [node2:/var/lib/tenon, shared:/var/lib/tenon/shared]

  balancer:
    image: docker.io/library/caddy:2.11
    restart: unless-stopped
    depends_on: [node1, node2]
    ports: [127.0.0.1:7878:7878]
    volumes: [./Caddyfile:/etc/caddy/Caddyfile:ro]

  database:
    image: docker.io/surrealdb/surrealdb:v3.3.5
    restart: unless-stopped
    command: [start, --bind, 0.0.0.0:8000, surrealkv:///data/tenon]
    # The image's own user cannot write to a new volume.
    user: root
    environment:
      SURREAL_USER: root
      SURREAL_PASS: ${DATABASE_PASSWORD:?see docs/deploy.md}
    healthcheck:
      test: [CMD, /surreal, is-ready, --endpoint, http://127.0.0.1:8000]
      interval: 5s
      retries: 24
    volumes: [database:/data]
    networks: [servers]

  nats:
    image: docker.io/library/nats:2.11
    restart: unless-stopped
    networks: [servers]

  blobs:
    image: docker.io/chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command: [mini, -dir=/data]
    environment:
      AWS_ACCESS_KEY_ID: tenon
      AWS_SECRET_ACCESS_KEY: ${BLOBS_PASSWORD:?see docs/deploy.md}
    volumes: [blobs:/data]
    networks: [servers]

  # It makes the bucket, unless that is there, and ends.
  bucket:
    image: docker.io/curlimages/curl:8.12.1
    depends_on: [blobs]
    command: >-
      --silent --show-error --retry 60 --retry-delay 1 --retry-all-errors
      --aws-sigv4 aws:amz:us-east-1:s3 --user tenon:${BLOBS_PASSWORD:?see docs/deploy.md}
      --header x-amz-content-sha256:UNSIGNED-PAYLOAD --request PUT http://blobs:8333/tenon
    networks: [servers]

networks:
  servers: { internal: true }

volumes:
  node1:
  node2:
  shared:
  database:
  blobs:
