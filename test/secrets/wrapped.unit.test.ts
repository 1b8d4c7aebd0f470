import assert from 'node:assert/strict';
import { withoutLeaks } from '../../src/compare/hidden-result';
import { compareTexts, judge } from '../../src/compare/judge';
import { judgedResult, unstableResult } from '../../src/compare/result';
import { showScreen } from '../../src/compare/shape';
import type { Actual } from '../../src/model/run';
import { findLeak } from '../../src/secrets/guard';
import { hideWrapped } from '../../src/secrets/wrapped';
import { actualOf, rulesOf } from '../compare/runs';
import { fixtureOf } from '../support/parsed';
import { screen } from '../support/screens';

const TOKEN = 'gh' + `p_${'q'.repeat(36)}`;
const LABEL = '‹GitHub token›';
const rows = (text: string, cols = 20, dress = (row: string) => row) =>
  text.replace(new RegExp(`.{1,${cols}}`, 'g'), (row) => `${dress(row)}\n`);
const WRAPPED = rows(`key: ${TOKEN} end`);
const HIDDEN = `key: ${LABEL}\n${LABEL}\n${LABEL} end\n`;

const showing = (text: string) => fixtureOf([screen(text)], { terminal: { cols: 20 } });
const drawing = (text: string): Actual[] => {
  const [actual] = actualOf({});
  return [{ ...actual, output: { ...actual.output, screens: [text] } }];
};

describe('a value that a screen breaks across rows', () => {
  const cases: Record<string, [screen: string, hidden: string]> = {
    'at the edge': [WRAPPED, HIDDEN],
    'in its prefix': [rows(`${'-'.repeat(18)}${TOKEN}`), `${'-'.repeat(18)}${LABEL}\n${LABEL}\n${LABEL}\n`],
    'under a word': [`key\n${rows(TOKEN)}`, `key\n${LABEL}\n${LABEL}\n`],
    'in a box': [rows(TOKEN, 14, (row) => `│ ${row} │`), `│ ${LABEL} │\n`.repeat(3)],
    'in colour': [rows(TOKEN, 20, (row) => `\x1b[1m${row}\x1b[0m`), `\x1b[1m${LABEL}\x1b[0m\n`.repeat(2)],
    'but not the word after it': [`${rows(`a ${TOKEN}`)}next\n`, `a ${LABEL}\n${LABEL}\n${LABEL}\nnext\n`],
  };
  for (const [name, [text, hidden]] of Object.entries(cases))
    it(`is found ${name}`, () => assert.equal(hideWrapped(text, [20]), hidden));

  it('is hidden in hunks and their context, and under a message', () => {
    const shown = (recorded: string, drawn: string) => {
      const fixture = showing(recorded);
      const { hunks } = judgedResult(fixture, judge(fixture, drawing(drawn), rulesOf()));
      return hunks.flatMap(({ before, removed, added }) => [...before, ...removed, ...added]).join('');
    };
    assert.equal(shown('', WRAPPED), HIDDEN);
    assert.equal(shown(WRAPPED, `${WRAPPED}more\n`), `${LABEL}\n${LABEL} end\nmore\n`);
    assert.doesNotMatch(showScreen(WRAPPED), /qq/);
  });

  it('is hidden between two replays, as is a secret', () => {
    const [actual, second] = [drawing(WRAPPED), drawing(rows('say correct-horse battery'.padStart(32, '-')))];
    const result = unstableResult(showing(''), compareTexts(actual, second, rulesOf()), '');
    const evidence = { actual, second, rules: rulesOf(), inputsDigest: '', settingKey: '' };
    const { hunks } = withoutLeaks({ ...result, evidence }, new Map([['PASS', 'correct-horse battery']]));
    assert.match(JSON.stringify(hunks), /value of PASS/);
    assert.doesNotMatch(JSON.stringify(hunks), /qq|correct|battery/);
  });

  it('is not stored, unless it is allowed or was there before', () => {
    const [fixture, guard] = [showing(`a\n${WRAPPED}`), { secrets: new Map<string, string>(), allowed: [] }];
    assert.match(findLeak(fixture, undefined, guard) ?? '', /^line 2 of screen 1 holds a credential/);
    assert.equal(findLeak(fixture, undefined, { ...guard, allowed: [`^${TOKEN}$`] }), undefined);
    assert.equal(findLeak(fixture, showing(WRAPPED), guard), undefined);
  });
});
