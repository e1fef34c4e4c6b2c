# shellcheck shell=bash
# The embedding model that `kronicle setup --semantic` fetches. The tests name its folder with --model.
fetch_model() {
  local client=$KRONICLE_TEST_TOOLS/model-client
  python3 -m venv --clear "$client" && "$client/bin/pip" install --quiet huggingface_hub==2.8.0 &&
    HF_HUB_DISABLE_TELEMETRY=1 "$client/bin/python" -c '
import sys
from huggingface_hub import hf_hub_download
for name in sys.argv[3:]:
    hf_hub_download(sys.argv[2], name, local_dir=sys.argv[1])' "$KRONICLE_TEST_TOOLS/model" "$@"
}
once model fetch_model Xenova/all-MiniLM-L6-v2 tokenizer.json onnx/model_quantized.onnx
