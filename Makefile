MODULES := . $(patsubst %/go.mod,%,$(wildcard bench/go.mod))

# The conformance suite lies outside the checkout.
SUITE ?= ../shared/conformance
ENGINE := $(CURDIR)/tutti
STANDARD := '^(basic|scopes|structured|cfpatterns)/'

FUZZTIME ?= 15s

# It is not named default.pgo, or "go test ./..." would compile everything a second time.
PGO ?= cmd/tutti/cpu.pgo

.PHONY: build test lint conformance cross promise bench pgo fuzz

build:
	go build -pgo=$(PGO) -o "$(ENGINE)" ./cmd/tutti

test:
	go test -race ./...

# -n gives the pinned linter's path: -modfile cannot be used in bench/'s workspace.
lint:
	set -e; linter=$$(go tool -modfile=tools/go.mod -n golangci-lint); \
	for module in $(MODULES); do \
		(cd $$module && "$$linter" run ./... && go vet ./...); \
	done
	cd internal/console && npm ci --no-audit --no-fund && npm run check

conformance: build
	cd "$(SUITE)" && ./run runtime -engine "$(ENGINE)" -only $(STANDARD)
	cd "$(SUITE)" && ./run runtime -engine "$(ENGINE)" -only $(STANDARD) -restart
	cd "$(SUITE)" && ./run runtime -engine "$(ENGINE)" -only '^errors/' -- --validate partners --partner-timeout 5s
	cd "$(SUITE)" && ./run static -engine "$(ENGINE)" -serve
	.ci/on-postgres "$(SUITE)" "$(ENGINE)" -only $(STANDARD)
	.ci/on-hosts "$(ENGINE)" "$(SUITE)" -only $(STANDARD)

# Go turns cgo off for a system other than its own, so this also shows that none is needed.
cross:
	set -e; for target in linux/amd64 darwin/arm64 windows/amd64; do \
		GOOS=$${target%/*} GOARCH=$${target#*/} go build -o /dev/null ./cmd/tutti; \
	done

# Adds what is newly offered to the lists in the folder api.
promise:
	TUTTI_PROMISE=1 go test -count=1 -run Promise ./api ./cli

bench:
	go test -run '^$$' -bench . -benchmem ./...

# Renews the profile by which the compiler optimises the command.
pgo:
	set -e; export TUTTI_PROFILES=$$(mktemp -d); trap 'rm -rf "$$TUTTI_PROFILES"' EXIT; \
	go build -tags profile -trimpath -o "$$TUTTI_PROFILES/tutti" ./cmd/tutti; \
	go run -C bench . -engine "$$TUTTI_PROFILES/tutti" -only ', (in memory|durable)$$|^compute|flat out'; \
	go tool pprof -proto "$$TUTTI_PROFILES"/*.prof >cmd/tutti/cpu.pgo

# go test fuzzes only one target at a time.
fuzz:
	set -e; for package in $$(go list ./...); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) $$package; \
		done; \
	done
