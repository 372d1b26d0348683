# A real llama-server and a very small model, for tests/planner/model/test_llama_server.py.
if ! command -v micromamba >/dev/null; then
    echo "micromamba is needed, to install llama.cpp from conda-forge. Install it, then run this again." >&2
    exit 1
fi
micromamba create --yes --quiet --prefix "$CI_TOOLS/llama" --channel conda-forge 'llama.cpp=*=cpu*' >/dev/null
# The server alone goes on the path: the rest of that folder would shadow the system's programs.
ln -s "$CI_TOOLS/llama/bin/llama-server" "$CI_TOOLS/bin/llama-server"

# The converter's packages stay out of the environment that the product is tested in.
python -m venv "$CI_TOOLS/gguf"
"$CI_TOOLS/gguf/bin/python" -m pip install --quiet --no-compile gguf huggingface-hub ml-dtypes safetensors
export LLAMA_TEST_MODEL="$CI_TOOLS/smollm2.gguf"
HF_HOME="$CI_TOOLS/hub" HF_HUB_DISABLE_PROGRESS_BARS=1 \
    "$CI_TOOLS/gguf/bin/python" .ci/llama/convert.py "$LLAMA_TEST_MODEL"
