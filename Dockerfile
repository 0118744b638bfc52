ARG BUILDER=golang:1.26

# The builder runs on the machine's own platform and cross-compiles.
FROM --platform=$BUILDPLATFORM ${BUILDER} AS build
# Without GOROOT, go-licenses takes every package for the standard library.
ENV CGO_ENABLED=0 GOROOT=/usr/local/go
WORKDIR /src
COPY tools/go-licenses tools/go-licenses
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    ["/usr/local/go/bin/go", "build", "-C", "tools/go-licenses", "-trimpath", "-o", "/go-licenses", "tool"]

ARG TARGETARCH
ARG VERSION=devel
ARG COMMIT
ARG CLI=github.com/knvet/knvet/internal/cli
# RUN uses no shell, so what varies reaches go through its environment.
ENV GOOS=linux GOARCH=${TARGETARCH} \
    GOFLAGS="-trimpath '-ldflags=-s -w -X ${CLI}.version=${VERSION} -X ${CLI}.commit=${COMMIT}'"
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    ["/usr/local/go/bin/go", "build", "-o", "/out/knvet", "."]
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    ["/go-licenses", "save", ".", "--ignore", "github.com/knvet/knvet", "--save_path", "/out/licenses"]
WORKDIR /out/crds

FROM scratch
# kpt and kustomize ask for the user by name: --user nobody.
COPY --from=build /etc/passwd /etc/passwd
# knvet snapshot needs these for a cluster whose certificate a public authority signed.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/ /
COPY --from=build /usr/local/go/LICENSE /licenses/go/
# Empty here. An image built on this one copies its CRDs in.
ENV KNVET_CRDS=/crds
# A number, so that Kubernetes can verify runAsNonRoot.
USER 65534:65534
ENTRYPOINT ["/knvet"]
