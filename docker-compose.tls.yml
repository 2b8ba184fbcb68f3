# Turns TLS on: docker compose -f docker-compose.yml -f docker-compose.tls.yml up
x-tls: &tls
  environment:
    SHOAL_TLS_CERT: /tls/cert.pem
    SHOAL_TLS_KEY: /tls/key.pem
    SHOAL_TLS_CA: /tls/ca.pem
  volumes:
    - ${SHOAL_TLS_DIR:?set it to a folder with cert.pem, key.pem and ca.pem}:/tls:ro

services:
  leader: *tls
  compute: *tls
