# From the repository's root: docker build -f deploy/Dockerfile -t tollgate .
FROM golang:1.27 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
# nodev omits the dev and demo commands, and the Ethereum node and databases that they embed.
RUN make release TAGS=nodev

# Alpine provides the root certificates, wget for the health check and sleep for the preStop hook.
FROM alpine:3
COPY --from=build /src/bin/tollgate /usr/local/bin/tollgate
USER 65532:65532
EXPOSE 8402 8403
ENTRYPOINT ["tollgate"]
CMD ["serve", "--config", "/etc/tollgate/tollgate.yaml"]
