// Bundles each command into one file under dist/, with nothing to install beside it.
import { chmodSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { studyJsonSchema } from '../lib/study/json-schema.ts';
import { buildDom } from './dom.ts';

const scripts = fileURLToPath(new URL('..', import.meta.url));
const outdir = process.argv[2] ?? join(scripts, '..', 'dist');

rmSync(outdir, { recursive: true, force: true });
await build({
  entryPoints: readdirSync(scripts).filter((name) => /^[a-z]+\.ts$/.test(name)).map((name) => join(scripts, name)),
  outdir,
  outExtension: { '.js': '.mjs' },
  bundle: true,
  minify: true,
  lineLimit: 200,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  external: ['playwright-core', 'bullmq', 'ioredis', '@anthropic-ai/sandbox-runtime', '@modelcontextprotocol/*'],
  // Debug switches that libraries read as they load would make Deno ask for the environment.
  define: Object.fromEntries(
    ['_ISEXE_TEST_PLATFORM_', 'LOG_STREAM', 'LOG_TOKENS'].map((name) => [`process.env.${name}`, '""']),
  ),
  // Bundled CommonJS packages ask for Node's own modules with `require`.
  banner: { js: 'const require = (name) => process.getBuiltinModule(name);' },
  logLevel: 'warning',
});
await buildDom(outdir);
writeFileSync(join(outdir, 'study.schema.json'), studyJsonSchema());
chmodSync(join(outdir, 'armslength.mjs'), 0o755);
