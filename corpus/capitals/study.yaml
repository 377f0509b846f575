# Asks whether worked examples help a very small model give a bare, correct answer. The cases are model-written.
# Serve HuggingFaceTB/SmolLM2-360M-Instruct on port 8080 with llama.cpp, or point the generator at any other model.
name: capitals
question: Do two worked examples help a small model name a capital?
cases: cases.csv
prompt: "What is the capital of {{country}}? Reply with only the city's name."
generator:
  type: openai
  baseUrl: http://127.0.0.1:8080/v1
  model: SmolLM2-360M-Instruct-Q8_0
  temperature: 0
  maxTokens: 40
arms:
  - name: instruction
  - name: examples
    prompt: |-
      Name each capital. Reply with only the city's name.
      Belgium: Brussels
      Australia: Canberra
      {{country}}:
grader: { type: exact }
