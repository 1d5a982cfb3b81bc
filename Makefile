# `make run` and `make test` do all their own set-up. They need Python 3.14, Node.js 26, git and make.

PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
MEDIA ?=
ARGS ?=
# An index of PyTorch's CPU builds. On Linux the default build brings gigabytes of CUDA.
TORCH_INDEX ?=

BIN := $(abspath $(VENV))/bin
INSTALLED := $(VENV)/.installed
NODE_MODULES := webui/node_modules/.package-lock.json
UI := server/nearplane/static/index.html
UI_SOURCES := $(shell find webui -name node_modules -prune -o -type f ! -name openapi.json -print)
NPM := npm --prefix webui

.PHONY: run test lint ui client browser

run: $(INSTALLED) $(UI)
	"$(BIN)/nearplane" serve $(if $(MEDIA),"$(patsubst ~/%,$(HOME)/%,$(MEDIA))",--sample) $(ARGS)

test: lint $(UI) browser
	$(NPM) test
	"$(BIN)/pytest" $(ARGS)

lint: $(INSTALLED) $(NODE_MODULES)
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"
	$(NPM) run lint
	cp webui/src/api/schema.d.ts "$(VENV)/schema.d.ts"
	$(MAKE) --no-print-directory client
	@cmp -s webui/src/api/schema.d.ts "$(VENV)/schema.d.ts" || \
		{ echo "webui/src/api/schema.d.ts was out of date. Commit the new one."; exit 1; }

ui: $(UI)

# The web UI's API types, from the server's OpenAPI document.
client: $(INSTALLED) $(NODE_MODULES)
	"$(BIN)/python" -c "import json, nearplane.web.app as web; \
		print(json.dumps(web.bare_app().openapi()))" > webui/openapi.json
	$(NPM) run client

# The tests take Chromium from PATH, and otherwise Playwright's own.
browser: $(INSTALLED)
	command -v chromium || "$(BIN)/playwright" install chromium || \
		{ [ "$$(id -u)" = 0 ] && apt-get update && apt-get install -y chromium; }

$(INSTALLED): pyproject.toml .python-version
	@command -v "$(PYTHON)" >/dev/null || \
		{ echo "$(PYTHON) is not on the path. Install it, or name it with PYTHON=..."; exit 1; }
# An environment that another Python made is replaced. Any other folder keeps what it holds.
	[ "$$("$(BIN)/python" -V 2>&1)" = "$$("$(PYTHON)" -V)" ] || \
		"$(PYTHON)" -m venv $(if $(wildcard $(VENV)/pyvenv.cfg),--clear) "$(VENV)"
	$(if $(TORCH_INDEX),"$(BIN)/pip" install --quiet --upgrade torch --index-url "$(TORCH_INDEX)")
	"$(BIN)/pip" install --quiet --editable ".[dev]"
	touch "$@"

$(NODE_MODULES): webui/package-lock.json
	$(NPM) ci --no-audit --no-fund

$(UI): $(NODE_MODULES) $(UI_SOURCES)
	$(NPM) run build
