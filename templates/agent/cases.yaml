- id: faster-start
  change: Faster start
  files: project
  checks: checks
  reference: { changes/next.txt: { text: Faster start } }
- id: clearer-errors
  change: Clearer errors
  files: project
  checks: checks
  reference: { changes/next.txt: { text: Clearer errors } }
- id: dark-mode
  change: Dark mode
  files: project
  checks: checks
  reference: { changes/next.txt: { text: Dark mode } }
- id: smaller-install
  change: Smaller install
  files: project
  checks: checks
  reference: { changes/next.txt: { text: Smaller install } }
- id: safer-paths
  change: Safer paths
  files: project
  checks: checks
  reference: { changes/next.txt: { text: Safer paths } }
- id: quieter-logs
  change: Quieter logs
  files: project
  checks: checks
  reference: { changes/next.txt: { text: Quieter logs } }
- id: new-icons
  change: New icons
  files: project
  checks: checks
  reference: { changes/next.txt: { text: New icons } }
- id: better-search
  change: Better search
  files: project
  checks: checks
  reference: { changes/next.txt: { text: Better search } }
