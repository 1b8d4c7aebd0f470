import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { exchangesOf } from '../../src/model/exchanges';
import { parsed } from '../support/parsed';
import { inCorpus, needsCorpus } from './corpus';

describe("the gRPC events of Loop's fixtures", () => {
  before(needsCorpus);

  it('make whole calls, of which only the two streams that a signal ended are cancelled by the client', () => {
    const names = readdirSync(inCorpus('sessions'), { recursive: true, encoding: 'utf8' });
    const shapes = new Set<string>();
    let cancelled = 0;
    for (const name of names.filter((each) => each.endsWith('.json'))) {
      const exchanges = exchangesOf(parsed(readFileSync(inCorpus('sessions', name), 'utf8')));
      assert.ok(exchanges.ok, name);
      for (const { steps } of exchanges.value) {
        const events = steps.map(({ event }) => event.data.event).join(' ');
        shapes.add(events.replace(/(?:recv )+/, 'recv… '));
        cancelled += steps.filter(({ passive }) => passive).length;
      }
    }
    assert.deepEqual([...shapes].sort(), ['request error', 'request response', 'send recv… error']);
    assert.equal(cancelled, 2);
  });
});
