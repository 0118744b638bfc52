ARG BUILDER=golang:1.26

# The builder runs on the machine's own platform and cross-compiles.
FROM --platform=$BUILDPLATFORM ${BUILDER} AS build
ARG TARGETARCH
ARG VERSION=devel
ARG COMMIT
ARG CLI=github.com/knvet/knvet/internal/cli
# RUN uses no shell, so what varies reaches go through its environment.
ENV CGO_ENABLED=0 GOOS=linux GOARCH=${TARGETARCH} \
    GOFLAGS="-trimpath '-ldflags=-s -w -X ${CLI}.version=${VERSION} -X ${CLI}.commit=${COMMIT}'"
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    ["/usr/local/go/bin/go", "build", "-o", "/out/knvet", "."]
WORKDIR /out/crds

FROM scratch
# kpt and kustomize ask for the user by name: --user nobody.
COPY --from=build /etc/passwd /etc/passwd
# For knvet snapshot, where a public authority signs the cluster's certificate.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/ /
# Empty here. An image built on this one copies its CRDs in.
ENV KNVET_CRDS=/crds
# A number, so that Kubernetes can verify runAsNonRoot.
USER 65534:65534
ENTRYPOINT ["/knvet"]
