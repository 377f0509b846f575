# yaml-language-server: $schema=study.schema.json
name: agent
question: Does an instruction file help? (A script stands in for the agent.)
cases: cases.yaml
prompt: 'Add a changelog entry that says: {{change}}'
# stand-in.mjs is a script, not a model, so that this runs with no key. Its results mean nothing. To go live:
# generator: { type: agent, preset: codex, model: MODEL }   # or claude-code, which reads CLAUDE.md
generator: { type: agent, command: [node, stand-in.mjs] } # It runs in a sandbox; on Linux, install bubblewrap.
arms:
  - name: bare
  - { name: guided, files: { AGENTS.md: guide.md } }
grader: { type: tests, command: [node, --test-reporter=tap, entry.check.mjs, '{{change}}'] }
