GO ?= go
TOOLS := $(CURDIR)/.tools
LINT_VERSION := 2.12.2
GOLANGCI_LINT ?= $(TOOLS)/lint/bin/golangci-lint
ACTIONLINT_VERSION := 1.7.12
ACTIONLINT ?= $(TOOLS)/actionlint/bin/actionlint
# A cache that two checkouts share reports the findings of one in the other, past any exclusion.
export GOLANGCI_LINT_CACHE := $(TOOLS)/lint-cache
CONTROLLER_GEN := $(GO) run sigs.k8s.io/controller-tools/cmd/controller-gen@v0.20.1

.PHONY: build example test quick race soak lint format generate bench fuzz demo dist

build:
	$(GO) build -o bin/nodefit ./cmd/nodefit

# The example has a fault to find, so exit status 1 is the right answer.
example: build
	bin/nodefit check examples/invisible-policy; test $$? = 1

# The tests with a control plane mostly wait, so more of them run at once than there may be cores.
test:
	$(GO) test -timeout 40m -parallel 4 ./...

quick:
	$(GO) test -short ./...

race:
	$(GO) test -race -short ./internal/controller/...
	$(GO) test -race ./internal/controller/karpenter ./internal/allocator ./internal/fit ./internal/policy ./internal/arm

# The provider's simulation and the launchers' fault runs, with many more seeds than the tests have.
soak:
	$(GO) test -race -timeout 60m ./internal/controller/karpenter -run Leaked -runs 1000
	$(GO) test -timeout 60m ./internal/controller/launcher -run Leaked -runs 200

# actionlint checks action.yml, but not its steps, through the workflow that uses it.
lint: $(GOLANGCI_LINT) $(ACTIONLINT)
	$(GO) vet ./...
	$(GOLANGCI_LINT) run
	$(ACTIONLINT)

$(TOOLS)/lint/bin/golangci-lint:
	if command -v micromamba >/dev/null; then micromamba create -y -q -p $(TOOLS)/lint -c conda-forge golangci-lint=$(LINT_VERSION); \
	else GOBIN=$(TOOLS)/lint/bin $(GO) install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION); fi

$(TOOLS)/actionlint/bin/actionlint:
	if command -v micromamba >/dev/null; then micromamba create -y -q -p $(TOOLS)/actionlint -c conda-forge actionlint=$(ACTIONLINT_VERSION); \
	else GOBIN=$(TOOLS)/actionlint/bin $(GO) install github.com/rhysd/actionlint/cmd/actionlint@v$(ACTIONLINT_VERSION); fi

format: $(GOLANGCI_LINT)
	$(GOLANGCI_LINT) fmt

generate:
	$(CONTROLLER_GEN) object crd paths=./api/... output:crd:dir=api/crds
	NODEFIT_UPDATE=1 $(GO) test ./test -run Generated
	NODEFIT_UPDATE=1 $(GO) test ./internal/explain -run Generated

bench: build
	$(GO) test -p 1 -timeout 60m -run '^$$' -bench . -benchtime 1x ./...

fuzz:
	$(GO) test ./internal/policy -run '^$$' -fuzz . -fuzztime 30s
	$(GO) test ./internal/explain -run '^$$' -fuzz . -fuzztime 30s

demo: build
	$(GO) run ./test/demo

dist:
	.ci/dist $(foreach os,linux darwin windows,$(os)/amd64 $(os)/arm64)
