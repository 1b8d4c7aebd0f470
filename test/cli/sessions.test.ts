import assert from 'node:assert/strict';
import path from 'node:path';
import { retake } from '../support/cli';
import { TestProject } from '../support/project';

describe("Retake's own fixtures", () => {
  for (const [title, folder] of [
    ['of its command line', path.join(__dirname, 'sessions')],
    ['of the notes example', path.join(__dirname, '../../examples/notes')],
    ['of the HTTP example', path.join(__dirname, '../../examples/weather')],
    ['of the WebSocket example', path.join(__dirname, '../../examples/chat')],
  ] as const) {
    it(`pass: those ${title}`, async () => {
      const { status, stdout, stderr } = await retake(new TestProject(folder), ['run']);
      assert.equal(status, 0, stdout + stderr);
    });
  }
});
