import path from 'node:path';
import { buildSync } from 'esbuild';
import { TestProject } from '../support/project';

/** Makes an extension that brings the debug type "tiny", and returns its folder. */
export function tinyDebugger(): string {
  const manifest = {
    name: 'tiny-debugger',
    publisher: 'test',
    version: '1.0.0',
    engines: { vscode: '*' },
    extensionKind: ['workspace'],
    contributes: {
      debuggers: [{ type: 'tiny', label: 'Tiny', runtime: process.execPath, program: './adapter.js' }],
    },
  };
  const { root } = TestProject.create({ 'package.json': JSON.stringify(manifest) });
  buildSync({
    entryPoints: [path.join(__dirname, 'tiny-adapter.ts')],
    outfile: path.join(root, 'adapter.js'),
    platform: 'node',
    format: 'cjs',
  });
  return root;
}
