import assert from 'node:assert/strict';
import type { Fixture } from '../../src/model/fixture';
import { recordedRun } from '../../src/model/run';
import { printRunText } from '../../src/model/run-text';
import { event, exit, stderr, stdin, stdout } from '../support/fixtures';
import { fixtureOf, parsed } from '../support/parsed';

function check(fixture: Fixture, expected: string): void {
  assert.equal(printRunText(fixture, recordedRun(fixture)), expected);
}

describe('a transcript', () => {
  it('shows a silent run', () => check(fixtureOf([]), '$ app\n\n[exit 0]\n'));

  it('joins each stream, and indents text so that it cannot pass for a heading', () =>
    check(
      fixtureOf([stdout('Go? '), stdin('y\n'), stderr('no\n'), stdout('ok\n[exit 0]\n')], {
        env: { A: 'b' },
        run_error: 'no',
      }),
      '$ A=b app\n\n[stdin]\n  y\n\n[stdout]\n  Go? ok\n  [exit 0]\n\n[stderr]\n  no\n\n[exit with failure]\n  no\n',
    ));

  it('shows a carriage return and a missing final newline', () =>
    check(
      fixtureOf([stdout('1%\r9%'), exit({ code: 2 })]),
      '$ app\n\n[stdout]\n  1%␍9%\n\\ no newline at the end\n\n[exit 2]\n',
    ));

  it('lists files by name, empty ones too, and signals', () =>
    check(
      fixtureOf([
        event('file', { path: 'b', base64: '/wo=' }),
        event('file', { path: 'a', lines: [] }),
        event('signal', { signal: 'interrupt' }),
        exit({ signal: 'interrupt' }),
      ]),
      '$ app\n\n[file a]\n\n[file b]\n  ‹FF›\n\n[signal interrupt]\n\n[exit by SIGINT]\n',
    ));

  it("takes no harness's own key for the content of a call", () =>
    check(
      fixtureOf([event('grpc', { method: '/a.B/C', event: 'request', lines: {} })]),
      '$ app\n\n[exit 0]\n\n[calls]\n→ /a.B/C\n',
    ));

  it('shows calls, with big numbers exact', () =>
    check(
      parsed(`{"metadata": {"args": ["app"]}, "events": [
        {"kind": "grpc", "data": {"method": "/a.B/C", "event": "request", "payload": {"id": 9007199254740993, /* x */}}},
        {"kind": "grpc", "data": {"method": "/a.B/C", "event": "error", "error": "no"}}]}`),
      '$ app\n\n[exit 0]\n\n[calls]\n→ /a.B/C\n  {\n    "id": 9007199254740993\n  }\n✗ /a.B/C\n  no\n',
    ));
});
