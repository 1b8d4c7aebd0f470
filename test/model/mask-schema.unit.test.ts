import assert from 'node:assert/strict';
import { parseFixture } from '../../src/formats/json/read';
import { fixtureText } from '../support/fixtures';

function faultOf(mask: unknown): string {
  const fixture = parseFixture({ path: 'a', text: fixtureText({ args: ['a'], masks: [mask] }), bom: false });
  return fixture.ok ? '' : fixture.problems.map(({ message }) => message).join('\n');
}

describe('a mask', () => {
  for (const mask of [
    'uuid',
    { preset: 'json' },
    { name: 'pid', numbered: true },
    { name: 'x', preset: 'hash', after: 'at ' },
  ])
    it(`may be ${JSON.stringify(mask)}`, () => assert.equal(faultOf(mask), ''));

  for (const [mask, fault] of [
    ['uuids', /^"metadata.masks\[0\]" is not a preset. Did you mean "uuid"\?$/],
    ['constructor', /is not a preset/],
    [{ preset: 'tmp' }, /^"metadata.masks\[0\].preset" is not a preset. Did you mean "temp-path"\?$/],
    [{ name: 'durations' }, /has no "pattern".*Did you mean "duration"\?$/],
    [{}, /has neither/],
    [{ preset: 'uuid', pattern: 'a' }, /has both/],
    [{ preset: 'json', numbered: true }, /cannot have "numbered"/],
    [7, /must be a preset/],
  ] as const)
    it(`may not be ${JSON.stringify(mask)}`, () => assert.match(faultOf(mask), fault));

  it('must be able to match some text', () => {
    for (const pattern of [
      '^',
      '^$',
      '\\b|',
      '()',
      '(?:)*',
      '(?=a)',
      '(?<!a)(?!(b))',
      'a{0}',
      '(ab){0,0}?',
      '[]',
      '()\\1',
    ])
      assert.match(faultOf({ pattern }), /nothing but the empty string/, pattern);
    for (const pattern of [
      '\\d*',
      '^|a',
      '(?=(a))\\1',
      '\\$',
      '[$^]',
      '[^]',
      '[\\b]',
      'a{0}b',
      'a{0,1}',
      '(?<n>a)',
      '{',
    ])
      assert.equal(faultOf({ pattern }), '', pattern);
  });
});
