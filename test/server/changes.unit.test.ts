import assert from 'node:assert/strict';
import { groupHunks } from '../../src/compare/groups';
import { findHunks } from '../../src/model/hunks';
import { sentenceFor } from '../../src/server/change-wording';

describe('the sentence for a change', () => {
  const cases = [
    ['a\n', 'a\nnew\n', '1 fixture adds the line "new"'],
    ['a\nb\n', 'a\nnew one\nb\n', '1 fixture adds the line "new one"'],
    ['a\n', 'a\nx\ny\n', '1 fixture adds the 2 lines "x⏎y"'],
    ['a\nb\n', 'a\n\nb\n', '1 fixture adds a blank line'],
    ['a\nold\n', 'a\n', '1 fixture loses the line "old"'],
    ['Add a note\n', 'Add a new note\n', '1 fixture adds the text "new"'],
    ['a b\n', 'a\n', '1 fixture loses the text "b"'],
    ['a', 'a\n', '1 fixture adds a line break'],
    ['a\n', 'a \n', '1 fixture adds the text " "'],
    ['Amount: 1\n', 'Total: 1\n', '"Amount:" is now "Total:" in 1 fixture'],
  ] as const;
  for (const [before, after, sentence] of cases) {
    it(`is: ${sentence}`, () => {
      const hunks = findHunks('stdout', before, after, (line) => line);
      assert.deepEqual(groupHunks([{ path: 'a', hunks }]).map(sentenceFor), [sentence]);
    });
  }
});
