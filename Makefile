GOLANGCI_LINT_VERSION := 2.12.2

BIN           := $(CURDIR)/bin
GOLANGCI_LINT := $(BIN)/golangci-lint-$(GOLANGCI_LINT_VERSION)
TOOL_SOURCES  := tools/go.mod tools/go.sum $(wildcard tools/*/*.go)
# Packages whose Generated tests check their files under deploy/, or write them with -rewrite.
GENERATORS    := ./internal/chart ./internal/olm

# The image needs a static binary. With one setting throughout, nothing is compiled twice.
export CGO_ENABLED ?= 0

.DEFAULT_GOAL := build
.PHONY: build install image catalog test fuzz simulate soak bench bench-failover generate verify vet lint cross help

build: ## Build bin/outrigger
	go build -o bin/ ./cmd/outrigger

install: ## Install outrigger where "go install" does, with the links that make it "kubectl outrigger"
	go install ./cmd/outrigger
	cd "$$(dirname "$$(go list -f '{{.Target}}' ./cmd/outrigger)")" && \
	ln -sf outrigger kubectl-outrigger && ln -sf outrigger kubectl_complete-outrigger

# Only the command line sets these, so that a stray variable in the environment pushes nothing.
IMAGE         :=
PUSH          :=
BUNDLE_IMAGE  :=
CATALOG_IMAGE :=
OPM_IMAGE     :=
NAMESPACE     :=

image: ## Build the image for amd64 and arm64 into dist/, or push it to IMAGE=registry/name[:tag]
	go run ./internal/image/mkimage -push "$$IMAGE"

catalog: ## Build the OLM bundle and catalog for IMAGE into dist/olm; PUSH=true pushes them
	go run ./internal/olm/mkcatalog -image "$$IMAGE" -bundle "$$BUNDLE_IMAGE" -catalog "$$CATALOG_IMAGE" \
		-base "$$OPM_IMAGE" -namespace "$$NAMESPACE" -push="$${PUSH:-false}"

# A package may start a control plane if it is under test/, or if it or its tests import the sandbox.
# Those run one at a time, after the others. Fewer garbage collections speed up compiler, linker and tests.
test: export GOGC ?= 400
test: ## Run all tests; pass flags for go test in TESTFLAGS
	@all=$$(go list -f '{{.ImportPath}} {{.Imports}} {{.TestImports}} {{.XTestImports}}' ./...) || exit; \
	cluster="^$$(go list -m)/test/|/internal/sandbox(/sandboxtest)?[] ]"; \
	run() { go test -vet=off -timeout 20m "$$@" $(TESTFLAGS); }; \
	run $$(echo "$$all" | grep -Ev "$$cluster" | cut -d ' ' -f 1); others=$$?; \
	run -p 1 $$(echo "$$all" | grep -E "$$cluster" | cut -d ' ' -f 1) && exit $$others

BENCH      :=
BENCHFLAGS :=
CONTROLLER :=

bench: $(if $(CONTROLLER),,build) ## Measure the controller, and the peer if there is one; BENCH picks parts, CONTROLLER a binary, BENCHFLAGS=-h lists more
	go run ./test/bench -controller "$(or $(CONTROLLER),bin/outrigger)" $(if $(BENCH),-parts "$(BENCH)") $(BENCHFLAGS)

RUNS    := 1000000
SEED    := 1
WORKERS  = $(shell getconf _NPROCESSORS_ONLN)

simulate: ## Play RUNS simulated stories under faults, with the seeds from SEED on, WORKERS at a time
	cd internal/sim && go test -vet=off -timeout 0 -run '^TestCampaign$$' -runs $(RUNS) -first $(SEED) -workers $(WORKERS)

DURATION := 30m
ROLLOUTS := 200
CORES    := 1

# The test bounds each of its own waits.
soak: ## Run ROLLOUTS under random commands and faults for DURATION, and judge every write; SEED picks them, CORES sets the load
	go test -count=1 -v -timeout 0 ./test/soak -soak.duration=$(DURATION) -soak.rollouts=$(ROLLOUTS) -soak.cores=$(CORES) -soak.seed=$(SEED)

bench-failover: ## Measure how soon every Rollout reacts again after a replica stops or dies
	go test -run '^$$' -bench Failover -benchtime 5x -timeout 20m ./test/ha

# "go test -fuzz" would compile every dependency again for coverage, so the flag goes to our own packages alone.
# Go's fuzzer now and then reports the end of FUZZTIME as a failure, with no input, so the log is what is judged.
FUZZTIME ?= 30s
FUZZ     ?= .
fuzz: ## Run each fuzz target that matches FUZZ for FUZZTIME; a failing input is left in its package's testdata
	@work=$$(mktemp -d) && trap 'rm -rf "$$work"' EXIT; failed=; \
	for dir in $$(grep -rl --include '*_test.go' '^func Fuzz' internal | xargs -n 1 dirname | sort -u); do \
		targets=$$(sed -n 's/^func \(Fuzz[A-Za-z0-9_]*\)(.*/\1/p' $$dir/*_test.go | grep -E '$(FUZZ)') || continue; \
		go test -c -vet=off -gcflags './internal/...=-d=libfuzzer' -o "$$work/test" ./$$dir || exit; \
		for target in $$targets; do \
			echo "$$dir $$target"; \
			(cd $$dir && "$$work/test" -test.run '^$$' -test.fuzz "^$$target\$$" -test.fuzztime $(FUZZTIME) -test.fuzzminimizetime 100x \
				-test.fuzzcachedir "$$(go env GOCACHE)/fuzz/$$(go list -m)/$$dir" -test.parallel 1) 2>&1 | tee "$$work/log"; \
			grep -Eqx 'PASS| *context deadline exceeded' "$$work/log" || failed="$$failed $$target"; \
		done; \
	done; \
	test -z "$$failed" || { echo "Failed:$$failed" >&2; exit 1; }

generate: bin/controller-gen bin/crdgen bin/apidoc ## Regenerate deep-copy code, the CRDs, the API reference and the files that are derived from them
	bin/controller-gen object paths=./api/...
	bin/crdgen ./api/v1alpha1 deploy/crds
	bin/apidoc api/v1alpha1 > bin/api.md && mv bin/api.md docs/api.md
	go test $(GENERATORS) -run Generated -rewrite

verify: bin/controller-gen bin/crdgen bin/apidoc ## Check that generated files and go.mod are current; changes nothing
	@fresh=$$(mktemp -d) && trap 'rm -rf "$$fresh"' EXIT && mkdir "$$fresh/crds" && \
	bin/controller-gen object paths=./api/v1alpha1 output:object:dir="$$fresh" && \
	bin/crdgen ./api/v1alpha1 "$$fresh/crds" && \
	bin/apidoc api/v1alpha1 > "$$fresh/api.md" && \
	if ! diff -u api/v1alpha1/zz_generated.deepcopy.go "$$fresh/zz_generated.deepcopy.go" || \
	   ! diff -ru deploy/crds "$$fresh/crds" || ! diff -u docs/api.md "$$fresh/api.md"; then \
		echo 'Generated files are out of date: run "make generate".' >&2; exit 1; \
	fi
	go test $(GENERATORS) -run Generated
	go mod tidy -diff
	go -C tools mod tidy -diff

# The linter vets tools/, whose dependencies would otherwise be analysed twice.
vet: ## Run go vet
	go vet ./...

lint: bin/golangci-lint-$(GOLANGCI_LINT_VERSION) ## Run golangci-lint, which also checks formatting
	"$(GOLANGCI_LINT)" run
	cd tools && "$(GOLANGCI_LINT)" run

cross: ## Check that the binary compiles for macOS and Windows
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 go build -o /dev/null ./cmd/outrigger
	CGO_ENABLED=0 GOOS=windows GOARCH=amd64 go build -o /dev/null ./cmd/outrigger

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-15s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

bin/controller-gen: $(TOOL_SOURCES)
	go -C tools build -o ../$@ sigs.k8s.io/controller-tools/cmd/controller-gen

bin/crdgen: $(TOOL_SOURCES)
	go -C tools build -o ../$@ ./crdgen

bin/apidoc: $(TOOL_SOURCES)
	go -C tools build -o ../$@ ./apidoc

# conda-forge's build arrives in seconds; compiling it takes minutes.
bin/golangci-lint-$(GOLANGCI_LINT_VERSION):
	@mkdir -p bin && work=$$(mktemp -d) && trap 'rm -rf "$$work"' EXIT && \
	echo "Installing golangci-lint $(GOLANGCI_LINT_VERSION) into bin/" && \
	if ! command -v micromamba >/dev/null || \
	   ! micromamba create --quiet --yes --prefix "$$work/env" --override-channels --channel conda-forge golangci-lint=$(GOLANGCI_LINT_VERSION); then \
		GOBIN="$$work/env/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_LINT_VERSION); \
	fi && \
	cp "$$work/env/bin/golangci-lint" $@
	ln -sf $(@F) bin/golangci-lint
