// The pieces that the page's sections share.
import { h, type Markup, type Part } from '../markup.ts';

export interface Section {
  id: string;
  title: string;
  body: Part;
}

/** The first cell of each row is its heading. A wide table scrolls within itself, also by keyboard. */
export const table = (name: string, [header, ...rows]: Part[][], kind = 'figures'): Markup =>
  h`<div class="scroll" role="region" aria-label="${name}" tabindex="0"><table class="${kind}">
    <thead><tr>${header.map((cell) => h`<th scope="col">${cell}</th>`)}</tr></thead>
    <tbody>${
    rows.map(([first, ...cells]) =>
      h`<tr><th scope="row">${first}</th>${cells.map((cell) => h`<td>${cell}</td>`)}</tr>`
    )
  }</tbody>
  </table></div>`;

export const terms = (pairs: [string, Part][]): Markup =>
  h`<dl>${pairs.map(([term, text]) => h`<dt>${term}</dt><dd>${text}</dd>`)}</dl>`;

export const note = (text: Part): Markup => h`<p class="note">${text}</p>`;

/** A parser drops a line break that comes straight after `<pre>`, but not one after `<code>`. */
export const verbatim = (text: Part): Markup => h`<pre><code>${text}</code></pre>`;

/** Links a case's id to its row of the grid, if it has one. */
export type CaseLink = (id: string) => Part;
