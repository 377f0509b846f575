// The least that the sums workload can cost: its requests, and a line for each on disk, synced in groups.
//   node floor.mjs ROWS URL FILE
import { fdatasync, openSync, writeSync } from 'node:fs';
import { Agent, request } from 'node:http';
import process from 'node:process';

const [rows, url, file] = process.argv.slice(2);
const options = { method: 'POST', agent: new Agent({ keepAlive: true }) }, fd = openSync(file, 'w');
let taken = 0, correct = 0, syncing = false;

const complete = (content) =>
  new Promise((resolve) =>
    request(url, options, (response) => {
      let body = '';
      response.on('data', (text) => body += text).on('end', () => resolve(JSON.parse(body).choices[0].message.content));
    }).end(JSON.stringify({ model: 'mock', messages: [{ role: 'user', content }] }))
  );

async function work() {
  while (taken < Number(rows)) {
    const row = taken++, a = 1000 + Math.floor(row / 2), b = (a - 1000) * 7919 % 1000;
    const answer = await complete(`${row % 2 ? 'Think carefully. ' : ''}What is ${a} + ${b}?`);
    if (answer === `${a + b}`) correct++;
    writeSync(fd, `${JSON.stringify({ row, answer })}\n`);
    if (syncing) continue;
    syncing = true;
    fdatasync(fd, () => syncing = false);
  }
}

await Promise.all(Array.from({ length: 32 }, work));
fdatasync(fd, () => console.log(correct));
