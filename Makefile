GOLANGCI_LINT ?= golangci-lint
CONTROLLER_GEN = go tool -modfile=tools/go.mod controller-gen

.PHONY: build test lint bench generate

# The commands, into bin/.
build:
	go build -o bin/ ./cmd/...

# Needs Java and Maven; fetches Kafka, Kubernetes and Helm on first use.
# -count=1 because Go's test cache does not see the sources of the binaries that tests build and run.
test:
	go test -count=1 -timeout 20m ./...

lint:
	$(GOLANGCI_LINT) run ./...

# Fails when a limit is missed. For the options: make bench BENCH_FLAGS=-h
bench:
	go run ./bench $(BENCH_FLAGS)

# Deep copies and CRDs, from api/. The chart holds a copy of the CRDs, since Helm reads nothing outside it.
generate:
	go generate ./...
	$(CONTROLLER_GEN) object crd:allowDangerousTypes=true paths=./api/... output:crd:dir=deploy/crds
	rm -rf deploy/chart/definitions
	cp -R deploy/crds deploy/chart/definitions
