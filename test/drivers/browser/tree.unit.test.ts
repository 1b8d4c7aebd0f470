import assert from 'node:assert/strict';
import { nearestTo, nodesIn, withoutPasswords } from '../../../src/drivers/browser/tree';

describe("a page's tree", () => {
  it('gives the role and name of each node, however it is quoted', () => {
    const tree = `- main:\n  - text: Hi\n  - 'button "It''s: \\"on\\""': x\n  - link "Home":\n    - /url: /\n`;
    assert.deepEqual(nodesIn(tree), [
      { role: 'main', name: '' },
      { role: 'button', name: 'It\'s: "on"' },
      { role: 'link', name: 'Home' },
    ]);
  });

  it('ranks a like name first, then the same role', () => {
    const nodes = nodesIn('- heading "Title"\n- button "Quit"\n- link "Save"\n- button "Save all"\n- list\n');
    assert.deepEqual(
      nearestTo({ role: 'button', name: 'Save' }, nodes).map(({ name }) => name),
      ['Save all', 'Save', 'Quit', 'Title'],
    );
  });

  const HIDDEN: [what: string, password: string, tree: string, shown: string][] = [
    ['a short one', 'ab', '- textbox "PIN": ab\n- text: ab', '- textbox "PIN": ••••\n- text: ab'],
    ['a quoted one', '12: "x', '- textbox "A" [invalid]: "12: \\"x"', '- textbox "A" [invalid]: ••••'],
    ['one with spaces', ' a   b ', '- \'textbox "A: b"\': a b', '- \'textbox "A: b"\': ••••'],
    [
      'one beside a placeholder',
      'ab',
      '- textbox "A":\n  - /placeholder: ab\n  - text: ab\n- text: ab',
      '- textbox "A":\n  - /placeholder: ab\n  - text: ••••\n- text: ab',
    ],
    ["no other field's value", 'ab', '- textbox "Name": abc', '- textbox "Name": abc'],
  ];
  for (const [what, password, tree, shown] of HIDDEN)
    it(`hides ${what}`, () => assert.equal(withoutPasswords(tree, new Set([password])), shown));
});
