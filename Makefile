GOLANGCI_LINT_VERSION := 2.12.2
LINT_HOME := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/screenrelay/golangci-lint-$(GOLANGCI_LINT_VERSION)
GOLANGCI_LINT := $(LINT_HOME)/bin/golangci-lint

.PHONY: build quick test test-go lint lint-go lint-js cross dist bench deps

build:
	CGO_ENABLED=0 go build -o bin/screenrelay ./cmd/screenrelay

# For the edit loop: vet, and the tests that need nothing but Go. With -short, internal/rig skips the others.
quick:
	go vet ./...
	go test -short -vet=off -timeout 2m ./...

# Installs what is missing, and runs every check. Linting is niced, so it only takes the time that the tests spend waiting.
test:
	$(MAKE) --no-print-directory -j4 test-go lint cross

# The race detector watches all of the product, but not the insides of other people's codecs. List no package that
# uses sync.Map or atomic.Pointer: the linker may take its unwatched copy for everyone, who then get false reports.
UNWATCHED := image/... compress/... hash/adler32 hash/crc32 encoding/base64 math/rand/v2 github.com/klauspost/compress/flate \
	github.com/go-json-experiment/json/jsontext github.com/go-json-experiment/json/internal/jsonwire
# Only a debugger reads DWARF.
TEST_GCFLAGS := -gcflags=all=-dwarf=false $(foreach packages,$(UNWATCHED),-gcflags='$(packages)=-dwarf=false -race=false')
# The race detector would wait a second at the end of each package, and map its memory anew for every picture.
export GORACE := atexit_sleep_ms=0 clear_shadow_mmap_threshold=67108864

# golangci-lint runs vet. Most tests wait on other programs, so two cores carry six
# packages. Those that wait longest go first, and those that only compute fill the end.
test-go: deps
	go test -race -vet=off $(TEST_GCFLAGS) -timeout 14m -p 6 ./e2e/viewer ./e2e/agent ./e2e/peers ./e2e/... \
		./relay/internal/gate ./transports/... ./rfb ./...

lint: lint-go lint-js

lint-go: $(GOLANGCI_LINT)
	CGO_ENABLED=0 nice -n 19 $(GOLANGCI_LINT) run

lint-js: node_modules/.package-lock.json
	npx eslint --max-warnings 0 .
	npx tsc
	npx tsc -p examples

# The binary is thrown away, and compiles in half the time unoptimised.
cross:
	CGO_ENABLED=0 GOARCH=arm64 GOGC=400 nice -n 19 go build -gcflags='all=-N -l -dwarf=false' -o /dev/null ./cmd/screenrelay

# Release files in dist/. VERSION=1.2.3 overrides the version that git gives.
dist:
	GOFLAGS="$$(go env GOFLAGS) -trimpath" deploy/dist

bench: deps
	.ci/unpack-footage
	go run ./bench

deps: node_modules/.package-lock.json
	.ci/install-packages
	.ci/install-kubernetes

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --no-audit --no-fund

# Compiling the linter takes minutes, so conda-forge's build comes first.
$(GOLANGCI_LINT):
	{ command -v micromamba && micromamba create -q -y -p $(LINT_HOME) --override-channels -c conda-forge golangci-lint=$(GOLANGCI_LINT_VERSION); } || \
		CGO_ENABLED=0 GOBIN=$(@D) nice -n 19 go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_LINT_VERSION)
