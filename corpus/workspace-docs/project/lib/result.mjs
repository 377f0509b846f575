export const done = (value) => ({ ok: true, value });
export const refuse = (code) => ({ ok: false, code });
