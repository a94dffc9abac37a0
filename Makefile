MODULES := . $(patsubst %/go.mod,%,$(wildcard bench/go.mod))

# The conformance suite lies outside the checkout.
SUITE ?= ../shared/conformance
ENGINE := $(CURDIR)/tutti
STANDARD := '^(basic|scopes|structured|cfpatterns)/'

FUZZTIME ?= 15s

.PHONY: build test lint conformance bench fuzz

build:
	go build -o "$(ENGINE)" ./cmd/tutti

test:
	go test -race ./...

# -n gives the pinned linter's path: -modfile cannot be used in bench/'s workspace.
lint:
	set -e; linter=$$(go tool -modfile=tools/go.mod -n golangci-lint); \
	for module in $(MODULES); do \
		(cd $$module && "$$linter" run ./... && go vet ./...); \
	done

conformance: build
	cd "$(SUITE)" && ./run runtime -engine "$(ENGINE)" -only $(STANDARD)
	cd "$(SUITE)" && ./run runtime -engine "$(ENGINE)" -only $(STANDARD) -restart
	cd "$(SUITE)" && ./run runtime -engine "$(ENGINE)" -only '^errors/' -- --validate partners --partner-timeout 5s
	cd "$(SUITE)" && ./run static -engine "$(ENGINE)" -serve

bench:
	go test -run '^$$' -bench . -benchmem ./...

# go test fuzzes only one target at a time.
fuzz:
	set -e; for package in $$(go list ./...); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) $$package; \
		done; \
	done
