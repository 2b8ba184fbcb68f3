FROM node:24-bookworm-slim AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm pack && mv shoal-*.tgz shoal.tgz

FROM node:24-bookworm-slim
# With the lock file beside it, the package gets the dependencies that it was tested with.
COPY --from=build /src/shoal.tgz /src/package-lock.json /opt/shoal/
# The cache that this mount keeps stays out of the image.
RUN --mount=type=cache,target=/root/.npm \
  npm install --prefix /opt/shoal --ignore-scripts /opt/shoal/shoal.tgz
# A new volume takes its owner from the folder that it is mounted on.
RUN install -d -o 1000 -g 1000 /data
ENV PATH=/opt/shoal/node_modules/.bin:/usr/local/bin:/usr/bin:/bin
ENV SHOAL_HOST=0.0.0.0 SHOAL_PORT=50051
# The image's user "node", by number, so that an orchestrator can tell that it is not root.
USER 1000:1000
WORKDIR /data
EXPOSE 50051 5439 8439
HEALTHCHECK --interval=10s --timeout=10s --start-period=60s CMD ["shoal", "health"]
ENTRYPOINT ["shoal"]
CMD ["serve", "--data", "/data"]
