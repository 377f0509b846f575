# Asks whether a coding agent follows a project's conventions more often when they are written in CLAUDE.md and AGENTS.md.
# The project is invented, and it, its guide and the cases are model-written. The `guide-only` cases are built to need the
# guide, so read the strata apart: the overall difference reflects this mix of cases, and not the worth of docs at large.
name: workspace-docs
question: Does a conventions file help a coding agent extend a project that it has never seen?
cases: cases.yaml
prompt: "{{task}}"
generator: { type: agent, preset: claude-code }
arms:
  - name: no-docs
  - { name: docs, files: { CLAUDE.md: guide.md, AGENTS.md: guide.md } }
grader: { type: tests, command: [node, --test, check.test.mjs] }
audit: { paths: [commands, lib] }
timeoutSeconds: 600
