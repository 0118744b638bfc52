# One set of flags for every go command, so that build, test, vet and lint share
# one cache: each other set costs a cold build of the Kubernetes libraries.
export CGO_ENABLED := 0
export GOFLAGS += -trimpath -buildvcs=false

VERSION   ?= $(shell git describe --tags --match 'v*' --dirty 2>/dev/null || echo devel)
COMMIT    ?= $(shell git rev-parse --short=12 HEAD 2>/dev/null)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
FUZZTIME  ?= 10m
ENGINE    ?= docker
# kpt looks for a name without a slash in its own catalogue.
IMAGE     ?= localhost/knvet:dev

MODULE  := github.com/knvet/knvet
CLI     := $(MODULE)/internal/cli
BUILD    = go build -ldflags '-s -w -X $(CLI).version=$(VERSION) -X $(CLI).commit=$(COMMIT)'
TOOLS   := bin/gator bin/kpt bin/kustomize bin/kubeconform bin/golangci-lint bin/go-licenses
# The modules that hold code; the others only pin a tool.
MODULES := . $(filter $(dir $(wildcard tools/*/*.go)),$(dir $(wildcard tools/*/go.mod)))
TAGS    := conformance

# Programs are phony too: go knows when they are up to date.
.PHONY: build bin/knvet $(TOOLS) flux demo test lint race cover fuzz bench speed docs conformance \
	image check-image dist check-install check-import check-workflows clean

build: bin/knvet

bin/knvet:
	$(BUILD) -o $@ .

$(TOOLS): bin/%:
	go build -C tools/$* -o ../../$@ tool

# Flux's three controllers. They need a later Go than knvet does, which go fetches.
flux:
	GOTOOLCHAIN=auto go build -C tools/flux -ldflags '-s -w' -o ../../bin/ tool

# The example is faulty, so success is knvet's exit status 1.
demo: bin/knvet
	bin/knvet vet testdata/examples/repository/...; test $$? -eq 1

# test/hosts builds its hosts too, but a cold build there counts against its timeout.
# make lint runs go vet, with all its checks.
test: bin/kpt bin/kustomize
	go test -vet=off ./...

lint: bin/golangci-lint
	gofmt -l . | (! grep .)
	set -e; for module in $(MODULES); do \
		go vet -C $$module -tags $(TAGS) ./...; \
		(cd $$module && "$(CURDIR)/$<" run --build-tags $(TAGS) ./...); \
	done
	$< run --config .golangci-changes.yml --build-tags $(TAGS) ./...

# SCRIPTS is a pattern for the directories of testdata/script.
race:
	CGO_ENABLED=1 go test -vet=off -race -timeout 50m -run 'TestScripts/($(SCRIPTS))' .
	CGO_ENABLED=1 go test -vet=off -race -timeout 20m ./internal/support/... ./internal/engine ./fn

# The share of knvet's statements that the scripts run.
cover:
	mkdir -p bin
	go test -vet=off -coverpkg ./internal/...,./rules/... -coverprofile bin/coverage.out .

# go test fuzzes one target of one package at a time, and left alone spends most of it shrinking inputs.
fuzz:
	set -e; git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | while read -r place target; do \
		go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 0 "./$${place%/*}"; \
	done

bench:
	go test -run '^$$' -bench . -benchmem -timeout 60m ./...

# REPOSITORIES are checkouts to time. With none, it times generated packages. SPEEDFLAGS=-cache times the cache.
speed: bin/knvet bin/kustomize bin/kubeconform
	go run ./internal/cmd/speed $(SPEEDFLAGS) $(REPOSITORIES)

docs:
	go run ./internal/cmd/gendocs

conformance: bin/knvet bin/gator bin/kpt bin/kustomize flux
	go test -tags conformance -count=1 -p 1 -timeout 60m ./test/conformance/...

image:
	$(ENGINE) build --build-arg VERSION=$(VERSION) --build-arg COMMIT=$(COMMIT) --tag $(IMAGE) $(IMAGE_FLAGS) .

# Needs buildah and root, but no container engine. The build in the image has no
# network, so bin/knvet fills the caches first.
check-image: bin/knvet bin/kpt bin/kustomize bin/go-licenses
	.ci/check-image

# Platforms differ in the modules that they link, so each gets its own licences.
# Without GOROOT, go-licenses takes every package for the standard library.
dist: bin/go-licenses
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; name=knvet_$(VERSION)_$${os}_$$arch; \
		GOOS=$$os GOARCH=$$arch $(BUILD) -o dist/$$name/ .; \
		GOOS=$$os GOARCH=$$arch GOROOT="$$(go env GOROOT)" $< save . --ignore $(MODULE) --save_path dist/$$name/licenses; \
		mkdir dist/$$name/licenses/go && cp "$$(go env GOROOT)/LICENSE" dist/$$name/licenses/go; \
		cp -R docs $(wildcard README* LICENSE* NOTICE*) dist/$$name; \
		if [ $$os = windows ]; then (cd dist && zip -qr $$name.zip $$name); \
		else tar -C dist -czf dist/$$name.tar.gz $$name; fi; \
		rm -r dist/$$name; \
	done
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) knvet_* >SHA256SUMS

check-install:
	.ci/check-install

check-import:
	.ci/check-import

# Needs micromamba.
check-workflows:
	.ci/check-workflows

clean:
	rm -rf bin dist
