# A leader, Redis and any number of compute nodes. docs/deployment.md lists the variables.
name: shoal

x-shoal: &shoal
  build: .
  init: true
  restart: unless-stopped
  # Ten seconds more than SHOAL_DRAIN_TIMEOUT, for the process to clear up.
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["data:/data"]

x-cluster: &cluster
  SHOAL_CLUSTER_SECRET: ${SHOAL_CLUSTER_SECRET:?set it to a long random text}
  SHOAL_DATA: ${SHOAL_DATA:-/data}
  SHOAL_DRAIN_TIMEOUT: 20

services:
  leader:
    <<: *shoal
    command:
      [serve, --nodes, "0", --pg-port, "5439", --http-port, "8439", --redis, "redis://redis:6379"]
    environment:
      <<: *cluster
      SHOAL_ADMIN_PASSWORD: ${SHOAL_ADMIN_PASSWORD:?set it to the password for the user admin}
      SHOAL_REDIS_PASSWORD: &redis-password ${SHOAL_REDIS_PASSWORD:?set it to a long random text}
      SHOAL_HTTP_ALLOW_HOST: ${SHOAL_HTTP_ALLOW_HOST:-leader}
      # Passed on only if they are set. Nodes get them from the leader.
      AWS_ACCESS_KEY_ID:
      AWS_SECRET_ACCESS_KEY:
      AWS_SESSION_TOKEN:
      AWS_REGION:
      AWS_ENDPOINT_URL_S3:
    ports:
      - ${SHOAL_PUBLISH_HOST:-127.0.0.1}:50051:50051
      - ${SHOAL_PUBLISH_HOST:-127.0.0.1}:5439:5439
      - ${SHOAL_PUBLISH_HOST:-127.0.0.1}:8439:8439
    depends_on:
      redis: { condition: service_healthy }

  compute:
    <<: *shoal
    command: [compute, --leader, "leader:50051"]
    environment:
      <<: *cluster
      # Left to itself, each node would take all the cores and most of the memory of the machine.
      SHOAL_SLICES: ${SHOAL_SLICES:-2}
      SHOAL_MEMORY_LIMIT: ${SHOAL_MEMORY_LIMIT:-2GB}
    scale: 2
    depends_on:
      leader: { condition: service_healthy }

  redis:
    image: redis:7-bookworm
    user: redis
    restart: unless-stopped
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # It holds only compiled code, so it saves nothing and may forget anything.
    command:
      [
        redis-server,
        --save,
        "",
        --maxmemory,
        256mb,
        --maxmemory-policy,
        allkeys-lru,
        --requirepass,
        *redis-password,
      ]
    environment:
      REDISCLI_AUTH: *redis-password
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 5s

volumes:
  data:
