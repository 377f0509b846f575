// Hidden from the agent, and laid over its workspace once it has stopped. Exit code 0 is a pass.
import { existsSync, readFileSync } from 'node:fs';
import process from 'node:process';

const entry = existsSync('changes/next.txt') ? readFileSync('changes/next.txt', 'utf8') : '';
process.exitCode = entry.includes(process.argv[2]) ? 0 : 1;
