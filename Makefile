# All targets need Go alone.

LINT_VERSION := v2.15.0
LINT := .tools/golangci-lint-$(LINT_VERSION)

.PHONY: build test lint test-maps bench picture

build:
	go build -o milou ./cmd/milou

test:
	go test ./...

lint: $(LINT)
	go mod tidy -diff
	$(LINT) run --build-tags maps ./...

# The linter is pinned here, and not in go.mod, so that users do not fetch it.
$(LINT):
	GOBIN=$(CURDIR)/.tools go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
	mv .tools/golangci-lint $@

# Errands on real maps, which are not part of Milou: make test-maps MAPS=FOLDER
test-maps:
	go test -tags maps -count 1 -v -run RealMaps ./internal/bench -args -maps "$(abspath $(MAPS))"

bench:
	go test -run '^$$' -bench . -benchtime 5x -cpu 1 ./internal/stack

picture:
	go run ./cmd/milou demo --plot docs/demo.png
