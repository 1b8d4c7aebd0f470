import assert from 'node:assert/strict';
import { Folders } from '../../src/project/path-spellings';
import { Placeholders } from '../../src/project/placeholders';

describe('placeholders', () => {
  const placeholders = new Placeholders(
    {},
    new Folders('exact').add('retake.root', '/app', '/mnt/$& (1)').add('retake.work', '/app/tmp/w'),
  );

  for (const [printed, recorded] of [
    ['/app/a "/app" in /app.', '${retake.root}/a "${retake.root}" in ${retake.root}.'],
    ['file:///app cc -I/app \x1b[1m/app', 'file://${retake.root} cc -I${retake.root} \x1b[1m${retake.root}'],
    ['/app/tmp/w/a', '${retake.work}/a'],
    ['/apple /usr/app /app.js /app-2', '/apple /usr/app /app.js /app-2'],
    ['token=retake-secret-A-0000', 'token=${secret.A}'],
  ] as const) {
    it(`turn ${JSON.stringify(recorded)} into real values and back`, () => {
      assert.equal(placeholders.expand(recorded), printed);
      assert.equal(placeholders.restore(printed), recorded);
    });
  }

  it('know a path by its resolved form too', () => {
    assert.equal(placeholders.restore('/mnt/$& (1)/a'), '${retake.root}/a');
  });

  it('leave every path alone when the root is /', () => {
    assert.equal(
      new Placeholders({}, new Folders('exact').add('retake.root', '/')).restore('/ and /usr'),
      '/ and /usr',
    );
  });
});
