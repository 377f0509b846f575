import { done, refuse } from '../lib/result.mjs';
import { clashes } from '../lib/slots.mjs';

export default function ({ boat, customer, start, hours }, desk) {
  if (!Number.isInteger(start) || start < desk.now()) return refuse('input/start');
  if (!Number.isInteger(hours) || hours < 1) return refuse('input/hours');
  const hired = desk.store.find('boats', boat);
  if (!hired) return refuse('boats/absent');
  if (!desk.store.find('customers', customer)) return refuse('customers/absent');
  const slot = { boat, start, end: start + hours * 60 };
  const held = desk.store.live('bookings').filter((other) => other.state === 'held');
  if (held.some((other) => clashes(slot, other))) return refuse('bookings/clash');
  const booking = desk.store.put('bookings', { ...slot, customer, state: 'held' });
  desk.store.put('ledger', { booking: booking.id, cents: hours * hired.hourly, kind: 'hire' });
  desk.announce('bookings', booking.id);
  return done(booking);
}
