// A Markdown file that starts with YAML.

export function splitFrontMatter(text: string): { head: string; body: string } {
  const [whole = '', head = ''] = /^\uFEFF?---[ \t]*\r?(\n[^]*?)??\n---/.exec(text) ?? [];
  return { head, body: text.slice(whole.length).trim() };
}

/** One field, on one line. Agents accept front matter that is not valid YAML, so this does too. */
export const frontField = (name: string, text: string): string =>
  new RegExp(`^${name}:[ \\t]*[>|]?-?((?:.|\\r?\\n[ \\t])*)`, 'm').exec(splitFrontMatter(text).head)?.[1]
    .replace(/\s+/g, ' ').trim().replace(/^["']|["']$/g, '') ?? '';
