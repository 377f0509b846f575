#!/usr/bin/env bash
# Tries the committed product as a new user would: the README's commands in a fresh clone, then a git install.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git clone -q . "$work/clone"
export npm_config_audit=false npm_config_fund=false

cd "$work/clone"
awk '/^```/ { inside = $0 == "```sh"; next } inside && !/^npm test/' README.md > "$work/readme.sh"
npm_config_prefix="$work/global" PATH="$work/global/bin:$PATH" bash -euo pipefail "$work/readme.sh"

mkdir "$work/project" && cd "$work/project"
echo '{"type": "module"}' > package.json
npm install --silent "git+file://$work/clone"
for kind in prompt tool loop agent; do
  npx --no armslength init "$kind"
  npx --no armslength study "$kind" --gate better > /dev/null
done
cat > use.ts <<'TS'
import { analyze, grade, type Grader, plan, type Report, run, verify } from 'armslength';
export const grader: Grader = { grade: ({ answer }) => ({ outcome: answer ? 'correct' : 'wrong' }) };
const { dir } = await plan('../clone/corpus/ui/replay.yaml');
await run(dir);
await grade(dir);
const report: Report = await analyze(dir);
if (!report.valid || (await verify(dir)).notRecomputed.length) throw new Error('the library gave no valid run');
TS
"$work/clone/node_modules/.bin/tsc" --noEmit --strict --skipLibCheck --module nodenext --target es2023 use.ts
"$work/clone/node_modules/.bin/tsx" use.ts

for installed in "$work/global" "$work/project/node_modules"; do
  megabytes=$(du -sm "$installed" | cut -f1)
  echo "Installed size: $megabytes MB"
  [ "$megabytes" -le 35 ]
done
