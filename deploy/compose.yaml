# docker compose -f deploy/compose.yaml up -d
#
# Serves on port 50051 with TLS and tokens, which the first start makes. See docs/deployment.md.
name: somd

x-confined: &confined
  image: somd
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  secrets:
    <<: *confined
    build: ..
    # SOM_HOSTS: the names and addresses under which other machines reach this one.
    command: somd-secrets /secrets somd ${SOM_HOSTS:-}
    network_mode: none
    healthcheck: { disable: true }
    volumes: ["secrets:/secrets"]

  somd:
    <<: *confined
    depends_on:
      secrets: { condition: service_completed_successfully }
    restart: unless-stopped
    stop_grace_period: 60s
    # somd takes its memory budget from this.
    mem_limit: ${SOM_MEMORY:-4g}
    ports: ["${SOM_PORT:-50051}:50051"]
    environment:
      SOMD_TLS_CERT: /secrets/tls.crt
      SOMD_TLS_KEY: /secrets/tls.key
      SOMD_TOKEN_FILE: /secrets/tokens
      # Not published: for other containers on this network.
      SOMD_METRICS_LISTEN: 0.0.0.0:9464
      # For `docker compose exec somd som ...`.
      SOM_SERVER: localhost:50051
      SOM_TLS_CA: /secrets/tls.crt
      SOM_TOKEN_FILE: /secrets/tokens
    volumes: ["data:/data", "secrets:/secrets:ro"]
    tmpfs: ["/tmp:size=64m"]
    logging:
      driver: local

volumes:
  data:
  secrets:
