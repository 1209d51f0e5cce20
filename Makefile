GOLANGCI_LINT_VERSION := v2.16.0
GOLANGCI_LINT ?= bin/golangci-lint-$(GOLANGCI_LINT_VERSION)
NPM_CI := npm ci --ignore-scripts --no-audit --no-fund
# make lint runs every go vet check.
TEST := go test -vet=off -timeout 30m

# cgo checks signatures several times as fast. Linked statically, the binary still runs on any Linux.
ifeq ($(shell go env GOOS CGO_ENABLED),linux 1)
STATIC_TAGS := netgo osusergo
STATIC_FLAGS := -ldflags '-extldflags -static'
endif

.PHONY: build release dist demo test test-race lint contracts interop chaos chaos-short bench

build:
	go build -o bin/tollgate ./cmd/tollgate

# TAGS=nodev omits the dev and demo commands and their dependencies.
release:
	go build -trimpath -tags '$(STATIC_TAGS) $(TAGS)' $(STATIC_FLAGS) -o bin/tollgate ./cmd/tollgate

VERSION ?= $(shell git describe --tags --always --dirty)
DIST = tollgate-$(VERSION)-$(shell go env GOOS)-$(shell go env GOARCH)

# The archive has only files that git tracks, so that no key in the checkout can reach a release.
dist: release
	rm -rf bin/dist
	mkdir -p bin/dist/$(DIST)
	cp bin/tollgate bin/dist/$(DIST)/
	git archive -o bin/dist/files.tar HEAD README.md CHANGELOG.md docs deploy/kubernetes deploy/prometheus deploy/systemd
	cd bin/dist && tar -xf files.tar -C $(DIST) && tar -czf $(DIST).tar.gz $(DIST) && rm -r files.tar $(DIST)
	cd bin/dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) $(DIST).tar.gz > SHA256SUMS

demo: build
	bin/tollgate demo

# The end-to-end tests spend much of their time waiting, so four run in parallel even on two cores.
# Without symbol tables, the test binaries link much faster.
test:
	GOGC=400 $(TEST) -ldflags '-s -w' -parallel 6 ./...

# The race detector needs a C compiler, and about 12 GB of memory for the end-to-end tests.
test-race:
	CGO_ENABLED=1 $(TEST) -race -parallel 4 ./...

lint: $(GOLANGCI_LINT)
	go vet -tags interop,chaos,bench ./...
	$(GOLANGCI_LINT) run

contracts: contracts/node_modules
	go run ./contracts/build

interop: contracts/node_modules cmd/tollgate/interop/node_modules
	$(TEST) -tags interop -count=1 ./contracts/... ./cmd/tollgate/devstack/anvil
	$(TEST) -tags interop -count=1 -v ./cmd/tollgate/interop

# One run covers both payment flows. CHAOS_SEED sets its random seed, and CHAOS_CALLS its number of paid calls.
chaos: contracts/node_modules
	$(TEST) -tags chaos -count=1 -v -timeout 60m ./cmd/tollgate/chaos

chaos-short: contracts/node_modules
	CHAOS_SEED=402 CHAOS_CALLS=400 $(TEST) -tags chaos -count=1 -v -parallel 2 -skip Takeover ./cmd/tollgate/chaos

# BENCH selects benchmarks by name. docs/performance.md lists them, and the other variables.
bench: contracts/node_modules
	$(TEST) -tags bench -count=1 -v -timeout 120m -run '$(BENCH)' ./cmd/tollgate/bench

%/node_modules: %/package-lock.json
	cd $* && $(NPM_CI)
	touch $@

bin/golangci-lint-$(GOLANGCI_LINT_VERSION):
	GOBIN=$(CURDIR)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
	mv bin/golangci-lint $@
