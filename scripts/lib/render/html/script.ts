// The page's one script, which filters the grid. It is kept as text so that its hash is the same on every runtime.
// The address holds the whole view: the controls write to it, and the page is drawn from it.
export const PAGE_SIZE = 25;

export const SCRIPT = `
const [form, grid, shown, more] = ['filters', 'grid', 'shown', 'more'].map((id) => document.getElementById(id));
const cases = Array.from(grid.children, (node) => ({ ...node.dataset, anchor: node.id, node, markup: node.innerHTML }));
const byNode = new WeakMap(), FIELDS = ['kind', 'arm', 'stratum', 'words'], { kind, arm, stratum, words } = form.elements;
const ENTITIES = { '&lt;': '<', '&gt;': '>', '&quot;': '"', '&nbsp;': '\\u00a0', '&amp;': '&' };
const grouped = (size) => size.toLocaleString('en');
let view, typing = false;

// The text of a script element is markup that was escaped as the page was made.
function nodeOf(kase) {
  if (kase.node.localName === 'script') {
    kase.node = Object.assign(document.createElement('details'), { id: kase.anchor, innerHTML: kase.markup });
  }
  byNode.set(kase.node, kase);
  return kase.node;
}

const textOf = (kase) => kase.text ??= (kase.id + '\\n' + (kase.markup.match(/<(code|q|p class="detail")>[^]*?<\\/(code|q|p)>/g) ?? []).join('\\n'))
  .replace(/<[^>]*>/g, '').replace(/&\\w+;/g, (entity) => ENTITIES[entity]).toLowerCase();

function isOfKind(kase, name) {
  const move = arm.value && kase.moves[arm.selectedOptions[0].dataset.at], signs = { Moved: '+-', Gained: '+', Lost: '-' }[name];
  return move && signs ? signs.includes(move) : kase.kinds.includes(name);
}

/** The cases that the controls leave. Each choice is given the count that choosing it would leave. */
function filtered() {
  const sought = words.value.trim().toLowerCase(), inStratum = new Map();
  const found = sought ? cases.filter((kase) => textOf(kase).includes(sought)) : cases;
  const within = found.filter((kase) => !stratum.value || kase.stratum === stratum.value);
  for (const radio of kind) radio.nextElementSibling.textContent = grouped(within.filter((kase) => isOfKind(kase, radio.value)).length);
  for (const kase of found) if (isOfKind(kase, kind.value)) inStratum.set(kase.stratum, (inStratum.get(kase.stratum) ?? 0) + 1);
  for (const option of stratum.options) if (option.value) option.text = option.value + ' (' + grouped(inStratum.get(option.value) ?? 0) + ')';
  return within.filter((kase) => isOfKind(kase, kind.value));
}

function draw() {
  const matches = filtered(), open = new Set(view.getAll('case')), size = Number(view.get('shown')) || ${PAGE_SIZE};
  const nodes = matches.filter((kase, at) => at < size || open.has(kase.id)).map(nodeOf);
  for (const node of nodes) node.open = open.has(byNode.get(node).id);
  grid.replaceChildren(...nodes);
  shown.textContent = matches.length ? 'Showing ' + grouped(nodes.length) + ' of ' + grouped(matches.length) + '.' : 'No case matches.';
  more.hidden = nodes.length === matches.length;
}

function remember(isNewStep = true) {
  view.delete('at');
  history[isNewStep ? 'pushState' : 'replaceState'](null, '', '#' + view);
}

/** Draws what the address says. A plain anchor, of a case or a section, is a view too. */
function load() {
  const hash = location.hash.slice(1), anchored = cases.find(({ anchor }) => anchor === hash);
  view = new URLSearchParams(hash.includes('=') ? hash : anchored ? { case: anchored.id } : hash && { at: hash });
  form.reset();
  for (const name of FIELDS) form.elements[name].value = view.get(name) ?? form.elements[name].value;
  for (const select of [arm, stratum]) select.value ||= '';
  typing = false;
  draw();
  const last = cases.find(({ id }) => id === view.getAll('case').at(-1))?.node;
  if (view.get('at')) return document.getElementById(view.get('at'))?.scrollIntoView();
  if (view.size) (last?.isConnected ? last : form.parentElement).scrollIntoView();
  last?.firstChild.focus({ preventScroll: true });
}

form.addEventListener('input', ({ target }) => {
  view = new URLSearchParams(FIELDS.map((name) => [name, form.elements[name].value]).filter(([name, value]) => value && name + value !== 'kindAll'));
  remember(!typing || target !== words);
  typing = target === words;
  draw();
});
form.addEventListener('submit', (event) => event.preventDefault());
more.addEventListener('click', () => {
  const from = Number(view.get('shown')) || ${PAGE_SIZE};
  view.set('shown', from + 200);
  remember(false);
  draw();
  grid.children[from].firstChild.focus();
});
grid.addEventListener('click', ({ target }) => {
  const node = target.closest('summary')?.parentElement, kase = byNode.get(node);
  if (!kase) return;
  // The click has yet to open or close it.
  view[node.open ? 'delete' : 'append']('case', kase.id);
  typing = false;
  remember();
});
grid.addEventListener('keydown', (event) => {
  const row = event.target.parentElement;
  const next = { ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling }[event.key];
  if (row.parentElement !== grid || !next) return;
  event.preventDefault();
  next.firstChild.focus();
});
// A link to a section keeps the filters and the open cases.
addEventListener('click', (event) => {
  const hash = event.target.closest('a')?.hash;
  if (!hash || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const isSection = document.getElementById(hash.slice(1))?.localName === 'section';
  if (isSection) view.set('at', hash.slice(1));
  history.pushState(null, '', isSection ? '#' + view : hash);
  load();
});
addEventListener('popstate', load);
addEventListener('pageshow', load);
form.hidden = false;
load();
`;
