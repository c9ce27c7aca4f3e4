// The rules for what may import what in the extension.
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import protocol from 'devtools-protocol/json/browser_protocol.json';
import jsProtocol from 'devtools-protocol/json/js_protocol.json';
import { expect, test } from 'vitest';

/** What each folder may import besides its own files, by path prefix. The first entry that matches a file applies. */
const ALLOWED = {
  'worker/cdp/': { code: ['shared/', 'worker/signal'], types: ['devtools-protocol'] },
  'worker/link/': { code: ['shared/'] },
  'worker/network/': { code: ['shared/'], types: ['devtools-protocol'] },
  'worker/': { code: ['shared/', 'main-world/'], types: ['page/api', 'page/main', 'devtools-protocol'] },
  // The page script's folders are layers: each imports only those before it.
  'page/dom/': { code: ['shared/'] },
  'page/locators/': { code: ['shared/', 'page/dom/'] },
  'page/targets/': { code: ['shared/', 'page/dom/', 'page/locators/'] },
  'page/snapshot/': { code: ['shared/', 'page/dom/', 'page/targets/'] },
  'page/read/': { code: ['shared/', 'page/dom/', 'page/locators/', 'page/targets/'] },
  'page/view/': { code: ['shared/', 'page/dom/', 'page/locators/', 'page/targets/'] },
  'page/recorder/': { code: ['shared/', 'page/dom/', 'page/targets/'] },
  'page/records/': { code: ['shared/', 'page/dom/'] },
  'page/search/': { code: ['shared/', 'page/dom/', 'page/targets/', 'page/records/'] },
  'page/collect/': { code: ['shared/', 'page/dom/', 'page/targets/', 'page/records/', 'page/search/'] },
  'page/changes/': { code: ['shared/', 'page/dom/', 'page/targets/', 'page/snapshot/'] },
  'page/actions/': {
    code: ['shared/', 'page/dom/', 'page/targets/', 'page/snapshot/', 'page/changes/', 'page/search/loading'],
    types: ['main-world/'],
  },
  'page/': { code: ['shared/'] },
  'ui/': { code: ['shared/'] },
  'shared/': {},
  // The tracker is sent to pages as text, so it can use no code from elsewhere.
  'main-world/': {},
};

const root = new URL('../src/', import.meta.url);
const files = readdirSync(root, { recursive: true })
  .filter((name) => name.endsWith('.ts'))
  .map((name) => name.replaceAll('\\', '/'));
const sourceOf = (file) => readFileSync(new URL(file, root), 'utf8');

function importsOf(file) {
  const statements = sourceOf(file).matchAll(/^(?:import|export) (type )?(?:[^;'=]*? from )?'([^']+)';/gm);
  return [...statements].map(([, type, path]) => ({
    target: path.startsWith('.') ? `${posix.join(posix.dirname(file), path)}.ts` : path,
    isTypeOnly: Boolean(type),
  }));
}

const imports = new Map(files.map((file) => [file, importsOf(file)]));

test('the scan finds imports of code and of types', () => {
  expect(imports.get('worker/main.ts')).toContainEqual({ target: 'worker/router.ts', isTypeOnly: false });
  expect(imports.get('shared/sites.ts')).toEqual([{ target: 'shared/protocol.ts', isTypeOnly: true }]);
});

test('each folder imports only what it may', () => {
  const forbidden = files.flatMap((file) => {
    const folder = Object.keys(ALLOWED).find((prefix) => file.startsWith(prefix));
    if (!folder) return `${file} is in a folder with no rules`;
    const { code = [], types = [] } = ALLOWED[folder];
    const isAllowed = ({ target, isTypeOnly }) =>
      [folder, ...code, ...(isTypeOnly ? types : [])].some((prefix) => target.startsWith(prefix));
    return imports.get(file).flatMap((each) => (isAllowed(each) ? [] : `${file} imports ${each.target}`));
  });
  expect(forbidden).toEqual([]);
});

test('no imports form a cycle, not even those of types', () => {
  const cycles = [];
  const visited = new Set();
  const visit = (file, path) => {
    if (path.includes(file)) cycles.push([...path.slice(path.indexOf(file)), file].join(' -> '));
    if (visited.has(file)) return;
    visited.add(file);
    for (const { target } of imports.get(file) ?? []) visit(target, [...path, file]);
  };
  for (const file of files) visit(file, []);
  expect(cycles).toEqual([]);
});

test('only worker/cdp names DevTools methods and events', () => {
  const domains = [...protocol.domains, ...jsProtocol.domains].map(({ domain }) => domain);
  const name = new RegExp(`['"\`](${domains.join('|')})\\.[a-z]\\w*|debugger\\.(sendCommand|onEvent)`);
  const folders = files.filter((file) => name.test(sourceOf(file))).map((file) => posix.dirname(file));
  expect(new Set(folders)).toEqual(new Set(['worker/cdp']));
});

test('only one module asks the browser whether an element is visible', () => {
  expect(files.filter((file) => sourceOf(file).includes('.checkVisibility'))).toEqual(['page/dom/visibility.ts']);
});
