- id: cart-total
  stratum: es2015
  answer: tax
  evidence: app.js
  quote: "const tax = 5;"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        const rate = 0.2;
        const tax = 5;
        export const total = (net) => net * (1 + rate);
- id: greeting
  stratum: es2015
  answer: suffix
  evidence: app.js
  quote: "const suffix = '!';"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        const suffix = '!';
        const prefix = 'Hello ';
        export function greet(who) {
          return prefix + who;
        }
- id: retry
  stratum: es2015
  answer: delay
  evidence: app.js
  quote: "const delay = 100;"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        export function retry(task) {
          const limit = 3;
          const delay = 100;
          for (let n = 0; n < limit; n++) task(n);
        }
- id: slug
  stratum: es2015
  answer: lower
  evidence: app.js
  quote: "const lower = title.toLowerCase();"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        export function slug(title) {
          const lower = title.toLowerCase();
          const words = title.split(' ');
          return words.join('-');
        }
- id: box-area
  stratum: es2015
  answer: depth
  evidence: app.js
  quote: "const { width, depth, height } = box;"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        export function area(box) {
          const { width, depth, height } = box;
          return width * height;
        }
- id: import-path
  stratum: es2015
  answer: join
  evidence: app.js
  quote: "import { join, dirname } from 'path';"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        import { join, dirname } from 'path';
        export const parent = (file) => dirname(file);
- id: stack
  stratum: es2015
  answer: capacity
  evidence: app.js
  quote: "const capacity = 16;"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        const capacity = 16;
        const items = [];
        export const push = (item) => items.push(item);
- id: clamp
  stratum: es2015
  answer: middle
  evidence: app.js
  quote: "const middle = (low + high) / 2;"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        export function clamp(x, low, high) {
          const middle = (low + high) / 2;
          return Math.min(high, Math.max(low, x));
        }
- id: pairs
  stratum: es2015
  answer: tail
  evidence: app.js
  quote: "const [head, tail] = list;"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        export function first(list) {
          const [head, tail] = list;
          return head;
        }
- id: helper
  stratum: es2015
  answer: triple
  evidence: app.js
  quote: "function triple(n) { return n * 3; }"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        function double(n) { return n * 2; }
        function triple(n) { return n * 3; }
        export default double;
- id: counter
  stratum: es2015
  answer: step
  evidence: app.js
  quote: "let step = 2;"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        let count = 0;
        let step = 2;
        export function next() {
          return ++count;
        }
- id: template
  stratum: es2015
  answer: port
  evidence: app.js
  quote: "const port = 8080;"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        const host = 'localhost';
        const port = 8080;
        const scheme = 'http';
        export const url = `${scheme}://${host}`;
- id: average
  stratum: es2015
  answer: largest
  evidence: app.js
  quote: "const largest = Math.max(...xs);"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        export function mean(xs) {
          const sum = xs.reduce((a, b) => a + b);
          const largest = Math.max(...xs);
          return sum / xs.length;
        }
- id: shape-class
  stratum: es2015
  answer: sides
  evidence: app.js
  quote: "const sides = 4;"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        const sides = 4;
        const unit = 'cm';
        export class Square {
          label() { return unit; }
        }
- id: class-field
  stratum: es2022
  answer: ceiling
  evidence: app.js
  quote: "const ceiling = 99;"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        const start = 0;
        const ceiling = 99;
        export class Counter {
          value = start;
        }
- id: private-field
  stratum: es2022
  answer: salt
  evidence: app.js
  quote: "const salt = 'x1';"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        const salt = 'x1';
        const seed = 7;
        export class Vault {
          #secret = seed;
          peek() { return this.#secret; }
        }
- id: top-await
  stratum: es2022
  answer: fallback
  evidence: app.js
  quote: "const fallback = {};"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        const name = './data.js';
        const fallback = {};
        export const data = await import(name);
- id: static-block
  stratum: es2022
  answer: version
  evidence: app.js
  quote: "const version = 2;"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        const table = new Map();
        const version = 2;
        export class Registry {
          static { table.set('a', 1); }
        }
- id: static-field
  stratum: es2022
  answer: green
  evidence: app.js
  quote: "const green = '#0f0';"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        const red = '#f00';
        const green = '#0f0';
        export class Theme {
          static accent = red;
        }
- id: private-method
  stratum: es2022
  answer: offset
  evidence: app.js
  quote: "const offset = 1;"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        export class Clock {
          #pad(n) { return n < 10 ? '0' + n : n; }
          show(hour) {
            const offset = 1;
            return this.#pad(hour);
          }
        }
- id: arrow-field
  stratum: es2022
  answer: label
  evidence: app.js
  quote: "import { render, label } from './ui.js';"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        import { render, label } from './ui.js';
        export class Button {
          click = () => render(this);
        }
- id: private-in
  stratum: es2022
  answer: marker
  evidence: app.js
  quote: "const marker = Symbol();"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        const marker = Symbol();
        export class Node {
          #id;
          static is(x) { return #id in x; }
        }
- id: await-loop
  stratum: es2022
  answer: errors
  evidence: app.js
  quote: "const errors = [];"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        import { lines } from './io.js';
        const errors = [];
        export const seen = [];
        for await (const line of lines) seen.push(line);
- id: string-export
  stratum: es2022
  answer: minor
  evidence: app.js
  quote: "const minor = 4;"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        const major = 1;
        const minor = 4;
        export { major as 'major-version' };
- id: match-indices
  stratum: es2022
  answer: flags
  evidence: app.js
  quote: "const flags = 'g';"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        const flags = 'g';
        const pattern = /(\d+)/d;
        export const find = (text) => pattern.exec(text);
- id: unicode-sets
  stratum: es2022
  answer: digits
  evidence: app.js
  quote: "const digits = /[0-9]/;"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        const letters = /[\p{L}--[a-z]]/v;
        const digits = /[0-9]/;
        export const odd = (s) => letters.test(s);
- id: private-getter
  stratum: es2022
  answer: margin
  evidence: app.js
  quote: "const margin = 8;"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        const border = 2;
        const margin = 8;
        export class Card {
          get #edge() { return border; }
          size() { return this.#edge; }
        }
- id: await-config
  stratum: es2022
  answer: timeout
  evidence: app.js
  quote: "const { region, timeout } = await load();"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        import { load } from './env.js';
        const { region, timeout } = await load();
        export default region;
- id: field-array
  stratum: es2022
  answer: maximum
  evidence: app.js
  quote: "const maximum = 50;"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        const maximum = 50;
        export class Queue {
          jobs = [];
          add(job) { this.jobs.push(job); }
        }
- id: static-private
  stratum: es2022
  answer: owner
  evidence: app.js
  quote: "const owner = 'main';"
  files:
    .eslintrc.json: configs/eslintrc.json
    app.js:
      text: |
        export class Pool {
          static #size = 4;
          static free(used) {
            const owner = 'main';
            return Pool.#size - used;
          }
        }
- id: flat-price
  stratum: flat-config
  answer: discount
  evidence: app.js
  quote: "const discount = 5;"
  files:
    eslint.config.js: configs/eslint.config.js
    app.js:
      text: |
        const price = 30;
        const discount = 5;
        export const cost = (n) => n * price;
- id: flat-trim
  stratum: flat-config
  answer: upper
  evidence: app.js
  quote: "const upper = s.toUpperCase();"
  files:
    eslint.config.js: configs/eslint.config.js
    app.js:
      text: |
        export function tidy(s) {
          const upper = s.toUpperCase();
          return s.trim();
        }
- id: flat-import
  stratum: flat-config
  answer: write
  evidence: app.js
  quote: "import { read, write } from './disk.js';"
  files:
    eslint.config.js: configs/eslint.config.js
    app.js:
      text: |
        import { read, write } from './disk.js';
        export const open = (key) => read(key);
- id: flat-point
  stratum: flat-config
  answer: z
  evidence: app.js
  quote: "const { x, y, z } = p;"
  files:
    eslint.config.js: configs/eslint.config.js
    app.js:
      text: |
        export function norm(p) {
          const { x, y, z } = p;
          return Math.hypot(x, y);
        }
- id: flat-timer
  stratum: flat-config
  answer: paused
  evidence: app.js
  quote: "let paused = false;"
  files:
    eslint.config.js: configs/eslint.config.js
    app.js:
      text: |
        let paused = false;
        let ticks = 0;
        export const tick = () => ++ticks;
- id: flat-lookup
  stratum: flat-config
  answer: missing
  evidence: app.js
  quote: "const missing = 'none';"
  files:
    eslint.config.js: configs/eslint.config.js
    app.js:
      text: |
        const known = new Set(['a']);
        const missing = 'none';
        export const has = (k) => known.has(k);
