# Each target installs what it lacks, or says what to install. ARGS adds flags to demo, unit, bench, soak, frontends, clients and wine.
export PATH := $(PATH):$(CURDIR)/.tools/bin
# The linter's cache holds absolute paths, so one shared with another checkout reports that checkout's files.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.cache/golangci-lint

.PHONY: build demo generate test unit models dom e2e race lint dist bench soak frontends conformance clients wine fuzz clean

build:
	go build -ldflags='-s -w' -o bin/ ./daemon/cmd/pillion

demo:
	@scripts/demo $(ARGS)

generate:
	go run ./protocol/gen
	go test ./daemon/internal/server -run SchemasAndTheReference -update

test: unit models dom e2e

# No browser, and no model SDKs, which take minutes to compile and seconds to link. The linter runs go vet.
# Many tests wait for child processes, so four at a time is quicker even on two cores.
unit:
	@scripts/ensure node
	go test -tags nomodels -vet=off -p 4 -parallel 4 $(ARGS) $$(go list -tags nomodels ./... | grep -v '/e2e')
	node_modules/.bin/vitest run --project unit

# The packages whose tests cover more with the model SDKs. A scripted server plays the model.
models:
	go test ./daemon/internal/task/llm ./daemon/internal/task/runner

# The page script's DOM modules, in one browser page and without the Go binary.
dom:
	@scripts/ensure browser
	@scripts/ensure node
	node_modules/.bin/vitest run --project dom

# One package at a time, because each runs real browsers.
e2e:
	@scripts/ensure browser
	@scripts/ensure node
	go test -count 1 -p 1 -timeout 30m ./e2e/...

# The short soak, with the race detector in the tests and in the binary.
race:
	@scripts/ensure browser
	go test -count 1 -race -tags nomodels -timeout 20m ./e2e/soak

lint:
	@scripts/ensure node
	@scripts/ensure linter
	golangci-lint run
	node_modules/.bin/biome check
	node_modules/.bin/tsc --noEmit
	node_modules/.bin/tsc -p daemon/plugins
	node_modules/.bin/tsc -p daemon/internal/script

dist:
	go run ./installer/dist

bench:
	@scripts/ensure browser
	@scripts/ensure bench
	go test -C e2e/bench -count 1 -timeout 0 -run SideBySide -v -measure $(ARGS)

soak:
	@scripts/ensure browser
	go test -C e2e/soak -count 1 -timeout 0 -v -full $(ARGS)

frontends:
	@scripts/ensure browser
	@scripts/ensure frontends
	@scripts/ensure apt python3.11-doc python-structlog-doc mkdocs-doc libssh-doc libcommons-io-java-doc libjson-glib-doc cargo-doc mkdocs mkdocs-material
	go test -C e2e/frontends -count 1 -timeout 20m -v -measure $(ARGS)

conformance:
	@scripts/ensure conformance
	go test -C e2e/conformance -count 1 -v -official

# The real Claude Code, Codex, Gemini CLI and opencode, against a mock model.
clients:
	@scripts/ensure browser
	@scripts/ensure clients
	go test -C e2e/clients -tags nomodels -count 1 -v -installed $(ARGS)

# The Windows build, without a browser.
wine:
	@scripts/wine/run $(ARGS)

# Each fuzz function in turn. The other targets run only their seeds.
FUZZTIME ?= 20s
fuzz:
	@git grep -Eo '^func Fuzz[[:alnum:]_]+' -- '*_test.go' | while IFS=': ' read -r file _ name; do \
		go test "./$${file%/*}" -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) || exit; \
	done

clean:
	rm -rf bin dist
