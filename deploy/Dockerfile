# In a checkout:          docker build -f deploy/Dockerfile -t tenon .
# In an unpacked archive: docker build -f deploy/Dockerfile -t tenon --build-arg BINARY=archive .
ARG BINARY=checkout

FROM docker.io/library/node:22-bookworm-slim AS node

FROM docker.io/library/rust:1.95-bookworm AS checkout
COPY --from=node /usr/local /opt/node
ENV PATH=$PATH:/opt/node/bin TENON_BUILD_CONSOLE=require
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry --mount=type=cache,target=/source/target \
    cargo build --release --locked --package=tenon && cp target/release/tenon /tenon

FROM scratch AS archive
COPY tenon /tenon

FROM ${BINARY} AS binary

FROM docker.io/library/debian:bookworm-slim
# A new volume takes its owner from the folder that it covers. A cluster mounts one at `shared`.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap ca-certificates tini \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 tenon \
    && useradd --uid 10001 --gid tenon --home-dir /var/lib/tenon --shell /usr/sbin/nologin tenon \
    && install -d -o tenon -g tenon -m 0700 /var/lib/tenon /var/lib/tenon/shared
COPY --from=binary /tenon /usr/local/bin/tenon
ENV TENON_DATA=/var/lib/tenon TENON_LISTEN=0.0.0.0:7878
USER 10001:10001
VOLUME /var/lib/tenon
EXPOSE 7878/tcp 7878/udp
# It finds the host through the data folder, so it holds for any port, and with TLS.
HEALTHCHECK --interval=15s --start-period=2m CMD ["tenon", "workspace", "list"]
ENTRYPOINT ["tini", "--", "tenon"]
CMD ["serve"]
