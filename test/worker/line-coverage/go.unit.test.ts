import assert from 'node:assert/strict';
import { linesOfProfile } from '../../../src/worker/line-coverage/go';
import { withCoverInGoRun } from '../../../src/worker/line-coverage/go-programs';

describe('line coverage of Go, from text', () => {
  it('gives "go run" its flag where go takes it, and no other command', () => {
    const commands = {
      'go run .': 'go run -cover .',
      'go run -C dir ./cmd': 'go run -C dir -cover ./cmd',
      'go run -C=dir .': 'go run -C=dir -cover .',
      'env A=1 /usr/bin/go -C run run .': 'env A=1 /usr/bin/go -C run run -cover .',
      'go tool run': 'go tool run',
      'run a': 'run a',
    };
    for (const [given, wanted] of Object.entries(commands))
      assert.equal(withCoverInGoRun(given.split(' ')).join(' '), wanted);
  });

  it('gives a block only the lines on which it has code, with columns in bytes', () => {
    const source = ['if s == "éé" {', '\ta()', '', '\t// why', '} else { b() }', ''].join('\r\n');
    const profile =
      'mode: set\nm/a.go:1.1,1.16 1 1\nm/a.go:1.16,5.2 1 0\nm/a.go:5.8,5.15 1 1\nm/a.go:2.1,2.4 0 1\n';
    assert.deepEqual(
      linesOfProfile(
        profile,
        (name) => `/${name}`,
        () => source,
      ),
      [{ file: '/m/a.go', reached: [1, 5], missed: [2] }],
    );
  });
});
