import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { retakeJson } from '../support/cli';
import { fixtureText } from '../support/fixtures';
import { flow } from '../support/flows';
import { TestProject, type Files } from '../support/project';

const NODE = { args: [process.execPath] };
const FLOWS: Files = {
  'retake.jsonc': JSON.stringify({ require: [{ flow: 'window', kind: 'desktop' }] }),
  'page.session.json': flow('', [], NODE),
};

/** With nothing on PATH but `installed`. */
async function problemsOf(files: Files, installed = TestProject.create()): Promise<string[]> {
  const env = { PATH: installed.root, RETAKE_BROWSER: undefined };
  const { problems } = await retakeJson(TestProject.create(files), ['doctor'], { env });
  return problems.map(({ file, severity, message }) => `${file}: ${severity}: ${message}`);
}

describe('retake doctor, of flows', () => {
  before(function () {
    // Elsewhere a browser is found beside PATH, and there is no desktop.
    if (process.platform !== 'linux') this.skip();
  });

  it('names each program that they lack, with the line that installs it', async () => {
    const [browser = '', desktop = '', video = '', ...more] = await problemsOf(FLOWS);
    assert.match(browser, /^page\.session\.json: error: .*"apt install chromium"/);
    assert.match(desktop, /^retake\.jsonc: error: .*"apt install xvfb xdotool"/);
    assert.match(video, /^page\.session\.json: warning: .*no video.*"apt install ffmpeg"/);
    assert.deepEqual(more, []);
  });

  it('starts no browser and no display', async () => {
    const noting = '#!/bin/sh\n: > "${0%/*}/started"\n';
    const installed = TestProject.create({
      chromium: noting,
      Xvfb: noting,
      xdotool: noting,
      ffmpeg: '#!/bin/sh\n',
    });
    assert.deepEqual(await problemsOf(FLOWS, installed), []);
    assert.equal(existsSync(installed.path('started')), false);
  });

  it('asks nothing of a project that has none', async () => {
    assert.deepEqual(await problemsOf({ 'a.session.json': fixtureText(NODE) }), []);
  });
});
