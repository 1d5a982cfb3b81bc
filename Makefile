# `make run` and `make test` do all their own set-up. They need Python 3.11+, git and make.

PYTHON ?= python3
VENV ?= .venv
MEDIA ?=
ARGS ?=
# A package index that has PyTorch's CPU builds, for Linux machines whose default index lacks them.
TORCH_INDEX ?=

BIN := $(abspath $(VENV))/bin
INSTALLED := $(VENV)/.installed
NODE_MODULES := webui/node_modules/.package-lock.json
UI := server/nearplane/static/index.html
UI_SOURCES := $(shell find webui -name node_modules -prune -o -type f ! -name openapi.json -print)
NPM := "$(BIN)/python" hatch_build.py

.PHONY: run test lint ui client browser

run: $(UI)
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

$(INSTALLED): pyproject.toml
	"$(PYTHON)" -c "import sys; sys.exit('Python 3.11 or newer is needed' if sys.version_info < (3, 11) else 0)"
	test -x "$(BIN)/pip" || "$(PYTHON)" -m venv "$(VENV)"
# On Linux a plain install of torch brings gigabytes of CUDA, which only an NVIDIA GPU can use.
	[ "$$(uname)" != Linux ] || nvidia-smi >/dev/null 2>&1 || \
		"$(BIN)/pip" install --quiet "torch==2.13.0+cpu" $(if $(TORCH_INDEX),--extra-index-url "$(TORCH_INDEX)") || \
		echo "No CPU build of PyTorch was found, so the larger default build follows."
	"$(BIN)/pip" install --quiet --editable ".[dev]"
	touch "$@"

$(NODE_MODULES): webui/package-lock.json | $(INSTALLED)
	$(NPM) ci --no-audit --no-fund

$(UI): $(INSTALLED) $(NODE_MODULES) $(UI_SOURCES)
	$(NPM) run build
