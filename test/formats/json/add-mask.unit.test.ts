import assert from 'node:assert/strict';
import { addToList } from '../../../src/json/add-to-list';
import { parseJson } from '../../../src/json/document';
import { applyEdits } from '../../../src/json/splice';

/** What stands between « and » is what adding the mask inserts. */
function check(name: string, marked: string): void {
  it(name, () => {
    const text = marked.replace(/«.*?»/gs, '');
    const json = parseJson({ path: 'retake.jsonc', text, bom: false });
    assert.ok(json.ok);
    assert.equal(applyEdits(text, addToList(json.value, [], 'masks', ['uuid'])), marked.replace(/[«»]/g, ''));
  });
}

describe('adding a mask', () => {
  check('to an empty object', '{«"masks": ["uuid"]»}');
  check('below comments alone', '{\n  // "cwd": "a",\n«  "masks": ["uuid"]\n»}\n');
  check('past a comment, with tabs and CRLF', '{\r\n\t"cwd": "a"«,» // why«\r\n\t"masks": ["uuid"]»\r\n}');
  check('with trailing commas', '{\n  "masks": [\n    "pid", // why«\n    "uuid",»\n  ],\n}');
  check('to a list on one line', '{"masks": ["pid"«, "uuid"»]}');
  check('to an empty list', '{"masks": [/* none */«"uuid"»]}');
});
