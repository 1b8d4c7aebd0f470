import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import Ajv from 'ajv';
import { parse } from 'jsonc-parser';
import { parseFixture } from '../../src/formats/json/read';
import { parseConfig } from '../../src/project/config';
import { inCorpus, needsCorpus } from '../corpus/corpus';
import { event } from '../support/fixtures';
import { REPOSITORY } from '../support/project';
import { deriveSchemas } from './derive';

const REGENERATE = 'Run: node --require tsx/cjs test/schemas/generate.ts';

const read = (file: string): unknown => parse(readFileSync(path.resolve(REPOSITORY, file), 'utf8'));
const sourceOf = (value: unknown) => ({ path: 'file', text: JSON.stringify(value), bom: false });

/** The places that the committed schema finds fault with. */
function validator(name: string): (value: unknown) => string[] {
  const validate = new Ajv({ strict: false }).compile(read(`syntaxes/${name}.schema.json`) as object);
  return (value) => (validate(value) ? [] : (validate.errors ?? []).map((error) => error.instancePath));
}

function filesIn(folder: string, ending: string): string[] {
  const names = readdirSync(path.resolve(REPOSITORY, folder), { recursive: true, encoding: 'utf8' });
  return names.filter((name) => name.endsWith(ending)).map((name) => path.join(folder, name));
}

describe('the JSON Schemas', () => {
  for (const { file, schema, faults } of deriveSchemas()) {
    it(`${file} describes every key`, () => {
      assert.deepEqual(
        faults,
        [],
        `${faults.join('\n')}\nCorrect test/schemas/*descriptions.ts. ${REGENERATE}`,
      );
    });
    it(`${file} is up to date`, () => {
      assert.deepEqual(
        read(file),
        JSON.parse(JSON.stringify(schema)),
        `${file} is out of date. ${REGENERATE}`,
      );
    });
  }

  describe('of a fixture', () => {
    const faultsOf = validator('fixture');
    const fixture = (metadata: object, ...events: unknown[]) => ({
      metadata: { args: ['notes'], ...metadata },
      events,
    });
    const checkAll = (files: string[]) => {
      assert.ok(files.length > 0);
      for (const file of files) assert.deepEqual(faultsOf(read(file)), [], file);
    };

    it("accepts this repository's fixtures", () => {
      checkAll([...filesIn('examples', '.json'), ...filesIn('test/cli/sessions', '.json')]);
    });

    it("accepts Loop's fixtures", function () {
      needsCorpus.call(this);
      checkAll(filesIn(inCorpus('sessions'), '.json'));
    });

    it('accepts the oddities that Retake accepts', () => {
      for (const valid of [
        { metadata: { args: ['a', ''] } },
        { metadata: { args: ['a'], env: null, run_error: null, duration: null }, events: null, more: 1 },
        fixture({ more: 1, files: { a: { lines: null, mode: 0o755 }, b: { from: 'c', mode: '644' } } }),
        fixture({}, event('stdout', { lines: null, more: 1 }), event('exit', null)),
        fixture({}, { kind: 'exit' }, event('unheard-of', [1])),
        fixture({}, event('grpc', { method: '/a.B/C', event: 'error', status: null, payload: 1 })),
      ]) {
        assert.ok(parseFixture(sourceOf(valid)).ok, JSON.stringify(valid));
        assert.deepEqual(faultsOf(valid), [], JSON.stringify(valid));
      }
    });

    it('accepts JSON that is no fixture', () => {
      for (const other of [{}, { name: 'prices', args: 1 }, [1], 'text', null])
        assert.deepEqual(faultsOf(other), []);
    });

    it('finds the place of a fault, by the kind of the event', () => {
      const faulty = {
        '': { events: [] },
        '/metadata': { metadata: {} },
        '/metadata/timeout_ms': fixture({ timeout_ms: 0 }),
        '/events/0/data/lines': fixture({}, event('stdout', { lines: 'a' })),
        '/events/0/data/code': fixture({}, event('exit', { code: '1' })),
        '/events/0/data/event': fixture({}, event('grpc', { method: 'm', event: 'reply' })),
      };
      for (const [place, value] of Object.entries(faulty)) {
        assert.equal(parseFixture(sourceOf(value)).ok, false);
        assert.equal(faultsOf(value)[0], place);
      }
    });
  });

  describe('of a config', () => {
    const faultsOf = validator('config');
    const cases: [config: unknown, isValid: boolean][] = [
      [{}, true],
      [read('examples/notes/retake.jsonc'), true],
      [{ harness: false }, true],
      [{ harness: { command: ['./replay'] } }, true],
      [{ harness: { go: { test: 'TestÜber', tags: 'a' } } }, true],
      [{ masks: [{ name: 'elapsed', pattern: '\\d+ms' }] }, true],
      [{ masks: ['uuid', { name: 'json' }, { preset: 'pid', after: 'child ', numbered: true }] }, true],
      [{ masks: ['uid'] }, false],
      [{ harness: true }, false],
      [{ harness: { go: { test: 'sessions' } } }, false],
      [{ timeout: 1 }, false],
      [{ peers: { api: { protocol: 'ftp' } } }, false],
    ];

    it('agrees with Retake', () => {
      for (const [config, isValid] of cases) {
        assert.equal(parseConfig(sourceOf(config)).ok, isValid, JSON.stringify(config));
        assert.equal(faultsOf(config).length === 0, isValid, JSON.stringify(config));
      }
    });
  });
});
