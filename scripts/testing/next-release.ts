// The command as a later release would have it: built from the sources with some of their text replaced.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { exec, NODE, ROOT, write } from './harness.ts';

const ENTRY = `${
  ['study', 'grade', 'analyze', 'verify', 'render'].map((name) => `import { command as ${name} } from './${name}.ts';`)
    .join('\n')
}
process.exitCode = await { study, grade, analyze, verify, render }[process.argv[2]](process.argv.slice(3));`;

/** `edits` lists [file under scripts/lib, text or pattern, replacement]. Gives a function like `cli`. */
export async function nextRelease(edits) {
  const outfile = join(write({}), 'next.mjs');
  const edit = ({ path }) => ({
    loader: 'ts',
    contents: edits.filter(([file]) => path.endsWith(`/lib/${file}`)).reduce((text, [file, from, to]) => {
      const changed = text.replace(from, to);
      assert.notEqual(changed, text, `${file} no longer holds ${from}`);
      return changed;
    }, readFileSync(path, 'utf8').replace(/^await runIfMain.*/m, '')),
  });
  await build({
    stdin: { contents: ENTRY, resolveDir: join(ROOT, 'scripts') },
    outfile,
    bundle: true,
    platform: 'node',
    format: 'esm',
    external: ['playwright-core', 'bullmq', 'ioredis', '@anthropic-ai/sandbox-runtime'],
    banner: { js: 'const require = (name) => process.getBuiltinModule(name);' },
    plugins: [{ name: 'edit', setup: (bundler) => bundler.onLoad({ filter: /\/scripts\/.*\.ts$/ }, edit) }],
  });
  return (cwd, args, options) => exec(cwd, [NODE, outfile, ...args.split(' ')], options);
}
