GOLANGCI_LINT_VERSION := 2.15.0
TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/screenrelay/bin
GOLANGCI_LINT := $(TOOLS)/golangci-lint

.PHONY: build test test-go lint lint-go lint-js cross dist bench deps golangci-lint

build:
	CGO_ENABLED=0 go build -o bin/screenrelay ./cmd/screenrelay

# Installs what is missing, and runs every check. Linting is niced, so it only takes the time that the tests spend waiting.
test:
	$(MAKE) --no-print-directory -j4 test-go lint cross

# golangci-lint runs vet.
test-go: deps
	go test -race -vet=off -timeout 14m ./...

lint: lint-go lint-js

lint-go: golangci-lint
	CGO_ENABLED=0 nice -n 19 $(GOLANGCI_LINT) run

lint-js: node_modules/.package-lock.json
	npx eslint --max-warnings 0 .
	npx tsc

cross:
	CGO_ENABLED=0 GOARCH=arm64 nice -n 19 go build -o /dev/null ./cmd/screenrelay

# Release files in dist/. VERSION=1.2.3 overrides the version that git gives.
dist:
	GOFLAGS="$$(go env GOFLAGS) -trimpath" deploy/dist

bench: deps
	go run ./bench

deps: node_modules/.package-lock.json
	.ci/install-packages

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --no-audit --no-fund

golangci-lint:
	@$(GOLANGCI_LINT) version --short 2>/dev/null | grep -qxF $(GOLANGCI_LINT_VERSION) || \
		CGO_ENABLED=0 GOBIN=$(TOOLS) nice -n 19 go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_LINT_VERSION)
