import assert from 'node:assert/strict';
import fc from 'fast-check';
import { printValue } from '../../src/base/values';
import { printFixture } from '../../src/formats/json/print';
import { parseFixture } from '../../src/formats/json/read';
import type { Message } from '../../src/model/message';
import { recordedRunText } from '../../src/model/run-text';
import { readMessage, trafficOf } from '../../src/model/traffic';
import { joinChunks } from '../../src/peers/http/chunks';
import { readServerEvents } from '../../src/peers/http/event-stream';
import { http as protocol } from '../../src/peers/http/protocol';
import type { Logged } from '../../src/peers/line';
import { Placeholders } from '../../src/project/placeholders';
import { hoverAt } from '../../src/server/reading/hover';
import { Reading } from '../../src/server/reading/reading';
import { fixtureText } from '../support/fixtures';
import { parsed } from '../support/parsed';
import { forAll } from '../support/property';
import { get, http } from './support';

const STORED: Record<string, [stream: string, stored: string]> = {
  'JSON data as JSON, with its numbers as they are spelt': [
    'event: a\nid: 7\ndata: {"n":1.50,"big":9007199254740993}\n\ndata: [DONE]\n\n',
    '{"sse":[{"event":"a","id":"7","data":{"n":1.50,"big":9007199254740993}},{"data":"[DONE]"}]}',
  ],
  'CRLF and spaces once for all events': [
    'data: {"a": [1, 2]}\r\n\r\n',
    '{"crlf":true,"spaced":true,"sse":[{"data":{"a":[1,2]}}]}',
  ],
  'data of several lines as one string': ['data: a\ndata: b\n\n', String.raw`{"sse":[{"data":"a\nb"}]}`],
  'JSON that is spelt oddly as a string': [
    'data: {"a":1  }\n\n',
    String.raw`{"sse":[{"data":"{\"a\":1  }"}]}`,
  ],
  'a comment, and an event with no end, as texts': [
    ': ping\n\ndata: a\n\ndata: b\n',
    String.raw`{"sse":[": ping\n\n",{"data":"a"},"data: b\n"]}`,
  ],
};

describe('a stream of server-sent events', () => {
  for (const [title, [stream, stored]] of Object.entries(STORED))
    it(`stores ${title}`, () => assert.equal(printValue(readServerEvents(stream)), stored));

  it('is plain text if no event would come out the same', () => {
    for (const stream of ['data:a\n\n', 'data: a\r\r', 'data: a\n', ': ping\n\n'])
      assert.equal(readServerEvents(stream), undefined);
  });

  it('is served with the bytes that were recorded, however it is spelt and cut', () => {
    const data = fc.oneof(
      fc.jsonValue().map((value) => JSON.stringify(value)),
      fc.constantFrom('{"a": 1, "b": [2]}', '{"a":1 }', '[1.0,1E3,-0,9007199254740993]', '{"a":1,"a":2}'),
      fc.constantFrom(
        '{"a":"\\u00e9\\/"}',
        '{"é":"日本😀"}',
        '{"__proto__":1}',
        '["\\ud83d"]',
        '[DONE]',
        '',
        ' a',
        'a\rb',
        '\u2028',
      ),
    );
    const line = fc.oneof(
      { weight: 5, arbitrary: data.map((each) => `data: ${each}`) },
      { weight: 2, arbitrary: fc.constantFrom('event: a', 'id: 07', 'retry: 10', 'id: ') },
      {
        weight: 1,
        arbitrary: fc.constantFrom(': ping', ':', 'data', 'data:a', 'other: a', '\ufeffdata: a', ''),
      },
    );
    const streams = fc
      .tuple(
        fc.array(fc.array(line, { minLength: 1, maxLength: 3 }), { maxLength: 6 }),
        fc.constantFrom(['\n'], ['\n'], ['\r\n'], ['\r'], ['\n', '\n', '\r\n']),
        fc.constantFrom(0, 0, 1, 2, 5),
      )
      .map(([events, ends, lost]) => {
        const lines = events.flatMap((each) => [...each, '']);
        const bytes = Buffer.from(lines.map((each, at) => each + (ends[at % ends.length] ?? '')).join(''));
        return bytes.subarray(0, Math.max(0, bytes.length - lost));
      });
    const cuts = fc.array(
      fc.record({ size: fc.nat(40), adjacent: fc.constantFrom(true, true, true, false) }),
    );

    let withJson = 0;
    forAll(fc.tuple(streams, cuts), 1000, ([stream, pieces]) => {
      const text = fixtureOfStream(stream, pieces);
      if (/^ +\{.*"data": [[{].*\},?$/m.test(text.replace(/^.*"kind".*$/gm, ''))) withJson++;
      const served = trafficOf(parsed(text)).map(
        (event) =>
          protocol.serve(readMessage(event) as Message<'http'>, (each) => each, false).bytes ??
          Buffer.alloc(0),
      );
      assert.deepEqual(Buffer.concat(served), stream, text);
    });
    assert.ok(withJson > 50, `only ${withJson} streams had an event with JSON`);
  });

  it('is shown as it is sent, and has its escaped strings decoded in a hover', () => {
    const sse = [{ event: 'a', data: { text: 'say "b"' } }];
    const text = fixtureText({ format: 2, args: ['app'] }, get('/a'), http('response', { status: 200, sse }));
    assert.ok(recordedRunText(parsed(text)).includes('  event: a\n  data: {"text":"say \\"b\\""}\n'));
    const lines = text.slice(0, text.indexOf('say')).split('\n');
    const position = { line: lines.length - 1, character: lines.at(-1)?.length ?? 0 };
    const { contents } = hoverAt(new Reading(parsed(text)), position, 'plain') ?? assert.fail('no hover');
    assert.match((contents as { value: string }).value, /say "b"/);
  });

  for (const [content, says] of [
    [{ sse: [{ date: 1 }] }, /sse\[0\]\.date" is not a known key/],
    [{ sse: [{ event: 'a\nb' }] }, /sse\[0\]\.event" must be/],
    [{ sse: [1] }, /sse\[0\]" must be a string/],
    [{ sse: [], text: 'a' }, /other content beside "sse"/],
  ] as const) {
    it(`cannot be written as ${JSON.stringify(content)}`, () => {
      const text = fixtureText(
        { format: 2, args: ['app'] },
        get('/a'),
        http('response', { status: 200, ...content }),
      );
      const fixture = parseFixture({ path: 'a.json', text, bom: false });
      assert.match(fixture.ok ? '' : fixture.problems[0].message, says);
    });
  }
});

/** A recording of a response that came in pieces of these sizes, and then the rest. */
function fixtureOfStream(stream: Buffer, pieces: readonly { size: number; adjacent: boolean }[]): string {
  const headers = { 'content-type': 'text/event-stream' };
  const logged: Logged[] = [
    {
      atMs: 0,
      adjacent: true,
      message: { kind: 'http', event: 'response', status: 200, headers, open: true },
    },
  ];
  let at = 0;
  for (const { size, adjacent } of pieces) {
    const bytes = stream.subarray(at, (at += size));
    logged.push({ atMs: at, adjacent, message: { kind: 'http', event: 'chunk', open: true, bytes } });
  }
  logged.push({
    atMs: at,
    adjacent: true,
    message: { kind: 'http', event: 'chunk', bytes: stream.subarray(at) },
  });
  joinChunks(logged, new Placeholders({}));
  const events = logged.flatMap(({ message }) => {
    if (message?.kind !== 'http') return [];
    const { kind, ...data } = protocol.store(message, (text) => text);
    return { time_ms: 0, kind, data };
  });
  return printFixture({ metadata: { format: 2 }, steps: [{ args: ['app'], events }] });
}
