# Every setting is optional. The commented values are the defaults, except under `trees`, `llm` and `embedding`.
format: 1

# chunking:
#   mode: atomic                  # or monolithic: one chunk to a thread; or neutral: every idea
#   min_confidence_to_keep: low   # or medium, high
#   max_insights_per_thread: 10

# dependencies:
#   semantic_match_threshold: 0.7
#   max_blessed_in_prompt: 20
#   warn_on_unresolved: true

# With no `trees`, documents go to one called `documents`. `fano setup` makes the folders.
# trees:
#   - id: library
#     organizing_principle: By subject.
#     seed_folders: [Geometry, {title: Codes, gist: Error-correcting codes}]
#     dogma: {forbidden_concepts: [], required_context: []}

# github:
#   max_chunks_per_pull_request: 50
#   max_open_pull_requests: 5

# site:
#   publish_quotes: false

# With no `llm`, extraction is offline. Addresses and keys come from the environment, never from this file.
# llm:
#   provider: ollama              # or openai, llamacpp, mlx, compatible
#   model: qwen3:8b
#   context_tokens: 4096

# With no `embedding`, a small model runs on this machine.
# embedding:
#   provider: ollama
#   model: nomic-embed-text
