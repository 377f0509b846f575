// Laid over the workspace beside each case's check.test.mjs.
import { deepStrictEqual as same } from 'node:assert';
import { openDesk } from './lib/desk.mjs';

export { same };

export const seed = {
  boats: [
    { id: 1, name: 'Heron', seats: 4, hourly: 1235 },
    { id: 2, name: 'Coot', seats: 2, hourly: 900 },
    { id: 3, name: 'Grebe', seats: 6, hourly: 2000, retiredAt: 10 },
    { id: 4, name: 'Teal', seats: 5, hourly: 1500 },
  ],
  customers: [{ id: 1, name: 'Rowing club', phone: '0123456789' }, { id: 2, name: 'School', phone: '0044555012' }],
  bookings: [
    { id: 1, boat: 1, customer: 1, start: 600, end: 660, state: 'held' },
    { id: 2, boat: 1, customer: 1, start: 800, end: 920, state: 'held' },
    { id: 3, boat: 2, customer: 2, start: 100, end: 160, state: 'closed' },
  ],
  ledger: [
    { id: 1, booking: 1, cents: 1235, kind: 'hire' },
    { id: 2, booking: 2, cents: 2470, kind: 'hire' },
    { id: 3, booking: 3, cents: 900, kind: 'hire' },
  ],
};

/** Runs one command on a fresh desk. `changed` holds the rows that it added or altered, by table. */
export async function run(name, input, { now = 500, ...tables } = {}) {
  const before = { ...seed, ...tables };
  const desk = openDesk({ tables: structuredClone(before), now: () => now });
  const result = await desk.run(name, input);
  const changed = {};
  for (const [table, old] of Object.entries(before)) {
    const rows = desk.store.all(table);
    same(old.filter(({ id }) => !rows.some((row) => row.id === id)), [], `rows were dropped from ${table}`);
    const fresh = rows.filter((row) => !old.some((other) => JSON.stringify(other) === JSON.stringify(row)));
    if (fresh.length) changed[table] = fresh;
  }
  return { result, changed, announced: desk.announced };
}

export const refused = (code) => ({ result: { ok: false, code }, changed: {}, announced: [] });
export const read = (value) => ({ result: { ok: true, value }, changed: {}, announced: [] });
export const wrote = (table, row, ...ledger) => ({
  result: { ok: true, value: row },
  changed: { [table]: [row], ...(ledger.length ? { ledger } : {}) },
  announced: [`${table}#${row.id}`],
});
