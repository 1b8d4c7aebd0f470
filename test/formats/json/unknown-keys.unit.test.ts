import assert from 'node:assert/strict';
import type { Problem } from '../../../src/base/source';
import { checkFixture } from '../../../src/drivers/check';
import type { Config } from '../../../src/project/config';
import { settingOf } from '../../record/settings';
import { event, fixtureText, type EventJson } from '../../support/fixtures';
import { marked } from '../../support/parsed';

function problems(metadata: object, events: EventJson[] = [], config: Config = {}): string[] {
  const text = fixtureText({ args: ['app'], ...metadata }, ...events);
  const describe = ({ severity, message, range }: Problem) => {
    assert.ok(marked(text, range).includes(`«${message.split(' ', 1).join('')}»`), `misplaced: ${message}`);
    return `${severity}: ${message}`;
  };
  return checkFixture(
    { ok: true, value: { path: '/project/a.session.json', text, bom: false } },
    { ok: true, value: settingOf(config) },
  ).map(describe);
}

describe('a key that Retake does not know', () => {
  const said = (key: string, kind: string, meant: string) =>
    `"${key}" means nothing in "${kind}" events, and is not checked. Did you mean "${meant}"?`;

  it('is a warning in the data of a format 1 event, and an error in format 2', () => {
    const events = [event('exit', { status: 2 })];
    assert.deepEqual(problems({}, events), [`warning: ${said('status', 'exit', 'code')}`]);
    assert.deepEqual(problems({ format: 1 }, events), [`warning: ${said('status', 'exit', 'code')}`]);
    assert.deepEqual(problems({ format: 2 }, events), [`error: ${said('status', 'exit', 'code')}`]);
  });

  it('stays ignored in format 1 where format 2 gives it a meaning', () => {
    const events = [
      event('stdout', { lines: ['a\n'], text: 'b' }),
      event('file', { path: 'a', lines: [], mode: 'rw' }),
    ];
    const ignored = (key: string) =>
      `warning: "${key}" is not checked here in format 1. Remove it, or set "format": 2 in "metadata".`;
    assert.deepEqual(problems({ format: 1 }, events), [ignored('text'), ignored('mode')]);
  });

  it('is named beside a key that is right', () =>
    assert.deepEqual(problems({ format: 2 }, [event('file', { path: 'a', lines: [], pth: 'b' })]), [
      `error: ${said('pth', 'file', 'path')}`,
    ]));

  for (const [metadata, remedy] of [
    [{ order: 'any' }, /"order" .* belongs to a peer in retake\.jsonc/],
    [{ peers: {} }, /"peers" .* belongs in retake\.jsonc/],
    [{ owner: 'billing' }, /"owner" .* It is ignored/],
    [{ terminal: { colls: 90 } }, /"colls" .* Did you mean "cols"/],
    [{ terminal: { timeout_ms: 5 } }, /"timeout_ms" .* belongs directly in "metadata"/],
  ] as const) {
    it(`is named in the metadata ${JSON.stringify(metadata)}`, () => {
      const [first = '', ...others] = problems(metadata);
      assert.match(first, /^warning: /);
      assert.match(first, remedy);
      assert.deepEqual(others, []);
    });
  }

  it('is named with what it probably misspells', () =>
    assert.deepEqual(problems({ mask: [] }), [
      'warning: "mask" means nothing to Retake. Did you mean "masks"?',
    ]));

  it('is named beside the data of an event', () => {
    const misplaced = { ...event('exit', {}), code: 2 };
    assert.match(problems({}, [misplaced]).join(), /^warning: "code" means nothing to Retake/);
  });

  it('may be a note, or meant for a harness', () => {
    assert.deepEqual(problems({ 'x-owner': 'billing' }), []);
    assert.deepEqual(problems({ owner: 'billing' }, [], { harness: { command: ['make'] } }), []);
  });
});
