ARG BASE=debian:bookworm-slim

FROM ${BASE} AS build
WORKDIR /src
COPY . .
RUN ./dev package

FROM ${BASE}
COPY --from=build /src/build/meshmark_*.deb /tmp/
RUN apt-get update -qq \
    && apt-get install -y -qq --no-install-recommends /tmp/meshmark_*.deb \
    && rm -rf /tmp/*.deb /var/lib/apt/lists/* /var/cache/apt \
    && useradd --system --uid 10001 --home-dir /data meshmark \
    && install -d -o meshmark -m 700 /data
USER 10001
ENV MESHMARK_HOST=0.0.0.0 MESHMARK_PORT=8080 MESHMARK_DATA=/data MESHMARK_CACHE=/data/cache
VOLUME /data
EXPOSE 8080
HEALTHCHECK CMD ["bash", "-c", "exec 3<>/dev/tcp/127.0.0.1/$MESHMARK_PORT && printf 'GET /api/v1/health HTTP/1.0\\r\\n\\r\\n' >&3 && grep -q '\"ok\"' <&3"]
ENTRYPOINT ["meshmark"]
CMD ["serve"]
