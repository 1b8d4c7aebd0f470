import assert from 'node:assert/strict';
import { inputsDigest } from '../../src/model/inputs';
import { parsed } from '../support/parsed';

const FIXTURE = `{"metadata": {"args": ["app", "a"], "env": {"A": "1"}, "run_error": "first"}, "events": [
  {"kind": "stdout", "data": {"lines": ["out"]}},
  {"kind": "stdin", "data": {"text": "y"}},
  {"kind": "grpc", "data": {"method": "/a/B", "event": "request", "payload": {"id": 9007199254740993}}},
  {"kind": "smtp", "data": {"lines": ["body"]}},
  {"kind": "file", "data": {"path": "p", "lines": ["content"]}},
  {"kind": "exit", "data": {"code": 1, "run_error": "second"}}]}`;

function check(name: string, from: string, to: string, outcome: 'stays' | 'changes'): void {
  it(`${outcome} with ${name}`, () => {
    assert.ok(FIXTURE.includes(from));
    const same = inputsDigest(parsed(FIXTURE.replace(from, to))) === inputsDigest(parsed(FIXTURE));
    assert.equal(same ? 'stays' : 'changes', outcome);
  });
}

describe('the inputs digest', () => {
  check('other output', '["out"]', '["other", "lines"]', 'stays');
  check('an output event gone', '{"kind": "stdout", "data": {"lines": ["out"]}},', '', 'stays');
  check('other content in an output file', '"lines": ["content"]', '"base64": "/w=="', 'stays');
  check('another run_error', '"first"', '"x"', 'stays');
  check('another run_error in the exit', '"second"', '"x"', 'stays');
  check('comments, layout and escapes', '"app", "a"]', '\r\n\t"\\u0061pp", /* c */ "a",]', 'stays');

  check('arguments split elsewhere', '"app", "a"', '"ap", "pa"', 'changes');
  check('the environment', '"1"', '"2"', 'changes');
  check('a new mask', '"env"', '"masks": [{"pattern": "x"}], "env"', 'changes');
  check('stdin', '"y"', '"n"', 'changes');
  check('a number that a double cannot tell apart', '740993', '740992', 'changes');
  check('an event of an unknown kind', '"body"', '"x"', 'changes');
  check("an output file's path", '"p"', '"q"', 'changes');
  check('the exit code', '"code": 1', '"code": 2', 'changes');
  check('run_error gone', ', "run_error": "first"', '', 'changes');
});
