import assert from 'node:assert/strict';
import { describeKeys, keySequence, splitKeys } from '../../src/model/keys';

describe('keys', () => {
  it('are sent as an xterm sends them', () => {
    const sent = {
      enter: '\r',
      q: 'q',
      '+': '+',
      日: '日',
      down: '\x1b[B',
      f1: '\x1bOP',
      f12: '\x1b[24~',
      pagedown: '\x1b[6~',
      'ctrl+c': '\x03',
      'ctrl+space': '\0',
      'alt+x': '\x1bx',
      'shift+tab': '\x1b[Z',
      'ctrl+shift+left': '\x1b[1;6D',
      'alt+delete': '\x1b[3;3~',
    };
    for (const [key, sequence] of Object.entries(sent)) assert.equal(keySequence(key), sequence, key);
    assert.equal(keySequence('down', true), '\x1bOB');
  });

  it('have no other names', () => {
    for (const key of ['', 'Enter', 'ab', 'ctrl+', 'ctrl+enter', 'shift+a', 'constructor', '\n'])
      assert.equal(keySequence(key), undefined, key);
  });

  it('are told apart in typed text, where a paste stays whole', () => {
    const keys = ['a', '🙂', '\x1b[27u', '\x1bOA', '\x1bx', '\x1b[200~b\rc\x1b[201~', '\r', '\x1b', '\x1b'];
    assert.deepEqual(splitKeys(keys.join('')), keys);
  });

  it('are described by name', () => {
    assert.equal(describeKeys('a b\r\x1bOB\x03\t'), 'a b‹enter›‹down›‹ctrl+c›‹tab›');
  });
});
