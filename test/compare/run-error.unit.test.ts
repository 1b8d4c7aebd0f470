import assert from 'node:assert/strict';
import { divergenceIn, judge } from '../../src/compare/judge';
import { applyHunks } from '../../src/model/hunks';
import { stderr } from '../support/fixtures';
import { fixtureOf } from '../support/parsed';
import { actualOf, masking, rulesOf } from './runs';

/** The recorded run_error is "no list". `expected` is its new value, or why the run diverged. */
function check(name: string, recorded: string, now: string, expected: string, ...masks: string[]): void {
  it(name, () => {
    const fixture = fixtureOf([stderr(recorded)], { run_error: 'no list' });
    const judgement = judge(fixture, actualOf({ stderr: now, code: 1 }), rulesOf(masking(...masks)));
    const [divergence, { hunks }] = [divergenceIn(judgement), judgement];
    assert.equal(divergence?.reason ?? applyHunks('run_error', 'no list', hunks), expected);
  });
}

describe('run_error outside a harness', () => {
  const recorded = '[app] no list\n';
  check('stays while stderr ends with it', recorded, 'warning\nerror: no list\n', 'no list');
  check('stays if stderr never ended with it', 'failed\n', '[app] other\n', 'no list');
  check('is what follows its prefix', recorded, '[app] no such list\n', 'no such list');
  check('follows the last line with that prefix', recorded, '[app] loading\n[app] gone\n', 'gone');
  check('takes in the lines after it', recorded, '[app] gone\nsee --help\n', 'gone\nsee --help');
  check('needs no final newline', recorded, '[app] gone', 'gone');
  check('is the last line, with no prefix', 'no list\n', 'one\ntwo\n', 'two');
  check('never holds raw bytes', recorded, '[app] \udcff\n', '\ufffd');
  check('stays when its line is equal under masks', recorded, '[app] no item\n', 'no list', 'list|item');
  check('finds a prefix that is equal under masks', '[9ms] no list\n', '[120ms] gone\n', 'gone', '\\d+ms');
  check(
    'diverges when the prefix is gone',
    recorded,
    'gone\n',
    'still fails, but no longer prints an error after "[app]"',
  );
  check('diverges when nothing is printed', 'no list\n', '', 'still fails, but no longer prints its error');
});
