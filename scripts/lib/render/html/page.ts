// The HTML report: one file, which can load nothing and run nothing but its own script.
import { hash } from 'node:crypto';
import type { Report } from '../../records/report.ts';
import type { Details } from '../details.ts';
import { h, Markup } from '../markup.ts';
import { findingSections } from './findings.ts';
import { grid } from './grid.ts';
import type { CaseLink, Section } from './parts.ts';
import { heading, resultSections } from './result.ts';
import { SCRIPT } from './script.ts';
import { STYLE } from './style.ts';

const allowed = (text: string): string => `'sha256-${hash('sha256', text, 'base64')}'`;

export const section = ({ id, title, body }: Section): Markup =>
  h`<section id="${id}"><h2>${title}</h2>${body}</section>`;
const hasBody = ({ body }: Section): boolean => Boolean(Array.isArray(body) ? body.length : body);

/** A page's start, up to its body. With `refresh`, it loads itself again after so many seconds. */
export function pageHead(title: string, refresh?: number): Markup {
  const policy = `default-src 'none'; style-src ${allowed(STYLE)}; script-src ${allowed(SCRIPT)}; ` +
    "base-uri 'none'; form-action 'none'";
  return h`<!doctype html><html lang="en"><head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    ${refresh && h`<meta http-equiv="refresh" content="${refresh}">`}
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${title}</title>
    <style>${new Markup(STYLE)}</style>
    </head>`;
}

export function* renderHtml(report: Report, details: Details): Generator<string> {
  const anchors = new Map(details.cases.map(({ at }) => [details.plan.cases[at].id, at + 1]));
  const link: CaseLink = (id) => anchors.has(id) ? h`<a href="#case-${anchors.get(id)}">${id}</a>` : id;
  const [before, after] = [resultSections, findingSections].map((sections) =>
    sections(report, details, link).filter(hasBody)
  );
  const contents = [...before, { id: 'cases', title: 'Cases' }, ...after];

  yield h`${pageHead(`${report.name}: armslength report`)}<body>${heading(report)}
    <nav aria-label="Sections">${contents.map(({ id, title }) => h`<a href="#${id}">${title}</a>`)}</nav>
    <main>${before.map(section)}<section id="cases"><h2>Cases</h2>`.text;
  for (const { text } of grid(details)) yield `${text}\n`;
  yield `${h`</section>${after.map(section)}</main><script>${new Markup(SCRIPT)}</script></body></html>`.text}\n`;
}
