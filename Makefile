GOLANGCI_LINT ?= golangci-lint

.PHONY: build test lint bench generate

# The commands, into bin/.
build:
	go build -o bin/ ./cmd/...

# Needs Java and Maven. -count=1 because Go's test cache does not see
# the sources of the binaries that tests build and run.
test:
	go test -count=1 -timeout 20m ./...

lint:
	$(GOLANGCI_LINT) run ./...

# Fails when a limit is missed. For the options: make bench BENCH_FLAGS=-h
bench:
	go run ./bench $(BENCH_FLAGS)

generate:
	go generate ./...
