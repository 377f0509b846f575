import { done, refuse } from '../lib/result.mjs';

export default function ({ name, seats, hourly }, desk) {
  if (typeof name !== 'string' || !name.trim()) return refuse('input/name');
  if (!Number.isInteger(seats) || seats < 1) return refuse('input/seats');
  if (!Number.isInteger(hourly) || hourly < 5 || hourly % 5) return refuse('input/hourly');
  const boat = desk.store.put('boats', { name: name.trim(), seats, hourly });
  desk.announce('boats', boat.id);
  return done(boat);
}
