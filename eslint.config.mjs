import js from '@eslint/js';
import { createNodeResolver, importX } from 'eslint-plugin-import-x';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

const pure = ['base', 'json', 'model', 'secrets', 'formats', 'compare'];
const below = [...pure, 'os', 'project'];

/** What each folder of src/ may import. docs/architecture.md has the same order. */
const layers = {
  base: ['secrets'],
  json: ['base'],
  model: ['base'],
  secrets: ['base', 'json', 'model'],
  formats: ['base', 'json', 'model'],
  compare: ['base', 'json', 'model', 'secrets'],
  os: ['base', 'model'],
  project: [...pure, 'os'],
  player: pure,
  peers: below,
  record: [...below, 'peers'],
  drivers: [...below, 'peers', 'record'],
  worker: [...below, 'record', 'drivers'],
  engine: [...below, 'player', 'peers', 'record', 'drivers', 'worker'],
  cli: [...below, 'player', 'drivers', 'engine'],
  api: [...below, 'player', 'peers', 'record', 'drivers', 'engine'],
  pi: ['api'],
  mcp: ['api'],
  server: [...below, 'player', 'peers', 'record', 'drivers', 'engine'],
  extension: ['base', 'server'],
};

function importRules([layer, allowed]) {
  const forbid = (regex, message) => ({ regex, message });
  const others = Object.keys(layers).filter((name) => name !== layer && !allowed.includes(name));
  // Each protocol owns its events, so any layer may ask the list of protocols, which does no I/O.
  const patterns = [
    forbid(`^(\\.\\./)+(?!peers/protocols?$)(${others.join('|')})/`, 'Imports point down the layers.'),
  ];
  if (layer === 'extension') {
    patterns.push(forbid('/server/(?!protocol$)', 'The extension knows the server by its protocol alone.'));
  } else {
    patterns.push(forbid('^vscode$', 'Only extension/ imports vscode.'));
  }
  if (layer !== 'extension' && layer !== 'server') {
    patterns.push(forbid('^vscode-language', 'Only server/ and extension/ know LSP.'));
  }
  if (layer !== 'drivers') {
    patterns.push(forbid('/drivers/(?!prepare/)[^/]+/', 'Only drivers/ knows one driver from another.'));
  }
  if (layer === 'pi' || layer === 'mcp') {
    patterns.push(forbid('/api/(?!index$)', `${layer}/ uses only what the library exports.`));
  }
  if (layer === 'base') {
    patterns.push(
      forbid('/secrets/(?!well-known$)', 'Only the hiding of well-known tokens is this far down.'),
    );
  }
  if (pure.includes(layer) || layer === 'player') {
    patterns.push(forbid('^node:(fs|child_process|net|os|http)', 'This layer does no I/O.'));
  }
  return { files: [`src/${layer}/**`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

export default defineConfig(
  { ignores: ['dist/', '.vscode-test/'] },
  js.configs.recommended,
  {
    files: ['**/*.ts'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  {
    files: ['src/**/*.ts'],
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts'],
      'import-x/resolver-next': [createNodeResolver({ extensions: ['.ts'] })],
    },
    rules: { 'import-x/no-cycle': ['error', { ignoreExternal: true }] },
  },
  {
    files: ['src/**/*.ts'],
    ignores: ['src/os/**'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: 'MemberExpression[object.name="process"][property.name=/^(platform|arch)$/]',
          message: 'Only os/ asks which platform this is.',
        },
      ],
    },
  },
  {
    files: ['examples/**/*.mjs', 'test/**/*.cjs'],
    languageOptions: { globals: { console: 'readonly', process: 'readonly' } },
  },
  {
    files: ['src/player/page/**'],
    rules: {
      'no-restricted-properties': [
        'error',
        ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({
          property,
          message: 'Recorded text must stay text. Use dom.ts.',
        })),
      ],
    },
  },
  Object.entries(layers).map(importRules),
);
