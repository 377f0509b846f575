import { openStore } from './store.mjs';

export function openDesk({ tables = {}, now = () => Math.floor(Date.now() / 60000) } = {}) {
  const announced = [];
  const desk = {
    store: openStore(tables),
    now,
    announced,
    announce: (table, id) => announced.push(`${table}#${id}`),
    run: async (name, input = {}) => (await import(`../commands/${name}.mjs`)).default(input, desk),
  };
  return desk;
}
