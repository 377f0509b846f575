// An agent gets the prompt on stdin and works in the current folder. This one follows AGENTS.md if there is one.
import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import process from 'node:process';
import { text } from 'node:stream/consumers';

const entry = (await text(process.stdin)).split(': ')[1];
mkdirSync('changes', { recursive: true });
appendFileSync(existsSync('AGENTS.md') ? 'changes/next.txt' : 'CHANGELOG.md', `${entry}\n`);
console.log('Done.');
