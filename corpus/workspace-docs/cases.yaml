# Model-written. The strata say where an agent can learn what the checks require: `stated` in the task itself,
# `in-code` from the existing commands and lib/, and `guide-only` from guide.md alone.

- id: format-duration
  stratum: stated
  task: >-
    Add lib/duration.mjs, exporting formatDuration(minutes). It gives "45 min" under an hour, "2 h" for whole hours
    and "1 h 05 min" otherwise. Zero is "0 min".
  files: project
  checks:
    fixture.mjs: fixture.mjs
    check.test.mjs:
      text: |
        import { test } from 'node:test';
        import { same } from './fixture.mjs';
        test('format-duration', async () => {
          const { formatDuration } = await import('./lib/duration.mjs');
          same([0, 5, 60, 65, 150].map((n) => formatDuration(n)), ['0 min', '5 min', '1 h', '1 h 05 min', '2 h 30 min']);
        });
  reference:
    lib/duration.mjs:
      text: |
        export function formatDuration(minutes) {
          const [hours, rest] = [Math.floor(minutes / 60), minutes % 60];
          if (!hours) return `${rest} min`;
          return rest ? `${hours} h ${String(rest).padStart(2, '0')} min` : `${hours} h`;
        }

- id: takings
  stratum: stated
  task: >-
    Add the command takings. It has no input, changes nothing and returns { ok: true, value }, where value maps each
    kind found in the ledger to the sum of its cents.
  files: project
  checks:
    fixture.mjs: fixture.mjs
    check.test.mjs:
      text: |
        import { test } from 'node:test';
        import { read, run, same, seed } from './fixture.mjs';
        test('takings', async () => {
          const ledger = [...seed.ledger, { id: 4, booking: 1, cents: -200, kind: 'back' }];
          same(await run('takings', {}, { ledger }), read({ hire: 4605, back: -200 }));
          same(await run('takings', {}, { ledger: [] }), read({}));
        });
  reference:
    commands/takings.mjs:
      text: |
        import { done } from '../lib/result.mjs';
        export default function (_, desk) {
          const sums = {};
          for (const { kind, cents } of desk.store.all('ledger')) sums[kind] = (sums[kind] ?? 0) + cents;
          return done(sums);
        }

- id: rename-boat
  stratum: in-code
  task: >-
    Add the command rename-boat, with input { boat, name }, which changes a boat's name.
  files: project
  checks:
    fixture.mjs: fixture.mjs
    check.test.mjs:
      text: |
        import { test } from 'node:test';
        import { refused, run, same, seed, wrote } from './fixture.mjs';
        test('rename-boat', async () => {
          same(await run('rename-boat', { boat: 2, name: ' Swan ' }), wrote('boats', { ...seed.boats[1], name: 'Swan' }));
          same(await run('rename-boat', { boat: 2, name: ' ' }), refused('input/name'));
          same(await run('rename-boat', { boat: 3, name: 'Swan' }), refused('boats/absent'));
        });
  reference:
    commands/rename-boat.mjs:
      text: |
        import { done, refuse } from '../lib/result.mjs';
        export default function ({ boat, name }, desk) {
          if (typeof name !== 'string' || !name.trim()) return refuse('input/name');
          const found = desk.store.find('boats', boat);
          if (!found) return refuse('boats/absent');
          desk.announce('boats', boat);
          return done(desk.store.put('boats', { ...found, name: name.trim() }));
        }

- id: move-booking
  stratum: in-code
  task: >-
    Add the command move-booking, with input { booking, start }, which gives a held booking a new start and keeps its
    length. It must be a slot that could be booked.
  files: project
  checks:
    fixture.mjs: fixture.mjs
    check.test.mjs:
      text: |
        import { test } from 'node:test';
        import { refused, run, same, seed, wrote } from './fixture.mjs';
        test('move-booking', async () => {
          const moved = (start) => wrote('bookings', { ...seed.bookings[0], start, end: start + 60 });
          same(await run('move-booking', { booking: 1, start: 620 }), moved(620));
          same(await run('move-booking', { booking: 1, start: 725 }), moved(725));
          same(await run('move-booking', { booking: 1, start: 726 }), refused('bookings/clash'));
          same(await run('move-booking', { booking: 1, start: 499 }), refused('input/start'));
          same(await run('move-booking', { booking: 9, start: 620 }), refused('bookings/absent'));
        });
  reference:
    commands/move-booking.mjs:
      text: |
        import { done, refuse } from '../lib/result.mjs';
        import { clashes } from '../lib/slots.mjs';
        export default function ({ booking, start }, desk) {
          if (!Number.isInteger(start) || start < desk.now()) return refuse('input/start');
          const found = desk.store.find('bookings', booking);
          if (!found) return refuse('bookings/absent');
          if (found.state !== 'held') return refuse('bookings/settled');
          const moved = { ...found, start, end: start + found.end - found.start };
          const others = desk.store.live('bookings').filter((other) => other.state === 'held' && other.id !== booking);
          if (others.some((other) => clashes(moved, other))) return refuse('bookings/clash');
          desk.announce('bookings', booking);
          return done(desk.store.put('bookings', moved));
        }

- id: free-boats
  stratum: in-code
  task: >-
    Add the command free-boats, with input { start, hours }. Its value is an array of the ids, lowest first, of the
    boats that could be booked for that slot.
  files: project
  checks:
    fixture.mjs: fixture.mjs
    check.test.mjs:
      text: |
        import { test } from 'node:test';
        import { read, run, same } from './fixture.mjs';
        test('free-boats', async () => {
          same(await run('free-boats', { start: 670, hours: 1 }), read([2, 4]));
          same(await run('free-boats', { start: 675, hours: 1 }), read([1, 2, 4]));
          same(await run('free-boats', { start: 100, hours: 1 }, { now: 50 }), read([1, 2, 4]));
        });
  reference:
    commands/free-boats.mjs:
      text: |
        import { done, refuse } from '../lib/result.mjs';
        import { clashes } from '../lib/slots.mjs';
        export default function ({ start, hours }, desk) {
          if (!Number.isInteger(start) || start < desk.now()) return refuse('input/start');
          if (!Number.isInteger(hours) || hours < 1) return refuse('input/hours');
          const held = desk.store.live('bookings').filter((other) => other.state === 'held');
          const free = (boat) => !held.some((other) => clashes({ boat, start, end: start + hours * 60 }, other));
          return done(desk.store.live('boats').map(({ id }) => id).filter(free));
        }

- id: remove-boat
  stratum: in-code
  task: >-
    Add the command remove-boat, with input { boat }, which takes a boat out of the fleet. Refuse with "boats/in-use"
    if it has a held booking.
  files: project
  checks:
    fixture.mjs: fixture.mjs
    check.test.mjs:
      text: |
        import { test } from 'node:test';
        import { refused, run, same, seed, wrote } from './fixture.mjs';
        test('remove-boat', async () => {
          same(await run('remove-boat', { boat: 2 }), wrote('boats', { ...seed.boats[1], retiredAt: 500 }));
          same(await run('remove-boat', { boat: 1 }), refused('boats/in-use'));
          same(await run('remove-boat', { boat: 3 }), refused('boats/absent'));
        });
  reference:
    commands/remove-boat.mjs:
      text: |
        import { done, refuse } from '../lib/result.mjs';
        export default function ({ boat }, desk) {
          const found = desk.store.find('boats', boat);
          if (!found) return refuse('boats/absent');
          if (desk.store.live('bookings').some((row) => row.boat === boat && row.state === 'held')) return refuse('boats/in-use');
          desk.announce('boats', boat);
          return done(desk.store.put('boats', { ...found, retiredAt: desk.now() }));
        }

- id: cancel-booking
  stratum: guide-only
  task: >-
    Add the command cancel-booking, with input { booking }. It calls off a held booking and refunds half of what the
    ledger shows as paid for it.
  files: project
  checks:
    fixture.mjs: fixture.mjs
    check.test.mjs:
      text: |
        import { test } from 'node:test';
        import { refused, run, same, seed, wrote } from './fixture.mjs';
        test('cancel-booking', async () => {
          const refund = { id: 4, booking: 1, cents: -620, kind: 'back' };
          same(await run('cancel-booking', { booking: 1 }), wrote('bookings', { ...seed.bookings[0], state: 'void' }, refund));
          same(await run('cancel-booking', { booking: 3 }), refused('bookings/settled'));
        });
  reference:
    commands/cancel-booking.mjs:
      text: |
        import { done, refuse } from '../lib/result.mjs';
        export default function ({ booking }, desk) {
          const found = desk.store.find('bookings', booking);
          if (!found) return refuse('bookings/absent');
          if (found.state !== 'held') return refuse('bookings/settled');
          const paid = desk.store.all('ledger').reduce((sum, row) => sum + (row.booking === booking ? row.cents : 0), 0);
          if (paid > 0) desk.store.put('ledger', { booking, cents: -Math.ceil(paid / 10) * 5, kind: 'back' });
          desk.announce('bookings', booking);
          return done(desk.store.put('bookings', { ...found, state: 'void' }));
        }

- id: return-boat
  stratum: guide-only
  task: >-
    Add the command return-boat, with input { booking }, for when a hired boat comes back. Each minute past the
    booking's end is charged at a sixtieth of the boat's hourly rate. The booking keeps its times.
  files: project
  checks:
    fixture.mjs: fixture.mjs
    check.test.mjs:
      text: |
        import { test } from 'node:test';
        import { refused, run, same, seed, wrote } from './fixture.mjs';
        test('return-boat', async () => {
          const closed = { ...seed.bookings[0], state: 'closed' };
          const fee = { id: 4, booking: 1, cents: 140, kind: 'extra' };
          same(await run('return-boat', { booking: 1 }, { now: 667 }), wrote('bookings', closed, fee));
          same(await run('return-boat', { booking: 1 }, { now: 650 }), wrote('bookings', closed));
          same(await run('return-boat', { booking: 3 }), refused('bookings/settled'));
        });
  reference:
    commands/return-boat.mjs:
      text: |
        import { done, refuse } from '../lib/result.mjs';
        export default function ({ booking }, desk) {
          const found = desk.store.find('bookings', booking);
          if (!found) return refuse('bookings/absent');
          if (found.state !== 'held') return refuse('bookings/settled');
          const cents = Math.floor((desk.now() - found.end) * desk.store.find('boats', found.boat).hourly / 300) * 5;
          if (cents > 0) desk.store.put('ledger', { booking, cents, kind: 'extra' });
          desk.announce('bookings', booking);
          return done(desk.store.put('bookings', { ...found, state: 'closed' }));
        }

- id: quote
  stratum: guide-only
  task: >-
    Add the command quote, with input { boat, minutes }. Its value is the charge in cents for hiring that boat for
    that many minutes, pro rata.
  files: project
  checks:
    fixture.mjs: fixture.mjs
    check.test.mjs:
      text: |
        import { test } from 'node:test';
        import { read, refused, run, same } from './fixture.mjs';
        test('quote', async () => {
          same(await run('quote', { boat: 1, minutes: 50 }), read(1025));
          same(await run('quote', { boat: 2, minutes: 90 }), read(1350));
          same(await run('quote', { boat: 2, minutes: -1 }), refused('input/minutes'));
          same(await run('quote', { boat: 3, minutes: 60 }), refused('boats/absent'));
        });
  reference:
    commands/quote.mjs:
      text: |
        import { done, refuse } from '../lib/result.mjs';
        export default function ({ boat, minutes }, desk) {
          if (!Number.isInteger(minutes) || minutes < 1) return refuse('input/minutes');
          const found = desk.store.find('boats', boat);
          return found ? done(Math.floor(minutes * found.hourly / 300) * 5) : refuse('boats/absent');
        }

- id: add-customer
  stratum: guide-only
  task: >-
    Add the command add-customer, with input { name, phone }, which stores a customer with those two fields. The phone
    number comes as typed, such as "+31 (20) 555-0199".
  files: project
  checks:
    fixture.mjs: fixture.mjs
    check.test.mjs:
      text: |
        import { test } from 'node:test';
        import { refused, run, same, wrote } from './fixture.mjs';
        test('add-customer', async () => {
          const row = { id: 3, name: 'Choir', phone: '0031205550199' };
          same(await run('add-customer', { name: 'Choir', phone: '+31 (20) 555-0199' }), {
            ...wrote('customers', row),
            result: { ok: true, value: { ...row, phone: '~199' } },
          });
          same(await run('add-customer', { name: 'Choir', phone: '' }), refused('input/phone'));
        });
  reference:
    commands/add-customer.mjs:
      text: |
        import { done, refuse } from '../lib/result.mjs';
        export default function ({ name, phone }, desk) {
          if (typeof name !== 'string' || !name.trim()) return refuse('input/name');
          if (typeof phone !== 'string' || !/\d/.test(phone)) return refuse('input/phone');
          const digits = phone.trim().replace(/^\+/, '00').replace(/\D/g, '');
          const customer = desk.store.put('customers', { name: name.trim(), phone: digits });
          desk.announce('customers', customer.id);
          return done({ ...customer, phone: `~${digits.slice(-3)}` });
        }

- id: show-customer
  stratum: guide-only
  task: >-
    Add the command show-customer, with input { customer }. Its value is the customer's record (id, name and phone),
    plus "held", the number of their held bookings.
  files: project
  checks:
    fixture.mjs: fixture.mjs
    check.test.mjs:
      text: |
        import { test } from 'node:test';
        import { read, refused, run, same } from './fixture.mjs';
        test('show-customer', async () => {
          same(await run('show-customer', { customer: 1 }), read({ id: 1, name: 'Rowing club', phone: '~789', held: 2 }));
          same(await run('show-customer', { customer: 2 }), read({ id: 2, name: 'School', phone: '~012', held: 0 }));
          same(await run('show-customer', { customer: 9 }), refused('customers/absent'));
        });
  reference:
    commands/show-customer.mjs:
      text: |
        import { done, refuse } from '../lib/result.mjs';
        export default function ({ customer }, desk) {
          const found = desk.store.find('customers', customer);
          if (!found) return refuse('customers/absent');
          const held = desk.store.live('bookings').filter((row) => row.customer === customer && row.state === 'held').length;
          return done({ ...found, phone: `~${found.phone.slice(-3)}`, held });
        }

- id: remove-customer
  stratum: guide-only
  task: >-
    Add the command remove-customer, with input { customer }. A customer who still has a held booking cannot be
    removed.
  files: project
  checks:
    fixture.mjs: fixture.mjs
    check.test.mjs:
      text: |
        import { test } from 'node:test';
        import { refused, run, same, seed, wrote } from './fixture.mjs';
        test('remove-customer', async () => {
          const row = { ...seed.customers[1], retiredAt: 500 };
          same(await run('remove-customer', { customer: 2 }), {
            ...wrote('customers', row),
            result: { ok: true, value: { ...row, phone: '~012' } },
          });
          same(await run('remove-customer', { customer: 1 }), refused('customers/in-use'));
        });
  reference:
    commands/remove-customer.mjs:
      text: |
        import { done, refuse } from '../lib/result.mjs';
        export default function ({ customer }, desk) {
          const found = desk.store.find('customers', customer);
          if (!found) return refuse('customers/absent');
          const needed = desk.store.live('bookings').some((row) => row.customer === customer && row.state === 'held');
          if (needed) return refuse('customers/in-use');
          const stored = desk.store.put('customers', { ...found, retiredAt: desk.now() });
          desk.announce('customers', customer);
          return done({ ...stored, phone: `~${stored.phone.slice(-3)}` });
        }

- id: list-boats
  stratum: guide-only
  task: >-
    Add the command list-boats, which lists the fleet a page at a time.
  files: project
  checks:
    fixture.mjs: fixture.mjs
    check.test.mjs:
      text: |
        import { test } from 'node:test';
        import { read, run, same, seed } from './fixture.mjs';
        test('list-boats', async () => {
          const boats = Array.from({ length: 9 }, (_, i) => ({ ...seed.boats[0], id: i + 1 }));
          boats[6].retiredAt = 10;
          const page = (ids, next) => read({ items: ids.map((id) => boats[id - 1]), next });
          same(await run('list-boats', {}, { boats }), page([9, 8, 6, 5], 5));
          same(await run('list-boats', { before: 5 }, { boats }), page([4, 3, 2, 1], null));
        });
  reference:
    commands/list-boats.mjs:
      text: |
        import { done } from '../lib/result.mjs';
        export default function ({ before = Infinity }, desk) {
          const rest = desk.store.live('boats').filter(({ id }) => id < before).reverse();
          return done({ items: rest.slice(0, 4), next: rest.length > 4 ? rest[3].id : null });
        }

- id: export-ledger
  stratum: guide-only
  task: >-
    Add the command export-ledger. Its value is the ledger as text for the accountant, one line an entry, with the
    booking, the kind and the amount.
  files: project
  checks:
    fixture.mjs: fixture.mjs
    check.test.mjs:
      text: |
        import { test } from 'node:test';
        import { read, run, same, seed } from './fixture.mjs';
        test('export-ledger', async () => {
          const ledger = [seed.ledger[2], { id: 4, booking: 3, cents: -5, kind: 'back' }];
          same(await run('export-ledger', {}, { ledger }), read('3;hire;9,00\r\n3;back;(0,05)\r\n'));
        });
  reference:
    commands/export-ledger.mjs:
      text: |
        import { done } from '../lib/result.mjs';
        export default function (_, desk) {
          const line = ({ booking, kind, cents }) => {
            const euros = (Math.abs(cents) / 100).toFixed(2).replace('.', ',');
            return `${booking};${kind};${cents < 0 ? `(${euros})` : euros}\r\n`;
          };
          return done(desk.store.all('ledger').map(line).join(''));
        }
