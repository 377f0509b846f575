export function openStore(tables) {
  const rows = (table) => tables[table] ??= [];
  const all = (table) => structuredClone(rows(table));
  const live = (table) => all(table).filter((row) => row.retiredAt === undefined);
  return {
    all,
    live,
    find: (table, id) => live(table).find((row) => row.id === id),
    put(table, record) {
      const stored = { ...record, id: record.id ?? Math.max(0, ...rows(table).map((row) => row.id)) + 1 };
      tables[table] = [...rows(table).filter((row) => row.id !== stored.id), stored].sort((a, b) => a.id - b.id);
      return structuredClone(stored);
    },
    drop(table, id) {
      tables[table] = rows(table).filter((row) => row.id !== id);
    },
  };
}
