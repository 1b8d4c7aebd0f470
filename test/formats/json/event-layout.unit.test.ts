import assert from 'node:assert/strict';
import fc from 'fast-check';
import { blessFixture } from '../../../src/engine/bless/edit';
import { printFixture } from '../../../src/formats/json/print';
import type { NewEvent } from '../../../src/model/draft';
import { actualOf, rulesOf, type Run } from '../../compare/runs';
import { http, post } from '../../peers/support';
import { exit, fixtureText, stderr, stdout, type EventJson } from '../../support/fixtures';
import { parsed } from '../../support/parsed';
import { forAll } from '../../support/property';

const DONE = exit({ code: 0 });

function printed(events: EventJson[], format: 1 | 2 = 2): string {
  return printFixture({
    metadata: { format },
    steps: [{ args: ['app', 'a'], events: events as NewEvent[] }],
  });
}

function blessed(text: string, run: Run): string {
  const blessing = blessFixture(parsed(text), actualOf(run), rulesOf());
  return blessing.kind === 'edited' ? blessing.source.text : text;
}

describe('a new fixture', () => {
  it('has a short event on one line, and a line for each line of output', () => {
    const note = {
      title: 'milk',
      text: 'Two litres of the kind that is in the blue carton, unless it is sold out.',
    };
    const events = [
      post({ headers: { accept: 'text/csv' }, json: { note, tags: ['shop'] } }),
      http('response', { status: 204 }),
      stdout('a\nb\n'),
      stderr('c\n'),
      DONE,
    ];
    assert.equal(
      printed(events),
      String.raw`{
  "metadata": {
    "format": 2,
    "args": ["app", "a"]
  },
  "events": [
    {"time_ms": 1, "kind": "http", "data": {
      "event": "request", "method": "POST", "path": "/a",
      "headers": {"accept": "text/csv"},
      "json": {
        "note": {"title": "milk", "text": "${note.text}"},
        "tags": ["shop"]
      }
    }},
    {"time_ms": 1, "kind": "http", "data": {"event": "response", "status": 204}},
    {"time_ms": 1, "kind": "stdout", "data": {"lines": [
      "a\n",
      "b\n"
    ]}},
    {"time_ms": 1, "kind": "stderr", "data": {"lines": ["c\n"]}},
    {"time_ms": 1, "kind": "exit", "data": {"code": 0}}
  ]
}
`,
    );
  });

  it("has Loop's layout in format 1", () =>
    assert.equal(
      printed([stdout('a\n'), DONE], 1),
      fixtureText({ format: 1, args: ['app', 'a'] }, stdout('a\n'), DONE),
    ));

  it('holds any data as it is', () =>
    forAll(fc.jsonValue({ depthSize: 'large' }), 300, (json) => {
      const events = [post({ json }), DONE];
      assert.equal(
        JSON.stringify((JSON.parse(printed(events)) as { events: unknown }).events),
        JSON.stringify(events),
      );
    }));
});

describe('a bless of a recorded fixture', () => {
  const recorded = (text: string) => printed([...(text === '' ? [] : [stdout(text)]), DONE]);

  it('gives what a new recording would, as output comes, grows, shrinks and goes', () => {
    const line = fc.constantFrom('a\n', 'b\n', '"c"\n', `${'long '.repeat(30)}\n`);
    const text = fc.array(line, { maxLength: 4 }).map((lines) => lines.join(''));
    forAll(fc.tuple(text, text, fc.constantFrom('\n', '\r\n')), 300, ([before, after, eol]) =>
      assert.equal(
        blessed(recorded(before).replaceAll('\n', eol), { stdout: after }),
        recorded(after).replaceAll('\n', eol),
      ),
    );
  });

  it('keeps a line for each line of a long output that is replaced', () => {
    const long = (word: string) => Array.from({ length: 10_001 }, (_, line) => `${word} ${line}\n`).join('');
    assert.ok(blessed(recorded(long('old')), { stdout: long('new') }) === recorded(long('new')));
  });

  it('leaves the layout of an event that was edited by hand', () => {
    const byHand = (lines: string) => recorded('a\n').replace(String.raw`["a\n"]`, `[${lines} /* why */]`);
    assert.equal(blessed(byHand(String.raw`"a\n"`), { stdout: 'a\nb\n' }), byHand(String.raw`"a\n", "b\n"`));
  });
});
