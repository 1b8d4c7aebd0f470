import assert from 'node:assert/strict';
import { findFileChange } from '../../src/compare/files';
import { recordedRunText } from '../../src/model/run-text';
import { EXECUTE_BIT } from '../../src/os/modes';
import { event, fixtureText } from '../support/fixtures';
import { parsed } from '../support/parsed';

const fixtureOf = (...files: object[]) =>
  parsed(fixtureText({ format: 2, args: ['app'] }, ...files.map((data) => event('file', data))));

describe('the modes of output files', () => {
  const differs = (mode: number, modeBits?: number) => {
    const output = {
      stdout: '',
      stderr: '',
      files: new Map([['f', '']]),
      shapes: new Map([['f', { mode }]]),
      modeBits,
    };
    return findFileChange(fixtureOf({ path: 'f', text: '', mode: '700' }), output) !== undefined;
  };
  it('are compared whole', () => assert.deepEqual([differs(0o700), differs(0o755)], [false, true]));
  it('are compared by the execute bit where there is no more', () =>
    assert.deepEqual([differs(0o755, EXECUTE_BIT), differs(0o644, EXECUTE_BIT)], [false, true]));
  it('are not compared where there are none', () => assert.equal(differs(0o644, 0), false));
});

describe('a transcript', () => {
  it('shows links, folders and unusual modes', () => {
    const fixture = fixtureOf(
      { path: 'a', text: 'x\n', mode: '644' },
      { path: 'b', text: '', mode: '755' },
      { path: 'c', link: 'a' },
      { path: 'd', folder: true },
    );
    assert.equal(
      recordedRunText(fixture),
      '$ app\n\n[file a]\n  x\n\n[file b, mode 755]\n\n[link c → a]\n\n[folder d/]\n\n[exit 0]\n',
    );
  });
});
