// An adapter reads {prompt, messages} on stdin and prints {answer}. This one adds, and is sometimes wordy.
import process from 'node:process';
import { json } from 'node:stream/consumers';

const { prompt } = await json(process.stdin);
const [a, b] = prompt.match(/\d+/g).map(Number);
const isWordy = !prompt.includes('only') && a % 2 === 1;
console.log(JSON.stringify({ answer: isWordy ? `The sum is ${a + b}.` : String(a + b) }));
