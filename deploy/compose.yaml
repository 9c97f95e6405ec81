# fixtrail on PostgreSQL. Copy .env.example to .env first; docs/deploying.md has the rest.
name: fixtrail

services:
  fixtrail:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        TORCH_INDEX_URL: ${TORCH_INDEX_URL:?set it in deploy/.env, to the index of CPU wheels that PyTorch publishes}
    env_file: .env
    environment:
      FIXTRAIL_DATABASE_URL: postgresql://fixtrail@postgres/fixtrail
      # Only the host's own proxy may say who a visitor is. It arrives from the gateway of the network below.
      FORWARDED_ALLOW_IPS: ${NETWORK_PREFIX:-172.29.84}.1
      # Outside the URL, a password needs no escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    ports:
      - 127.0.0.1:8000:8000 # plain HTTP, for a proxy with TLS on this machine
    volumes:
      - data:/data
    networks: [private]
    depends_on:
      postgres:
        condition: service_healthy
    restart: unless-stopped
    stop_grace_period: 1m
    init: true # reaps what git leaves behind
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging: &logging
      driver: local # rotates

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: fixtrail
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
    networks: [private]
    healthcheck:
      # Over TCP: while it sets itself up, a passing server already answers on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, fixtrail]
      interval: 5s
      retries: 24
    restart: unless-stopped
    logging: *logging

networks:
  private:
    ipam:
      config:
        - subnet: ${NETWORK_PREFIX:-172.29.84}.0/24
          gateway: ${NETWORK_PREFIX:-172.29.84}.1

volumes:
  data:
  postgres:
