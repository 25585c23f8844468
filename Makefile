# The targets need Go alone, but for those that name ROS 2, Nav2, Gazebo, proofs, the browser, the page or tags.

LINT_VERSION := v2.15.0
LINT := .tools/golangci-lint-$(LINT_VERSION)
DATA ?= ../shared/data
OPTW ?= $(DATA)/optw
PDPTW ?= $(DATA)/pdptw

.PHONY: build build-gazebo dist picture bench bench-ros2 bench-nav2 test-nav2 lint lint-page lint-tagged
.PHONY: test-service test-openapi test-browser-ros2 picture-console
.PHONY: test test-navigator test-scheduler test-proofs test-browser test-tutorials test-dist test-ros2 test-gazebo

build:
	go build -o milou ./cmd/milou

build-gazebo:
	hardware/gazebo/with-gz go build -tags gazebo -o milou ./cmd/milou

# Archives in dist/, with one for ROS 2 if that is sourced.
PLATFORMS := linux/amd64 linux/arm64

dist:
	cmd/milou/dist dist $(PLATFORMS)

# Lint runs vet, which would add much to a first run here.
test:
	go test -vet=off ./...

lint: $(LINT)
	go mod tidy -diff
	$(LINT) run --build-tags maps,proofs,browser,tutorials,service ./...

# The linter is pinned here, and not in go.mod, so that users do not fetch it.
$(LINT):
	GOBIN=$(CURDIR)/.tools go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
	mv .tools/golangci-lint $@

# The navigator's targets, on samples. The data is not part of Milou: make test-navigator DATA=FOLDER
test-navigator:
	go test -vet=off -tags maps -count 1 -v -run TheNavigator ./internal/lab/bench -args -data "$(abspath $(DATA))"

# The scheduler's targets. The instances are not part of Milou: make test-scheduler OPTW=FOLDER PDPTW=FOLDER
test-scheduler:
	go test -vet=off -tags maps -count 1 -run TheScheduler ./internal/lab/bench \
		-args -optw "$(abspath $(OPTW))" -pdptw "$(abspath $(PDPTW))"
	go test -vet=off -count 1 -run "Random|PapersStory" ./internal/run -args -seeds 50 -kills 200 -scenarios 300 -narrow-teams 60

# The verifier against Spin, and every example against the architecture. It needs spin, tcc and a C compiler.
test-proofs:
	go test -vet=off -tags proofs -count 1 -run "Spin|RandomPrograms" ./internal/proof/verify -args -runs 500
	go test -vet=off -tags proofs -count 1 -run EveryExample ./internal/proof/conformance

# The console in headless Chromium and Firefox, which are installed from Debian if they are missing. Firefox
# runs the tests that FIREFOX matches. For all of them: make test-browser FIREFOX=.
BROWSER := test/browser/environment go test -vet=off -tags browser -count 1 -timeout 30m \
	-exec "$(CURDIR)/test/isolated" ./test/browser
FIREFOX := RealMap|Parcel|OperatorDeals

test-browser:
	$(BROWSER) -args -data "$(abspath $(DATA))"
	$(BROWSER) -run '$(FIREFOX)' -args -data "$(abspath $(DATA))" -browser firefox

test-browser-ros2:
	$(ROS2) $(BROWSER) -run ROS2 -args -ros2

# It needs Node.js 20.19 or later.
NODE := test/browser/node_modules/.bin
SCRIPTS := internal/console/page/*.js test/browser/*.js

lint-page:
	npm ci --prefix test/browser --no-audit --no-fund --loglevel error
	$(NODE)/tsc -p internal/console/page
	$(NODE)/eslint -c test/browser/eslint.config.js $(SCRIPTS)
	$(NODE)/prettier --print-width 110 --check $(SCRIPTS)

# The commands of the tutorials. Those on ROS 2 and Gazebo are run by those suites.
TUTORIALS := go test -vet=off -tags tutorials -count 1 -exec "$(CURDIR)/test/isolated" ./test/tutorials

test-tutorials:
	$(TUTORIALS) -skip '/(ros2|gazebo)'

# Samples of "milou bench orders" and "milou bench kills". They assert nothing of speed.
test-service:
	go build -o .tools/milou ./cmd/milou
	go test -vet=off -tags service -count 1 -run Sample ./internal/lab/servicebench \
		-args -program "$(CURDIR)/.tools/milou"

# The API against its own description. It installs schemathesis into .tools.
test-openapi:
	test/api/conform --max-examples 30

test-dist:
	test/dist

bench:
	go test -run '^$$' -bench Backlog -benchtime 1x -cpu 1 ./internal/run

picture: picture-console
	go run ./cmd/milou demo --plot docs/demo.png
	go run ./cmd/milou plan examples/hospital/day.yaml --plot docs/hospital.png || test $$? = 1
	go run ./cmd/milou bench adequacy --plot docs/adequacy.png || test $$? = 1

picture-console:
	mkdir -p .tools/pictures
	$(BROWSER) -run 'FitsEachScreen|EachRole|TenRobotsAnd' -args -pictures "$(CURDIR)/.tools/pictures"
	for view in console editor replay; do cp .tools/pictures/$$view-desktop.png docs/$$view.png; done
	cp .tools/pictures/console-tablet.png docs/console-tablet.png
	cp .tools/pictures/ordering-tablet.png docs/ordering.png
	cp .tools/pictures/operate-ten-desktop.png docs/operating.png

# On the ROS 2 that is sourced, or else on pinned wheels. See docs/ros2.md.
ROS2 := test/ros2/environment bus/ros2/with-rcl

test-ros2:
	$(ROS2) go test -vet=off -tags ros2 -count 1 -exec "$(CURDIR)/test/isolated" ./bus/ros2/...
	$(ROS2) test/isolated python3 -m pytest test/ros2
	$(ROS2) $(TUTORIALS) -run /ros2 -args -with ros2

# In the Gazebo that is on the path, or else in conda-forge's. See docs/gazebo.md.
GAZEBO := test/gazebo/environment hardware/gazebo/with-gz
RUNS := 10

test-gazebo:
	$(GAZEBO) go test -vet=off -tags gazebo -count 1 -v -timeout 30m -exec "$(CURDIR)/test/isolated" \
		./test/gazebo -args -runs $(RUNS) -data "$(abspath $(DATA))"
	$(GAZEBO) $(ROS2) test/isolated python3 -m pytest test/ros2/gazebo_errand.py
	$(GAZEBO) $(TUTORIALS) -run /gazebo -args -with gazebo

lint-tagged: $(LINT)
	$(GAZEBO) $(ROS2) $(LINT) run --build-tags ros2,gazebo ./...
	$(ROS2) ruff check --no-cache test/ros2
	$(ROS2) ruff format --no-cache --check test/ros2

bench-ros2:
	$(ROS2) test/isolated python3 test/ros2/benchmark.py $(ONLY)

# These need a ROS 2 with Nav2 that is sourced. See docs/over-nav2.md.
test-nav2:
	$(ROS2) test/isolated python3 -m pytest test/ros2/real_nav2.py

bench-nav2:
	$(ROS2) test/isolated python3 test/ros2/bench_nav2.py "$(abspath $(DATA))/maps" $(ARGS)
