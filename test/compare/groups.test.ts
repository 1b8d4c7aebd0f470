import assert from 'node:assert/strict';
import { groupHunks } from '../../src/compare/groups';
import { findHunks } from '../../src/compare/hunks';
import { exactly } from '../../src/compare/masks';

type Changes = Record<string, [before: string, after: string]>;

function groupsOf(changes: Changes) {
  return groupHunks(
    Object.entries(changes).map(([path, texts]) => ({ path, hunks: findHunks('stdout', ...texts, exactly) })),
  );
}

function check(name: string, changes: Changes, expected: string[][]): void {
  it(name, () => {
    assert.deepEqual(
      groupsOf(changes).map(({ removed, added, fixtures }) => [removed, added, ...fixtures]),
      expected,
    );
  });
}

describe('groups', () => {
  check(
    'gather the same words in other lines, largest first',
    { a: ['x\n', 'y\n'], b: ['Amount: 1\n', 'Total: 1\n'], c: ['  Amount: 2 sat\n', '  Total: 2 sat\n'] },
    [
      ['Amount:', 'Total:', 'b', 'c'],
      ['x', 'y', 'a'],
    ],
  );
  check('count a change once in a hunk', { a: ['Amount: 1\nAmount: 2\n', 'Total: 1\nTotal: 2\n'] }, [
    ['Amount:', 'Total:', 'a'],
  ]);
  check('name a fixture once', { a: ['x\n-\nx\n', 'y\n-\ny\n'] }, [['x', 'y', 'a']]);
  check('read neighbouring words as a phrase', { a: ['a big dog ran\n', 'a small cat ran\n'] }, [
    ['big dog', 'small cat', 'a'],
  ]);
  check('list separate changes of a hunk', { a: ['a and b\n', 'c and d\n'] }, [['a … b', 'c … d', 'a']]);
  check('show an added line', { a: ['a\n', 'a\nnew line\n'] }, [['', 'new line', 'a']]);
  check('show a change of spacing', { a: ['a b\n', 'a  b\n'] }, [[' ', '  ', 'a']]);
  check('show a final newline', { a: ['a', 'a\n'] }, [['', '\n', 'a']]);

  it('leave out what a mask hides, which differs in each call', () => {
    const masks = [{ name: 'elapsed', pattern: '\\d+ms' }];
    const hunks = [
      {
        channel: 'stdout' as const,
        line: 0,
        removed: ['Amount: 1 in 12ms\n'],
        added: ['Total: 1 in 97ms\n'],
      },
    ];
    assert.deepEqual(groupHunks([{ path: 'a', hunks, masks }]), [
      { id: '2eb520', removed: 'Amount:', added: 'Total:', fixtures: ['a'] },
    ]);
  });

  it('have an id that depends on the change alone', () => {
    const id = (changes: Changes) => groupsOf(changes)[0]?.id;
    assert.equal(id({ a: ['Amount: 1\n', 'Total: 1\n'] }), '2eb520');
    assert.equal(id({ b: ['x\nthe Amount:\n', 'x\nthe Total:\n'] }), '2eb520');
    assert.notEqual(id({ a: ['Total: 1\n', 'Amount: 1\n'] }), '2eb520');
  });
});
