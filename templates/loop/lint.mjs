// A validator reads {answer, code} on stdin and prints {ok, diagnostics, parsed}. `code` has no Markdown fence.
import process from 'node:process';
import { json } from 'node:stream/consumers';

const { code } = await json(process.stdin);
try {
  console.log(JSON.stringify({ ok: true, diagnostics: [], parsed: JSON.parse(code) }));
} catch ({ message }) {
  console.log(JSON.stringify({ ok: false, diagnostics: [{ severity: 'error', code: 'syntax', message }] }));
}
