# Each target installs what it lacks, or says what to install. ARGS adds flags to demo, bench and soak.
export PATH := $(PATH):$(CURDIR)/.tools/bin

.PHONY: build demo generate test unit e2e lint dist bench soak clean

build:
	go build -o bin/ ./daemon/cmd/pillion

demo: build
	@scripts/ensure browser
	bin/pillion demo $(ARGS)

generate:
	go run ./protocol/gen

test: unit e2e

unit:
	@scripts/ensure browser
	@scripts/ensure node
	go test $$(go list ./... | grep -v '/e2e')

# One package at a time, because each runs real browsers.
e2e:
	@scripts/ensure browser
	@scripts/ensure node
	go test -p 1 -timeout 20m ./e2e/...

lint:
	@scripts/ensure node
	@scripts/ensure linter
	golangci-lint run
	node_modules/.bin/biome check
	node_modules/.bin/tsc --noEmit

dist:
	go run ./installer/dist

bench:
	@scripts/ensure browser
	@scripts/ensure bench
	go test -C e2e/bench -count 1 -timeout 0 -run SideBySide -v -measure $(ARGS)

soak:
	@scripts/ensure browser
	go test -C e2e/soak -count 1 -timeout 0 -v -full $(ARGS)

clean:
	rm -rf bin dist
