// The page's one script, which filters the grid. It is kept as text so that its hash is the same on every runtime.
export const PAGE_SIZE = 25;

export const SCRIPT = `
const [form, grid, shown, more] = ['filters', 'grid', 'shown', 'more'].map((id) => document.getElementById(id));
const cases = Array.from(grid.children, (node) => ({ ...node.dataset, anchor: node.id, node }));
const { kind, stratum, words } = form.elements;
let matches = cases;

// The text of a script element is markup that was escaped as the page was made.
function nodeOf(kase) {
  if (kase.node.localName === 'script') {
    kase.node = Object.assign(document.createElement('details'), { id: kase.anchor, innerHTML: kase.node.text });
  }
  return kase.node;
}

function show(nodes) {
  grid.append(...nodes.map(nodeOf));
  const [some, all] = [grid.children.length, matches.length].map((size) => size.toLocaleString('en'));
  shown.textContent = matches.length ? 'Showing ' + some + ' of ' + all + '.' : 'No case matches.';
  more.hidden = some === all;
}

function filter(only) {
  const sought = words.value.trim().toLowerCase();
  matches = only ?? cases.filter((kase) =>
    kase.kinds.includes(kind.value) && (!stratum.value || kase.stratum === stratum.value) &&
    kase.id.toLowerCase().includes(sought));
  grid.replaceChildren();
  show(matches.slice(0, ${PAGE_SIZE}));
}

function reveal(hash) {
  const kase = cases.find(({ anchor }) => '#' + anchor === hash);
  if (!kase) return;
  if (!kase.node.isConnected) {
    form.reset();
    words.value = kase.id;
    filter([kase]);
  }
  kase.node.open = true;
  kase.node.scrollIntoView();
  kase.node.firstChild.focus();
}

form.addEventListener('input', () => filter());
form.addEventListener('submit', (event) => event.preventDefault());
more.addEventListener('click', () => {
  const from = grid.children.length;
  show(matches.slice(from, from + 200));
  grid.children[from].firstChild.focus();
});
grid.addEventListener('keydown', (event) => {
  const row = event.target.parentElement;
  const next = { ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling }[event.key];
  if (row.parentElement !== grid || !next) return;
  event.preventDefault();
  next.firstChild.focus();
});
addEventListener('hashchange', () => reveal(location.hash));
// A link to the address that is already shown changes no hash.
addEventListener('click', ({ target }) => target.hash === location.hash && reveal(target.hash));

form.hidden = false;
filter();
reveal(location.hash);
`;
