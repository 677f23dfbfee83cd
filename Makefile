GOLANGCI_LINT ?= golangci-lint
CONTROLLER_GEN = go tool -modfile=tools/go.mod controller-gen

.PHONY: build dist test soak lint bench generate

# The commands, into bin/.
build:
	go build -o bin/ ./cmd/...

# Archives, a .deb, the chart, the install file and checksums, into dist/. For the options: make dist DIST_FLAGS=-h
dist:
	go run ./release $(DIST_FLAGS)

# Needs Java and Maven; fetches Kafka, Kubernetes and Helm on first use.
# -count=1 because Go's test cache does not see the sources of the binaries that tests build and run.
test:
	go test -count=1 -timeout 20m ./...

# What takes too long for every commit. Starts no server. See docs/reliability.md.
HISTORIES ?= 10000
FUZZTIME ?= 20s
soak:
	go test -count=1 -timeout 1h ./test/model -run Histories -v -histories $(HISTORIES)
	go test -count=1 -timeout 1h ./test/model -run BrokenGuard -v -mutants -histories 2000
	grep -rEo --include='*_test.go' '^func Fuzz[A-Za-z0-9]+' internal | sed 's|/[^/]*:func||' | while read -r dir target; do \
		go test ./$$dir -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) || exit 1; \
	done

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
