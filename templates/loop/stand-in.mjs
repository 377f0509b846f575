// An adapter reads {prompt, messages} on stdin and prints {answer}. This one leaves a comma behind until it is told.
import process from 'node:process';
import { json } from 'node:stream/consumers';

const { messages } = await json(process.stdin);
const numbers = messages[0].content.match(/\d+/g);
const slips = messages.length === 1 && numbers.length > 2;
console.log(JSON.stringify({ answer: `[${numbers}${slips ? ',' : ''}]` }));
