import assert from 'node:assert/strict';
import { blessFixture } from '../../../src/engine/bless/edit';
import { actualOf, rulesOf } from '../../compare/runs';
import { fixtureText, stdout } from '../../support/fixtures';
import { parsed } from '../../support/parsed';

describe('a bless of a long event', () => {
  it('replaces all its lines, and leaves the events around it', () => {
    const long = (word: string) => Array.from({ length: 10_001 }, (_, line) => `${word} ${line}\n`).join('');
    const texts = (word: string) => ['first\n', long(word), 'last\n'];
    const fixture = (word: string) => fixtureText({ args: ['app'] }, ...texts(word).map(stdout));
    const blessing = blessFixture(
      parsed(fixture('old')),
      actualOf({ stdout: texts('new').join('') }),
      rulesOf(),
    );
    assert.ok(blessing.kind === 'edited' && blessing.source.text === fixture('new'));
  });
});
