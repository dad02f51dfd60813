# From the repository's root:
#   docker build -f deploy/Dockerfile -t screenrelay .                            the relay alone
#   docker build -f deploy/Dockerfile -t screenrelay-desktop --target desktop .   with a desktop

FROM docker.io/library/golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
RUN CGO_ENABLED=0 go build -buildvcs=false -trimpath -ldflags "-s -w -X main.release=$VERSION" -o /screenrelay ./cmd/screenrelay
RUN mkdir -p /skeleton/state

FROM docker.io/library/debian:bookworm-slim AS desktop
COPY --from=build /screenrelay /usr/bin/screenrelay
RUN screenrelay screen install -y --state-dir /tmp/install \
    && apt-get install -y --no-install-recommends ca-certificates tini \
    && rm -rf /tmp/install /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home --shell /bin/bash bot
USER 1000:1000
WORKDIR /home/bot
ENV HOME=/home/bot SCREENRELAY_LISTEN=0.0.0.0:6080
VOLUME /home/bot
EXPOSE 6080 6080/udp
ENTRYPOINT ["tini", "--", "screenrelay"]
CMD ["up"]

FROM scratch AS relay
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /screenrelay /usr/bin/screenrelay
COPY --from=build --chown=1000:1000 /skeleton /
USER 1000:1000
ENV PATH=/usr/bin SCREENRELAY_STATE_DIR=/state SCREENRELAY_LISTEN=0.0.0.0:6080
VOLUME /state
EXPOSE 6080 6080/udp
ENTRYPOINT ["screenrelay"]
CMD ["serve"]
