import assert from 'node:assert/strict';
import { exactly } from '../../src/base/lines';
import { describeChange, groupCauses, groupHunks } from '../../src/compare/groups';
import { findHunks } from '../../src/model/hunks';

type Changes = Record<string, [before: string, after: string]>;

/** Scripts keep ids from one call to the next, so a new release should keep them too. */
const AMOUNT_TO_TOTAL = '9beb055c86';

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

  check(
    'gather a word that touches other text, and name it alone',
    { a: ['Amount:5\n', 'Total:5\n'], b: ['"Amount": 7,\n', '"Total": 7,\n'] },
    [['Amount', 'Total', 'a', 'b']],
  );
  check(
    'gather a word whose padding moves with it',
    { a: ['Amount:  1\n', 'Total:   1\n'], b: ['Amount:     2\n', 'Total:      2\n'] },
    [['Amount:', 'Total:', 'a', 'b']],
  );
  check(
    'gather the same inserted line, wherever it stands',
    { a: ['x\n', 'Fee: 1\nx\n'], b: ['y\nz\n', 'y\n  Fee: 1\nz\n'], c: ['', 'Fee: 1\n'] },
    [['', 'Fee: 1', 'a', 'b', 'c']],
  );

  for (const [what, usual, odd] of [
    ['another word', 'new\n', 'new too\n'],
    ['a carriage return', 'new\n', 'new\r\n'],
    ['a lost final newline', 'new\n', 'new'],
    ['a blank line', 'new\n', 'new\n\n'],
    ['a no-break space', 'new\n', 'new\u00a0\n'],
    ['a blank line beside an inserted one', 'old\nnew\n', 'old\n\nnew\n'],
  ] as const) {
    it(`keep a change apart that also brings ${what}`, () => {
      const groups = groupsOf({ a: ['old\n', usual], odd: ['old\n', odd], b: ['old\n', usual] });
      assert.deepEqual(
        groups.map((group) => group.fixtures),
        [['a', 'b'], ['odd']],
      );
    });
  }

  it('count run_error as a change only where it does not repeat stderr', () => {
    const added = (stderr: [string, string], runError: [string, string]) => {
      const hunks = [
        ...findHunks('stderr', ...stderr, exactly),
        ...findHunks('run_error', ...runError, exactly),
      ];
      return groupHunks([{ path: 'a', hunks }])
        .flatMap((group) => group.members.map(({ hunk }) => hunk.channel))
        .sort();
    };
    assert.deepEqual(added(['[x] old\n', '[x] new\n'], ['old', 'new']), ['stderr']);
    assert.deepEqual(added(['[x] old\n', '[x] old\nhint\n'], ['old', 'old\nhint']), ['stderr']);
    assert.deepEqual(added(['[x] old\n', '[x] old\n\n'], ['old', 'old\n']), ['stderr']);
    assert.deepEqual(added(['warn\n', 'warning\n'], ['old', 'new']), ['run_error', 'stderr']);
  });

  it('are described in one visible line', () => {
    const pairs = [
      ['a', 'b'],
      ['', 'a\nb'],
      ['a', ''],
      [' ', '  '],
      ['a', 'b\r'],
      ['', ''],
    ] as const;
    assert.deepEqual(
      pairs.map(([removed, added]) => describeChange({ removed, added })),
      ['a → b', '+ a⏎b', '− a', '" " → "  "', 'a → "b\\r"', 'hidden text'],
    );
  });

  it('of diverged fixtures go by cause, largest first', () => {
    const reasons = { a: 'now exits 1', b: 'now prints a Go panic', c: 'now prints a Go panic' };
    assert.deepEqual(groupCauses(Object.entries(reasons).map(([path, reason]) => ({ path, reason }))), [
      { reason: 'now prints a Go panic', fixtures: ['b', 'c'] },
      { reason: 'now exits 1', fixtures: ['a'] },
    ]);
  });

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
      {
        id: AMOUNT_TO_TOTAL,
        removed: 'Amount:',
        added: 'Total:',
        fixtures: ['a'],
        members: [{ path: 'a', hunk: hunks[0] }],
      },
    ]);
  });

  it('have an id that depends on the change alone', () => {
    const id = (changes: Changes) => groupsOf(changes)[0]?.id;
    assert.equal(id({ a: ['Amount: 1\n', 'Total: 1\n'] }), AMOUNT_TO_TOTAL);
    assert.equal(id({ b: ['x\nthe Amount:\n', 'x\nthe Total:\n'] }), AMOUNT_TO_TOTAL);
    assert.notEqual(id({ a: ['Total: 1\n', 'Amount: 1\n'] }), AMOUNT_TO_TOTAL);
  });
});
