import assert from 'node:assert/strict';
import { Placeholders } from '../../src/project/placeholders';
import { EventLog } from '../../src/record/event-log';
import { Passwords } from '../../src/record/passwords';

const VALUE = 'made-up-QQQQQQQQ';

function withSecret(): Placeholders {
  const placeholders = new Placeholders({});
  placeholders.redactor.add('KEY', VALUE, true);
  return placeholders;
}

describe('the tape', () => {
  it('starts an event only where the run turns between output and input', () => {
    const eventLog = new EventLog();
    const writes = [
      ['stdout', 'a\nb'],
      ['stderr', 'x'],
      ['stdout', 'c\n'],
      ['stdin', '1'],
      ['stdin', '\n'],
      ['stdout', 'd'],
    ] as const;
    for (const [flow, text] of writes) eventLog.add(flow, Buffer.from(text));
    assert.deepEqual(
      eventLog.events(withSecret()).map(({ kind, data }) => [kind, data]),
      [
        ['stdout', { lines: ['a\n', 'bc\n'] }],
        ['stderr', { lines: ['x'] }],
        ['stdin', { text: '1\n' }],
        ['stdout', { lines: ['d'] }],
      ],
    );
  });

  it('shows no part of a secret that the start of its tail cuts through', () => {
    for (let shift = 0; shift <= VALUE.length; shift++) {
      const eventLog = new EventLog();
      eventLog.add('stdout', Buffer.from(`${VALUE.repeat(2000)}${'.'.repeat(shift)}end`));
      assert.match(eventLog.recentOutput(withSecret()), /^[^Q]+end$/);
    }
  });
});

describe('typed passwords', () => {
  const stored = (...chunks: string[]) => {
    const passwords = new Passwords(withSecret());
    return Buffer.concat([
      ...chunks.map((chunk) => passwords.take(Buffer.from(chunk))),
      passwords.finish(),
    ]).toString();
  };

  it('are hidden whole when they come in pieces', () =>
    assert.equal(stored('hun', 'ter2\r\nnext\n'), '${secret.TYPED_1}\r\nnext\n'));
  it('are hidden without a newline', () => assert.equal(stored('hunter2'), '${secret.TYPED_1}'));
  it('keep the name of a configured secret', () => assert.equal(stored(`${VALUE}\n`), '${secret.KEY}\n'));
  it('stay empty', () => assert.equal(stored('\n'), '\n'));
  it('have one name for one value', () =>
    assert.equal(
      stored('abc\n', 'other\n', 'abc\n'),
      '${secret.TYPED_1}\n${secret.TYPED_2}\n${secret.TYPED_1}\n',
    ));
});
