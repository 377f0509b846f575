// The real Codex and Claude Code, as installed by .ci/agents.sh. Only their paid API is a stand-in.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import process from 'node:process';
import { test } from 'node:test';
import { blobOf, MCP_SERVER, rowsOf } from '../../../testing/agents.ts';
import { DIST, exec, NODE, read, readJson, readLines, ROOT, soakOnly, write } from '../../../testing/harness.ts';
import { REPOSITORY_FIX, repositoryTask } from '../../../testing/repository.ts';

const AGENTS = process.env.ARMSLENGTH_AGENTS, KEY = 'dummy-key-held-outside', PORT = 8099;
const installed = { skip: !AGENTS && !process.env.CI && 'needs ARMSLENGTH_AGENTS=$(.ci/agents.sh)' };

/** Runs the command with only loopback, a fresh home and nothing of this environment. */
async function sealed(dir, steps, ...args) {
  const home = write({ '.claude/CLAUDE.md': 'AMBIENT', '.codex/AGENTS.md': 'AMBIENT' });
  const env = [`PATH=${AGENTS}:${dirname(NODE)}:/usr/bin:/bin`, `HOME=${home}`, `MODEL_KEY=${KEY}`];
  assert.deepEqual(readdirSync(AGENTS).sort(), ['claude', 'codex']);
  const { stdout, stderr } = await exec(dir, [
    ...['env', '-i', ...env, 'bwrap', '--dev-bind', '/', '/', '--unshare-net', '--die-with-parent'],
    ...[NODE, join(ROOT, 'scripts/testing/mock-agent-api.mjs')],
  ], { stdin: JSON.stringify({ argv: [NODE, join(DIST, 'armslength.mjs'), ...args], steps, port: PORT }) });
  assert.ok(stdout, stderr);
  return JSON.parse(stdout);
}
const study = (dir, steps, ...flags) => sealed(dir, steps, 'study', '.', '-o', 'run', ...flags);

const PRESETS = {
  codex: { model: 'mock', version: /0\.177\.4/, guide: 'AGENTS.md', skills: '.agents/skills' },
  'claude-code': { model: 'claude-sonnet-4-5', version: /2\.1\.358/, guide: 'CLAUDE.md', skills: '.claude/skills' },
};

for (const [preset, { model, version, guide, skills }] of Object.entries(PRESETS)) {
  const folder = (settings, files) =>
    write({
      'study.json': {
        name: 'real',
        prompt: 'Write out.txt.',
        generator: { type: 'agent', preset, model, baseUrl: `http://127.0.0.1:${PORT}/v1`, apiKeyEnv: 'MODEL_KEY' },
        cases: [{ id: 'one', checks: { 'check.sh': { text: 'grep -q fixed out.txt' } } }],
        arms: [{ name: 'first' }, { name: 'second' }],
        grader: { type: 'command', command: ['sh', 'check.sh'] },
        retries: 0,
        ...settings,
      },
      ...files,
    });

  test(`${preset} works in a repository, and reads its guide only where it is`, soakOnly(installed), async () => {
    const dir = folder(repositoryTask(guide));
    const { code, stderr, requests } = await study(dir, [{ shell: REPOSITORY_FIX }, { answer: 'Done.' }]);
    assert.equal(code, 0, stderr);
    assert.deepEqual(readJson(dir, 'run/report.json').arms.map(({ correct }) => correct), [1, 1]);
    const guided = requests.filter((request) => JSON.stringify(request).includes('greet the boats'));
    assert.equal(guided.length, requests.length / 2);
  });

  test(`${preset} gets its arm's treatment, calls tools and answers`, installed, async () => {
    const files = {
      [guide]: { text: '# Guide\n\nAlways say "héllo" to the boats.\n' },
      [`${skills}/moor/SKILL.md`]: { text: '---\nname: moor\ndescription: Ties a boat up.\n---\nUse a rope.\n' },
    };
    const treated = { name: 'treated', system: 'Be brief.', files, tools: { fixer: 'bin/treated' } };
    const dir = folder({ mcp: { docs: { command: ['node', 'server.mjs'] } }, arms: [{ name: 'bare' }, treated] }, {
      'server.mjs': MCP_SERVER,
      'bin/treated': '#!/bin/sh\necho fixed\n',
    });
    const steps = [{ shell: `fixer > out.txt; env; cat ${dir}/study.json` }, { mcp: ['docs', 'look'] }, {
      create: 'new.txt',
    }, { answer: 'Done.' }];
    const { code, stderr, requests } = await study(dir, steps);
    assert.equal(code, 0, stderr);

    const report = readJson(dir, 'run/report.json'), row = rowsOf(dir).treated;
    assert.deepEqual(report.arms.map(({ correct }) => correct), [0, 1]);
    assert.deepEqual([row.answer, row.model], ['Done.', model]);
    const { calls, inputTokens, cachedTokens, outputTokens, toolCalls, costUsd } = report.arms[1].usage;
    assert.deepEqual([calls, inputTokens, cachedTokens, outputTokens, toolCalls], [4, 400, 160, 40, 3]);
    assert.equal(costUsd, preset === 'codex' ? null : 0.001368);
    const [shell, mcp] = blobOf(dir, row.transcript);
    assert.match(shell.output, /<hidden>\/study.json: No such file/);
    assert.doesNotMatch(shell.output, /treated|MODEL_KEY/);
    assert.deepEqual([mcp.kind, mcp.name, mcp.output], ['mcp', 'mcp__docs__look', 'from the server']);
    assert.deepEqual(blobOf(dir, row.changes).map(({ path }) => path), ['new.txt', 'out.txt']);
    const { audit } = report.arms[1];
    assert.deepEqual(audit.calls, { shell: 1, mcp: 1, edit: 1 });
    assert.deepEqual(Object.fromEntries(audit.used.map(({ tool, calls }) => [tool, calls])), {
      fixer: 1,
      'mcp:docs': 1,
      'skill:moor': 0,
    });
    assert.deepEqual(audit.findings.map(({ kind }) => kind), ['hiddenPath']);

    assert.ok(requests.every(({ key }) => key.endsWith(KEY)));
    const bodies = requests.map(({ body }) => JSON.stringify(body));
    for (const text of ['to the boats', '- moor', 'Be brief.']) {
      assert.equal(bodies.filter((body) => body.includes(text)).length, 4, text);
    }
    assert.ok(!bodies.some((body) => body.includes('AMBIENT') || body.includes(KEY)));
    assert.doesNotMatch(requests[0].body.tools.map(({ name, type }) => name ?? type).join(), /web_?(search|fetch)/i);
    assert.match(Object.values(readJson(dir, 'run/plan.json').pins.programs).map((pin) => pin.version).join(), version);
  });

  for (const isolation of ['sandbox', 'none']) {
    test(
      `${preset} resumes its conversation and files in a later run (${isolation})`,
      soakOnly(installed),
      async () => {
        const feedback = { type: 'command', command: ['sh', 'lint.sh'] };
        const arms = [{ name: 'once' }, { name: 'loop', from: 'once', maxRounds: 1, feedback }];
        const dir = folder({ arms, isolation, env: ['MODEL_KEY'] }, {
          'lint.sh': `echo '{"ok": false, "diagnostics": [{"code": "says", "message": "'$(cat out.txt)'"}]}'`,
        });
        const first = [{ shell: 'echo draft > out.txt' }, { answer: `First. ${KEY}` }];
        const stopped = await study(dir, [...first, { status: 401, body: { error: { message: `bad key ${KEY}` } } }]);
        assert.equal(stopped.code, 4, stopped.stderr);
        assert.match(stopped.stderr, /HTTP 401: bad key \[MODEL_KEY\]/);

        const { code, stderr, requests } = await study(dir, [...first, { shell: 'sed -i s/draft/fixed/ out.txt' }, {
          answer: 'Second.',
        }]);
        assert.equal(code, 0, stderr);
        assert.equal(requests.length, 2);
        assert.match(JSON.stringify(requests[0].body), /echo draft.*First.*says: draft/);
        assert.deepEqual(readJson(dir, 'run/report.json').arms.map(({ correct }) => correct), [0, 1]);
        const step = readLines(dir, 'run/rows.jsonl').findLast(({ type }) => type === 'step');
        assert.deepEqual([step.spend.inputTokens, step.spend.costUsd?.toFixed(6)], [
          200,
          preset === 'codex' ? undefined : '0.000684',
        ]);
        for (const blob of readdirSync(join(dir, 'run/blobs'))) assert.ok(!read(dir, 'run/blobs', blob).includes(KEY));
      },
    );
  }

  test(
    `${preset}: an API's error and a lost treatment are errors, and a cut-off is not`,
    soakOnly(installed),
    async () => {
      const outcomes = async (dir, steps) => {
        await study(dir, steps);
        return Object.values(rowsOf(dir)).map(({ ended, error }) => error ?? ended).sort();
      };
      const tooLong = { status: 400, body: { error: { message: 'too long' } } };
      assert.deepEqual(await outcomes(folder(), [tooLong]), ['HTTP 400: too long', 'HTTP 400: too long']);
      assert.deepEqual(await outcomes(folder(), [{ answer: 'Half', stop: true }]), ['cutoff', 'cutoff']);
      const files = {
        [`${skills}/moor/SKILL.md`]: {
          text: '---\nname: moor\ndescription: Ties up.\ndisable-model-invocation: true\n---\n',
        },
        [`${skills}/moor/agents/openai.yaml`]: { text: 'policy: { allow_implicit_invocation: false }' },
      };
      const arms = [{ name: 'server', mcp: { docs: { command: ['false'] } } }, { name: 'skill', files }];
      const errors = (await outcomes(folder({ arms }), [{ answer: 'Done.' }])).join('\n');
      assert.match(errors, /MCP server.*docs/);
      assert.match(errors, /the skill "moor" did not reach/);
    },
  );
}
