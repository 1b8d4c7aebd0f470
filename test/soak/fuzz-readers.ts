import assert from 'node:assert/strict';
import { decodeSource, encodeSource, type Parsed, type Problem, type Source } from '../../src/base/source';
import { printValue } from '../../src/base/values';
import { checkFixture } from '../../src/drivers/check';
import { DEFAULT_DRIVER } from '../../src/drivers/drivers';
import { parseFixture } from '../../src/formats/json/read';
import { parseValue } from '../../src/json/parse-value';
import { recordedRunText } from '../../src/model/run-text';
import { anthropic } from '../../src/peers/http/models/anthropic';
import { openai } from '../../src/peers/http/models/openai';
import { parseModelTurns } from '../../src/peers/http/models/turns';
import { parseWireLog, printWireLog } from '../../src/peers/ws/wire-log';
import { timelineOf } from '../../src/player/timeline';
import { parseConfig, type Config } from '../../src/project/config';
import { globMatcher } from '../../src/project/globs';
import type { Setting } from '../../src/project/project';
import { alteredValues, damagedBytes, inAnyLayout } from './damage';
import { fuzzer } from './fuzzer';
import { CONFIGS, FIXTURES, TRANSCRIPTS, WIRE_LOG } from './samples';

const PEERS: Config = { peers: { api: { protocol: 'http' }, rpc: { protocol: 'grpc' } } };

const settingOf = (config: Config, configSource?: Source): Parsed<Setting> => ({
  ok: true,
  value: { project: { root: '/project', config, configSource }, driver: DEFAULT_DRIVER },
});

/** A reader refuses with a sentence and a place in the file, or gives a value that `use` can work with. */
function reading<T>(read: (source: Source) => Parsed<T>, use: (value: T, source: Source) => void) {
  return (bytes: Buffer): string => {
    const refused = (problems: Problem[]) => {
      const lines = bytes.toString().split(/\r\n?|\n/).length;
      for (const { message, range } of problems) {
        assert.match(message, /[.?]$/);
        assert.doesNotMatch(message, /^"[^"]*" Invalid \w+:|\[object /);
        assert.ok(range.start.line <= range.end.line && range.end.line < lines, message);
      }
      return 'refused';
    };
    const source = decodeSource('file', bytes);
    if (!source.ok) return refused(source.problems);
    assert.ok(encodeSource(source.value).equals(bytes));
    const value = read(source.value);
    if (!value.ok) return refused(value.problems);
    use(value.value, source.value);
    return 'read';
  };
}

const inJson = (samples: readonly unknown[]) => damagedBytes(inAnyLayout(alteredValues(samples)));
const inJsonLines = alteredValues([WIRE_LOG]).map((log) =>
  [log]
    .flat()
    .map((entry) => `${JSON.stringify(entry)}\n`)
    .join(''),
);
const SAMPLE = decodeSource('a.session.json', Buffer.from(JSON.stringify(FIXTURES.at(-1))));

export const READER_FUZZERS = [
  fuzzer(
    'fixture reader',
    inJson(FIXTURES),
    'read',
    reading(parseFixture, (fixture, source) => {
      checkFixture({ ok: true, value: source }, settingOf(PEERS));
      recordedRunText(fixture);
      timelineOf(fixture, new Map());
      const log = printWireLog(fixture, new Map());
      const frames = log.ok && parseWireLog({ ...source, text: log.value });
      if (frames && !frames.ok) assert.fail(`its wire log cannot be read: ${frames.problems[0].message}`);
    }),
  ),
  fuzzer(
    'config reader',
    inJson(CONFIGS),
    'read',
    reading(parseConfig, (config, source) => {
      checkFixture(SAMPLE, settingOf(config, source));
      globMatcher(config.fixtures ?? [], { dot: true })('a/b.json');
    }),
  ),
  fuzzer(
    'wire log reader',
    damagedBytes(inJsonLines),
    'read',
    reading(parseWireLog, (frames, { text }) => {
      assert.equal(frames.length, text.split('\n').filter((line) => line.trim()).length);
      for (const { timeMs } of frames)
        assert.ok(Number.isFinite(timeMs) && timeMs >= 0, `a frame comes at ${timeMs} ms`);
    }),
  ),
  fuzzer(
    'model transcript reader',
    inJson(TRANSCRIPTS),
    'read',
    reading(parseModelTurns, (turns) => {
      for (const turn of turns) {
        for (const api of [anthropic, openai]) {
          const answering = { turn, number: 1, model: 'model' };
          assert.notEqual(parseValue(printValue(api.whole(answering))), undefined);
          assert.notDeepEqual(api.events(answering), []);
        }
      }
    }),
  ),
];
