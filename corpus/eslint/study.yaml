# Asks whether the report of a newer ESLint helps a very small model find an unused variable. ESLint 7 cannot parse
# the es2022 cases, and cannot read a flat config at all. The cases are model-written.
name: eslint
question: Does ESLint 8's report help a small model more than ESLint 7's?
cases: cases.yaml
prompt: Which variable in app.js is never used? Answer with its name.
clock: 2027-01-01T12:00:00Z
timeoutSeconds: 600
generator:
  type: openai
  baseUrl: http://127.0.0.1:8080/v1
  model: SmolLM2-360M-Instruct-Q8_0
  temperature: 0
  maxTokens: 80
  params: # A model this small keeps to the reply's form only under a schema.
    response_format:
      type: json_schema
      json_schema:
        name: reply
        schema:
          type: object
          required: [answer, evidence]
          additionalProperties: false
          properties:
            answer: { type: string }
            evidence: { type: array, maxItems: 2, items: { enum: [app.js, lint, .eslintrc.json, eslint.config.js] } }
context:
  - { id: lint, command: ["{{tools.eslint}}", --format, json, app.js], okExit: [0, 1] }
diagnostics:
  rules:
    - { name: unused variable, match: { ruleId: ^no-unused-vars$ } }
    - { name: parse error, match: { message: ^Parsing error } }
arms:
  - name: eslint-7
    tools: { eslint: { build: npm install --prefix . eslint@7.32.0, path: node_modules/.bin/eslint } }
    unsupported: [flat-config]
  - name: eslint-8
    tools: { eslint: { build: npm install --prefix . eslint@8.57.1, path: node_modules/.bin/eslint } }
grader: { type: exact }
