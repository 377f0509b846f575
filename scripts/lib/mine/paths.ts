// Tells what a file is for, from its path alone.

/** `test` covers fixtures, helpers and snapshots too. `other` is docs, settings, dependency lists and examples. */
export type Role = 'code' | 'test' | 'other';

const TEST_PATHS = [
  /(^|\/)(tests?|specs?|e2e|cypress|fixtures?|snapshots|testFixtures|(unit|integration|functional)[-_]?tests?)\//i,
  /(^|\/)(__(tests?|mocks|snapshots|fixtures)__|tap-snapshots|tests?[-_]?(data|d|utils?|helpers?|support|cases))\//i,
  // Further down, this name is as likely to be part of the product.
  /^testing\//,
  /[._-](tests?|spec|test-d|cy)\.\w+$/,
  /(^|\/)(tests?\.(py|rs|[cm]?[jt]s)|test_[^/]*\.(py|rb)|test-[^/]*\.[cm]?[jt]sx?|conftest\.py|pytest\.ini)$/,
  /(^|\/)((jest|vitest)\.(config|setup)\.\w+|setupTests\.\w+|\.mocharc\.\w+|\.rspec)$/,
  /(Tests?|[a-z]IT)\.(java|kt|scala|groovy)$/,
  /\.(snap|golden|ambr|feature)$/,
];

const OTHER_PATHS = [
  /(^|\/)\./,
  /^(docs?|documentation|guides|website|examples?|bench|benches|benchmarks?|changelog\.d|changes|news)\//i,
  /\.(md|mdx|markdown|rst|rdoc|adoc|txt|lock|gemspec|map|png|jpe?g|gif|svg)$/i,
  /(^|\/)(README|CHANGE(S|LOG)|HISTORY|NEWS|AUTHORS|CONTRIBUTORS|LICEN[CS]E|NOTICE|Makefile|Gemfile)$/,
  /(^|\/)(package(-lock)?\.json|pnpm-[\w-]+\.yaml|tsconfig[\w.]*\.json|eslint\.config\.\w+)$/,
  /(^|\/)(pyproject\.toml|setup\.(py|cfg)|tox\.ini|go\.(mod|sum)|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?)$/,
  /(^|\/)(node_modules|vendor|dist)\//,
];

export function roleOf(path: string): Role {
  // Maven and Gradle keep only the product here, whatever its packages are called.
  const isProduct = /(^|\/)src\/main\//.test(path) && !/(^|\/)src\/test\//.test(path);
  if (!isProduct && TEST_PATHS.some((pattern) => pattern.test(path))) return 'test';
  return OTHER_PATHS.some((pattern) => pattern.test(path)) ? 'other' : 'code';
}
