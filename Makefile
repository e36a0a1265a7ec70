# These targets need only Python 3.11 or later, and make. Each sets up what it lacks.
PYTHON ?= python3
BIN := .venv/bin
PINNED := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint deploy/constraints.txt
WITH_REDIS := PATH="$$PATH:$(CURDIR)/.redis/bin"

.PHONY: run install test unit lint bench image openapi pin redis

run: install redis
	@$(WITH_REDIS) exec $(BIN)/farkle up --demo $(ARGS)

install: .venv/installed

# Compiling first saves each of the tests' many processes from doing so.
test: .venv/installed-test redis
	@$(BIN)/python -m compileall -q service workers
	@$(BIN)/python -c 'from farkle_arena.solver.coach import warm_up; warm_up()'
	$(WITH_REDIS) $(BIN)/python -m pytest --numprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

unit: .venv/installed-test
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 tests/unit $(ARGS)

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-test redis
	@$(PINNED) --editable '.[bench]'
	$(WITH_REDIS) $(BIN)/python -m tests.benchmarks $(ARGS)

# Builds the Dockerfile with buildah, as root, and has the image play a tournament.
IMAGE_DIR ?= .image
image: .venv/installed-test redis
	sh deploy/build-image.sh $(IMAGE_DIR)
	$(WITH_REDIS) $(BIN)/python -m tests.try_image $(IMAGE_DIR)

openapi: .venv/installed-test
	$(BIN)/python -m tests.support.specs

# Writes the newest versions that pyproject.toml allows. `make pin UPGRADE=` keeps those already pinned.
UPGRADE ?= --upgrade
pin: .venv/made
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
	UV=$(BIN)/uv sh deploy/pin.sh $(UPGRADE)

redis:
	@$(WITH_REDIS) sh deploy/get-redis.sh $(MAKECMDGOALS)

.venv/made:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("This needs Python 3.11 or later: make PYTHON=python3.11")'
	@$(PYTHON) -c 'import platform, sys; (sys.platform, platform.machine()) == ("darwin", "x86_64") and sys.version_info >= (3, 14) and sys.exit("On an Intel Mac, numba needs Python 3.13 or earlier: make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv
	@touch $@

.venv/installed: .venv/made pyproject.toml deploy/constraints.txt
	@echo "Installing the pinned packages into .venv."
	@$(PINNED) --editable .
	@touch $@

.venv/installed-test: .venv/made pyproject.toml deploy/constraints.txt
	@echo "Installing the pinned packages and test tools into .venv."
	@$(PINNED) --editable '.[test]'
	@touch .venv/installed $@
