// An untrusted agent, at work in a sandbox.
import { restoreSession, saveSession } from './agents/session.ts';
import { confirmPrograms, type Sign, signsOf } from './agents/treatment.ts';
import type { Driver, Told, Turn } from './agents/types.ts';
import { changesIn, rebuild, TooLarge } from '../sandbox/workspace.ts';
import { canonical } from '../records/canonical.ts';
import { readChanges } from '../records/changes.ts';
import { filesFor } from '../records/plan.ts';
import type { Reply } from '../records/rows.ts';
import type { GeneratorOf } from '../records/settings.ts';
import { addSpend, type Spend } from '../records/spend.ts';
import { type Cell, Sandbox } from '../sandbox/sandbox.ts';
import { Relay } from '../sandbox/relay.ts';
import type { Finished } from '../host/process.ts';
import { keyName, requireKey } from '../host/host.ts';
import { clip } from '../words.ts';
import { type Answered, CallFailure, type Message, type OpenGenerator, type Request } from './types.ts';

const DRIVERS = {
  'claude-code': () => import('./agents/claude-code.ts'),
  codex: () => import('./agents/codex.ts'),
  command: () => import('./agents/command.ts'),
};

/** A preset's events repeat every tool's output. */
const EVENT_BYTES = 128 * 2 ** 20;

/** The trials under way, whose spend the budget does not know of yet. */
const live = new Set<Relay>();

/** Each trial has one call reserved already. */
const unrecorded = (asking: Relay): Spend =>
  [...live].reduce<Spend>((sum, relay) => {
    const calls = Math.max(0, (relay.spend.calls ?? 0) - Number(relay !== asking));
    return addSpend(sum, { ...relay.spend, calls });
  }, {});

function endpointOf(spec: GeneratorOf<'agent'>, driver: Driver): { url: string; key?: string } | undefined {
  const base = spec.baseUrl ?? driver.endpoint, name = keyName(spec);
  if (!base) return undefined;
  // Anthropic's addresses are written without their version, and OpenAI's with it.
  const lacksVersion = spec.preset === 'claude-code'
    ? !/\/v1\/?$/.test(base)
    : !spec.preset && new URL(base).pathname === '/';
  return { url: lacksVersion ? base.replace(/\/*$/, '/v1') : base, key: name && requireKey(name) };
}

/** A conversation for an agent that has no session to go on with. */
const asText = (messages: Message[]): string =>
  messages.map(({ role, content }) => role === 'assistant' ? `Your answer was:\n${content}` : content).join('\n\n');

/** How the agent's turn ended, if not with an answer. What was not its doing is thrown. */
function endingOf(finished: Finished, told: Told, relay: Relay, lacking?: string): Reply['ended'] {
  const { failure, ended } = relay.last;
  if (relay.isSpent) throw new CallFailure('fatal', 'the budget ran out during a trial; raise it with --budget');
  const isTimeout = finished.fault === 'timeout';
  // A plain command may print an API's error as its answer, and still exit with 0.
  if (failure && (told.failure || !told.session)) throw failure;
  if (isTimeout && relay.spend.calls && !relay.hasAnswered) {
    throw new CallFailure('silent', 'the model never replied');
  }
  if (lacking) throw new CallFailure('error', `${lacking} did not reach the agent's model, so the arm was not applied`);
  if (isTimeout) return 'timeout';
  if (finished.fault === 'oversized' || told.hitLimit) return 'cutoff';
  if (!told.failure || ended) return told.failure && ended || undefined;
  throw new CallFailure('error', `the agent ${clip(told.failure, 1200)}`);
}

export const open: OpenGenerator<'agent'> = async (spec, site, arm) => {
  const { design, blobs, mask } = site, { driver } = await DRIVERS[spec.preset ?? 'command']();
  const endpoint = endpointOf(spec, driver), hosts = design.sandbox?.hosts ?? [];
  const mayResume = Boolean(arm.loop) || design.arms.some(({ loop }) => loop?.from === arm.name);
  // Refuses files that this agent would ignore, before any call.
  signsOf(site, arm, driver, arm.files ? design.trees[arm.files] : {});
  const commands = [spec.command!, ...Object.values(arm.mcp).map(({ command }) => command)];
  const sandbox = await Sandbox.open(site, { commands, tools: arm.tools, code: spec.pins ?? [], blind: true });
  await confirmPrograms(site, arm, sandbox, spec.preset && spec.command![0]).catch((error) =>
    sandbox.close().then(() => Promise.reject(error))
  );

  async function work(cell: Cell, { task, messages, previous }: Request, relay: Relay): Promise<[Finished, Told]> {
    const origin = endpoint || hosts.length ? await cell.listen(relay.server) : undefined;
    const proxy = hosts.length ? { http_proxy: origin!, https_proxy: origin!, no_proxy: '127.0.0.1,localhost' } : {};
    const proxies = Object.entries(proxy).flatMap(([name, value]) => [[name, value], [name.toUpperCase(), value]]);
    const system = spec.preset && messages[0].role === 'system' ? messages[0].content : undefined;
    const turn: Turn = {
      cell,
      command: cell.argv(spec.command!, task),
      model: spec.model,
      system,
      mcp: Object.fromEntries(
        Object.entries(arm.mcp).map(([name, server]) => {
          const [command, ...args] = cell.argv(server.command, task);
          return [name, { command, args }];
        }),
      ),
      origin: endpoint && origin,
      token: relay.token,
      resume: restoreSession(cell, driver, previous?.state, site),
      passed: [...design.env, ...proxies.map(([name]) => name), 'ARMSLENGTH_CLOCK', 'SOURCE_DATE_EPOCH'],
    };
    const { argv, env } = driver.start(turn);
    const finished = await cell.run(argv, {
      env: { ...Object.fromEntries(proxies), ...env },
      stdin: asText(messages.slice(turn.resume ? -1 : system ? 1 : 0)),
      maxBytes: spec.preset && EVENT_BYTES,
    }).finally(() => relay.close());
    return [finished, driver.read(finished, turn)];
  }

  async function attempt(cell: Cell, request: Request, relay: Relay, awaited: Set<Sign>): Promise<Answered> {
    const { task, previous, store } = request, base = filesFor(design, arm, task);
    rebuild({ base, changes: readChanges(blobs, previous?.changes) }, blobs, cell.workspace, design.clock);
    const [finished, told] = await work(cell, request, relay);
    const spend: Spend = { ...relay.spend, toolCalls: told.uses?.length };
    if (!arm.prices && told.costUsd !== undefined) {
      Object.assign(spend, { costUsd: told.costUsd, callsWithoutCost: undefined });
    }
    const lacking = told.lacking ?? (relay.spend.calls ? [...awaited][0]?.what : undefined);
    const uses = told.uses?.map((use) =>
      mask({ ...use, input: cell.scrub(use.input), output: cell.scrub(use.output) })
    );
    const reply: Answered = { answer: told.answer, model: relay.model, spend };
    try {
      reply.ended = endingOf(finished, told, relay, lacking);
      reply.transcript = uses && store(JSON.stringify(uses));
      const changes = changesIn(cell.workspace, base, mask, store);
      reply.changes = changes.length ? store(canonical(changes)) : undefined;
      if (mayResume && told.session) reply.state = saveSession(cell, driver, told.session, mask, store);
      return reply;
    } catch (error) {
      if (error instanceof TooLarge) return { ...reply, ended: 'cutoff' };
      if (!(error instanceof CallFailure)) throw error;
      throw new CallFailure(error.kind, cell.scrub(error.message), { waitMs: error.waitMs, spend });
    }
  }

  return {
    generate(request) {
      const awaited = new Set(request.previous ? [] : signsOf(site, arm, driver, filesFor(design, arm, request.task)));
      const relay: Relay = new Relay({
        endpoint,
        hosts,
        mask,
        prices: arm.prices,
        affords: () => request.affords(unrecorded(relay)),
        onRequest: (body) =>
          awaited.forEach((sign) => sign.texts.some((text) => body.includes(text)) && awaited.delete(sign)),
      });
      live.add(relay);
      return sandbox.enter((cell) => attempt(cell, request, relay, awaited)).finally(() => live.delete(relay));
    },
    close: sandbox.close,
  };
};
