// Rewrites names.json, the names that a real browser has: npx tsx scripts/lib/dom/model/list-names.ts
import { writeFileSync } from 'node:fs';
import { launchChromium } from '../chromium.ts';

const TAGS = 'a abbr address area article aside audio b base bdi bdo blockquote body br button canvas caption cite ' +
  'code col colgroup data datalist dd del details dfn dialog div dl dt em embed fieldset figcaption figure footer ' +
  'form h1 h2 h3 h4 h5 h6 head header hgroup hr html i iframe img input ins kbd label legend li link main map mark ' +
  'menu meta meter nav noscript object ol optgroup option output p picture pre progress q rp rt ruby s samp script ' +
  'search section select slot small source span strong style sub summary sup table tbody td template textarea tfoot ' +
  'th thead time title tr track u ul var video wbr';
const SVG_TAGS = 'svg g path circle ellipse line polygon polyline rect text use defs title';
const INTERFACES = 'HTMLDocument DocumentFragment ShadowRoot Text Comment Attr NamedNodeMap NodeList RadioNodeList ' +
  'HTMLFormControlsCollection HTMLOptionsCollection DOMTokenList DOMStringMap CSSStyleDeclaration FileList FormData ' +
  'ValidityState Response CustomEvent PointerEvent KeyboardEvent InputEvent FocusEvent SubmitEvent Performance Navigator';
const BUILT_IN = 'Object Function Array String Number Symbol RegExp Map Set WeakMap Promise Date Error Iterator ' +
  'Uint8Array ArrayBuffer BigInt Math JSON Reflect';

// Text, not a function: tsx adds helpers to functions, and the page would not have them.
const SURVEY = `(() => {
  const own = (object) => Object.getOwnPropertyNames(object ?? {}).sort().join(' ');
  const table = (names, describe) => Object.fromEntries(names.split(' ').map((name) => [name, describe(name)]));
  const interfaces = {};
  const add = (name) => {
    const parent = Object.getPrototypeOf(window[name]).name;
    if (parent) add(parent);
    interfaces[name] ??= [parent, own(window[name].prototype), own(window[name])];
    return name;
  };
  table('${INTERFACES}', add);
  const tags = table('${TAGS}', (tag) => {
    const element = document.body.appendChild(document.createElement(tag));
    return [add(element.constructor.name), getComputedStyle(element).display];
  });
  const svg = (tag) => document.createElementNS('http://www.w3.org/2000/svg', tag);
  const svgTags = table('${SVG_TAGS}', (tag) => add(svg(tag).constructor.name));
  const builtIn = table('${BUILT_IN}', (name) => [own(window[name]), own(window[name].prototype)]);
  const css = own(document.body.style);
  return { globals: own(window), console: own(console), css, tags, svgTags, interfaces, builtIn };
})()`;

const browser = await launchChromium();
const page = await browser.newPage();
await page.route('**', (route) => route.fulfill({ contentType: 'text/html', body: '<!doctype html>' }));
await page.goto('https://page.invalid/');
const names = { chromium: browser.version(), ...await page.evaluate<object>(SURVEY) };
writeFileSync(new URL('names.json', import.meta.url), `${JSON.stringify(names, null, 1)}\n`);
await browser.close();
