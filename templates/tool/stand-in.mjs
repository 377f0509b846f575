// An adapter reads {prompt, messages} on stdin and prints {answer}. This one believes the tool.
import process from 'node:process';
import { json } from 'node:stream/consumers';

const { prompt } = await json(process.stdin);
console.log(JSON.stringify({ answer: /"words":(\d+)/.exec(prompt)[1] }));
