GOLANGCI_LINT := v2.15.0
VERSION ?= $(shell git describe --tags --abbrev=0 2>/dev/null || echo v0.0.0)
COMMIT := $(shell git describe --always --dirty --abbrev=12 --exclude='*' 2>/dev/null || echo unknown)
LDFLAGS := -X 'github.com/indoubt/indoubt/scenarios.version=$(VERSION) commit $(COMMIT)'
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
# The race detector needs a C compiler.
RACE := $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)
SHA256 := $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)
BENCH ?= .
PKG ?= ./...

.PHONY: build run run-relay run-ingest test lint bench fuzz dist clean

build:
	CGO_ENABLED=0 go build -ldflags "$(LDFLAGS)" -o bin/indoubt ./cmd/indoubt

run: run-relay run-ingest

run-relay: build
	bin/indoubt run

run-ingest: build
	bin/indoubt run --target builtin:ingest --out indoubt-report-ingest

test:
	@left=$$(mktemp -d); \
	INDOUBT_LEFT_OUT=$$left go test $(RACE) -vet=off -count=1 -timeout 20m $(PKG); status=$$?; \
	find $$left -type f -exec cat {} + | sort; rm -r $$left; \
	$(if $(RACE),,echo "left out: the race detector needs a C compiler";) \
	exit $$status

lint: .tools/$(GOLANGCI_LINT)/golangci-lint
	CGO_ENABLED=0 $< run --timeout 20m ./...

.tools/$(GOLANGCI_LINT)/golangci-lint:
	CGO_ENABLED=0 GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT)

bench:
	CGO_ENABLED=0 go test -p 1 -run '^$$' -bench '$(BENCH)' -timeout 90m $(PKG)

FUZZTIME ?= 2m
fuzz:
	@git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | while IFS=': ' read -r file _ name; do \
		echo "$$name"; go test -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) "./$${file%/*}" || exit 1; \
	done

dist:
	rm -rf dist
	@for platform in $(PLATFORMS); do \
		name=indoubt-$(VERSION)-$${platform%/*}-$${platform#*/}; echo "dist/$$name.tar.gz"; \
		CGO_ENABLED=0 GOOS=$${platform%/*} GOARCH=$${platform#*/} \
			go build -trimpath -ldflags "-s -w $(LDFLAGS)" -o dist/$$name/bin/indoubt ./cmd/indoubt && \
		cp -R LICENSE README.md CHANGELOG.md docs dist/$$name/ && \
		git ls-files 'examples/*/*' '*/debian-image.sh' ':!examples/testdata' | tar -cf - -T - | tar -xf - -C dist/$$name && \
		tar -czf dist/$$name.tar.gz -C dist $$name && rm -r dist/$$name || exit 1; \
	done
	cd dist && $(SHA256) *.tar.gz > SHA256SUMS

clean:
	rm -rf bin dist .tools indoubt-report indoubt-report-ingest indoubt-report-specs
