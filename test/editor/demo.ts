import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { repositoryRoot } from './paths';

const example = path.join(repositoryRoot, 'examples/notes');
const recorded = 'Add a note';
const changed = 'Add a new note';

/** Copies the example and changes one help string, so that sessions/help.session.json is ready to bless. */
export function prepareDemo(target: string): void {
  cpSync(example, target, { recursive: true });
  const program = path.join(target, 'notes.mjs');
  const source = readFileSync(program, 'utf8');
  const count = source.split(recorded).length - 1;
  if (count !== 1) {
    throw new Error(
      `${path.join(example, 'notes.mjs')}: expected "${recorded}" once, found it ${count} times. ` +
        'Restore it, or choose another string in test/editor/demo.ts.',
    );
  }
  writeFileSync(program, source.replace(recorded, changed));
}
