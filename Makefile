# Which Python makes .venv, and which build of torch it gets. Both are remembered.
PYTHON ?=
TORCH ?=
PORT ?= 8000
BIN := $(CURDIR)/.venv/bin
OWN_PATH := $(PATH)

# Notebook kernels are started as `python`, so ours has to come first.
export PATH := $(BIN):$(PATH)

BUILD := "$(BIN)/jupyter-book" build . --all --warningiserror --keep-going
# One version of each package, for every system and every Python that we support.
LOCK := "$(BIN)/uv" pip compile --quiet --universal --python-version 3.11 \
	--fork-strategy fewest --no-annotate --custom-compile-command "make lock" $(UPGRADE)
# Two processes, with the cells of a notebook kept together. Files start in the order
# given: by size, one with a few long tests would come last and leave a core idle.
# A kernel starts in seconds: its limit is to end a hang, however busy the machine.
NBVAL := "$(BIN)/pytest" --nbval-lax --nbval-current-env --numprocesses 2 \
	--dist loadfile --no-loadscope-reorder --nbval-kernel-startup-timeout 300

.PHONY: help setup lock data book chapter serve lab test lint test-chapters exercises \
	benchmarks clean

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' Makefile | awk -F'|' '{printf "make %-14s %s\n", $$1, $$2}'

setup: ## Create .venv and install into it
	@PATH="$(OWN_PATH)" "$(or $(PYTHON),python3)" -m tools.install --python "$(PYTHON)" --torch "$(TORCH)"

lock: setup ## Rewrite the locks from what is asked for: make lock [UPGRADE=--upgrade]
	grep -v '^--constraint' requirements.txt | $(LOCK) - pyproject.toml -o constraints.txt
	$(LOCK) tests/site/colab.txt -o tests/site/colab-constraints.txt

data: setup ## Download the data, or check what is cached
	"$(BIN)/course" data

# The pages are always written afresh, which is quick. _build/runs keeps the outputs.
book: data ## Run the chapters that have changed, and build the site in _build/html
	rm -rf _build/html _build/.doctrees _build/jupyter_execute
	$(BUILD)

chapter: data ## Run one chapter alone, and build the site: make chapter N=02
	@test -n "$(N)" && test -n "$(wildcard chapters/$(N)* exercises/$(N)*)" || \
		{ echo "Name a chapter by how its file starts, as in: make chapter N=02"; exit 2; }
	COURSE_CHAPTER="$(N)" $(BUILD)

serve: setup ## Serve the built site on this machine
	@test -f _build/html/index.html || $(MAKE) book
	"$(BIN)/python" -m http.server $(PORT) --bind 127.0.0.1 --directory _build/html

lab: setup ## Open the notebooks in JupyterLab
	"$(BIN)/jupyter" lab

lint: setup ## Run ruff, mypy and actionlint
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	@if command -v actionlint >/dev/null; then actionlint .github/workflows/*.yml; \
		else echo "Skipped: actionlint is not installed."; fi

test: lint data ## Lint, then run the unit tests and the exercise solutions
	$(NBVAL) exercises/solutions tests

test-chapters: data ## Run the chapters under nbval
	$(NBVAL) chapters

exercises: setup ## Regenerate the student notebooks and the stand-ins from the masters
	"$(BIN)/course" exercises
	"$(BIN)/python" -m tools.stand_ins

benchmarks: data ## Time our code beside its peers, and try other seeds
	"$(BIN)/python" -m benchmarks.bpe
	"$(BIN)/python" -m benchmarks.wordpiece_unigram
	"$(BIN)/python" -m benchmarks.word2vec
	"$(BIN)/python" -m benchmarks.word2vec_recipe
	"$(BIN)/python" -m benchmarks.word_vectors
	"$(BIN)/python" -m benchmarks.positions
	"$(BIN)/python" -m benchmarks.transformer
	"$(BIN)/python" -m benchmarks.pretraining
	"$(BIN)/python" -m benchmarks.plateau
	"$(BIN)/python" -m benchmarks.fine_tuning
	"$(BIN)/python" -m benchmarks.retrieval
	"$(BIN)/python" -m benchmarks.search_quality
	"$(BIN)/python" -m benchmarks.tokenizer_files
	"$(BIN)/python" -m benchmarks.embedders
	"$(BIN)/python" -m benchmarks.scale
	"$(BIN)/python" -m benchmarks.own_files
	"$(BIN)/python" -m benchmarks.postgres
	"$(BIN)/python" -m benchmarks.grading
	"$(BIN)/python" -m benchmarks.gradebook
	"$(BIN)/python" -m benchmarks.copies
	"$(BIN)/python" -m benchmarks.in_page
	"$(BIN)/python" -m benchmarks.notebooks

clean: ## Remove the built site, and the chapters' outputs
	rm -rf _build
