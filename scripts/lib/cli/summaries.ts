/** Every command, in the order of the help. Each is the file of that name in scripts/. */
export const SUMMARIES = {
  init: 'Start a study that runs as it is',
  mine: "Turn a repository's history into a study of its guide for agents",
  study: 'Plan, run, grade and analyze a study, then print a summary',
  plan: 'Freeze a study into plan.json, making no call',
  run: 'Ask the generator for every row that is lacking, into rows.jsonl',
  grade: 'Grade the rows into grades.jsonl',
  analyze: 'Compare the arms into report.json',
  view: 'Watch a run in the browser, or list the runs',
  verify: "Check a run folder's hashes, and recompute its grades and report",
  render: 'Show a report as text, Markdown, HTML, JUnit or CSV',
  check: "Try a study's evidence, references and commands before spending anything",
  power: 'Say how many cases and repeats an effect needs',
  probe: 'Grade a catalogue of answers with no model',
  serve: 'Let an outside agent be the generator, by commands or over MCP',
  import: "Turn another tool's results into a run folder",
  worker: 'Take pairs from the queue of a run',
} as const;
