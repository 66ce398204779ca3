PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
FACEREC = $(BIN)/facerec

.PHONY: demo test lint reference bench detector embedding clean
.DELETE_ON_ERROR:

# ---- The demo, which is also an example of facerec in a Makefile ----

# Folders are listed too, since deleting a picture changes only its folder's time.
TRAINING := $(shell find sample_data/train)
TESTS := $(shell find sample_data/test sample_data/strangers)
PHOTOS := $(wildcard sample_data/photos/*)

demo: demo/names.csv demo/coordinates.npz demo/rebuilt.csv demo/eigenfaces.png demo/found.csv demo/matched.csv demo/named.csv
	@echo
	@echo "Results are in demo/, as CSV. Pictures to look at:"
	@echo "  demo/named/       photos with each face named"
	@echo "  demo/found/       faces and their parts, by the built-in detector"
	@echo "  demo/matched/     faces by distance from face space, with a heat map"
	@echo "  demo/rebuilt/     a face from 1, 5, 20 and 69 eigenfaces"
	@echo "  demo/eigenfaces.png"

demo/model.npz: $(TRAINING) | $(FACEREC)
	$(FACEREC) train sample_data/train -o $@

demo/names.csv: demo/model.npz $(TESTS)
	$(FACEREC) classify $< sample_data/test sample_data/strangers > $@

demo/coordinates.npz: demo/model.npz $(TESTS)
	$(FACEREC) project $< sample_data/test -o $@

demo/rebuilt.csv: demo/model.npz sample_data/test/s11/9.pgm
	$(FACEREC) reconstruct $^ --components 1,5,20,69 -o demo/rebuilt > $@

demo/eigenfaces.png: demo/model.npz
	$(FACEREC) inspect $< -o demo --quiet > demo/model.txt

demo/found.csv: $(PHOTOS) | demo/model.npz
	$(FACEREC) detect sample_data/photos --annotate demo/found > $@

demo/matched.csv: demo/model.npz sample_data/photos/scene.png
	$(FACEREC) detect --model $^ --annotate demo/matched --heatmap demo/matched > $@

demo/named.csv: demo/model.npz $(PHOTOS)
	$(FACEREC) classify $< sample_data/photos --annotate demo/named > $@

# ---- Environments ----

$(FACEREC): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/dev: $(FACEREC)
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

$(VENV)/peers: $(VENV)/dev benchmarks/requirements.txt
	$(BIN)/pip install --quiet --requirement benchmarks/requirements.txt
	touch $@

$(VENV)/torch: $(FACEREC)
	$(BIN)/pip install --quiet --editable '.[deep]' torch==2.16.0
	touch $@

# ---- Development ----

test: $(VENV)/dev
	$(BIN)/pytest

lint: $(VENV)/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: $(VENV)/dev
	$(BIN)/python tests/reference.py > docs/commands.md

# make bench [DATA=folder] [PARTS="speed scale library installs accuracy"]
bench: $(VENV)/peers
	$(BIN)/python -m benchmarks $(if $(DATA),--data "$(DATA)") $(PARTS)

# make detector FACES=folder BACKGROUNDS=folder [WEIGHTS=file.npz] [ABOUT="what the pictures are"]
# or, for the shipped weights: make detector DATA=folder. Run it again to resume.
WEIGHTS ?= facerec/detection/weights.npz
detector: $(VENV)/torch
	$(BIN)/python -m training.detector "$(WORK)" $(FLAGS) \
		$(if $(DATA),--data "$(DATA)",--faces "$(FACES)" --backgrounds "$(BACKGROUNDS)") -o "$(WEIGHTS)" --about "$(ABOUT)"

# make embedding DATA=folder [WORK=folder] [FLAGS="--steps 20000"]; run it again to resume
WORK ?= build/$@
embedding: $(VENV)/torch
	$(BIN)/python -m training.embedding "$(DATA)" "$(WORK)" $(FLAGS)

clean:
	rm -rf demo $(VENV)
