import { readFileSync } from 'node:fs';
import process from 'node:process';

const text = readFileSync(process.argv[2], 'utf8');
console.log(JSON.stringify({ words: text.trim().split(/\s+/).length }));
