import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { callRetake, COMMANDS, describeWithGo, SESSIONS, stock } from '../../drivers/go-harness/stock';
import { retake } from '../../support/cli';
import { cramFile, fixtureText, stdout } from '../../support/fixtures';
import { TestProject } from '../../support/project';
import { assertCounts, countsIn, LCOV, namesUnder } from './lcov';

const SOURCES = {
  'cmd/app/main.go': `package main

import (
	"os"

	"example.test/app/words"
)

var version = "none"

func main() {
	if version == "none" { // 2
		os.Exit(1) // 0
	}

	// A comment is no line of code.
	words.Say(os.Args[1]) // 2
}
`,
  'words/words.go': `//go:build words

package words

import "os"

func Say(what string) {
	switch what { // 2
	case "environment":
		os.Stdout.WriteString("[" + os.Getenv("GOCOVERDIR") + "]\\n") // 1
	default:
		os.Stdout.WriteString("é\\n") // 1
	}
}
`,
};

const BUILD = ['build', '-tags=words', '-ldflags=-X main.version=1', '-o', 'bin/', './cmd/app'];

describeWithGo('line coverage of Go', () => {
  describe('in a program with a build of its own', () => {
    const project = TestProject.create({
      ...SOURCES,
      'go.mod': 'module example.test/app\n\ngo 1.22\n',
      'retake.jsonc': JSON.stringify({
        build: ['go', ...BUILD],
        programs: { app: ['${retake.root}/bin/app'] },
        fixtures: ['*.session.json', '*.t'],
      }),
      'environment.session.json': fixtureText({ args: ['app', 'environment'] }, stdout('[]\n')),
      'child.t': cramFile('$ app other | wc -l | tr -d " "', '1'),
    });
    before(() => execFileSync('go', BUILD, { cwd: project.root }));

    it('measures a copy with the same flags, and leaves the build as it was', async () => {
      const [binary, atStart] = [readFileSync(project.path('bin/app')), namesUnder(project)];
      assert.equal((await callRetake(project, ['run', '--coverage'])).status, 0);
      assertCounts(project.read(LCOV), SOURCES);
      assert.ok(readFileSync(project.path('bin/app')).equals(binary));
      assert.deepEqual(namesUnder(project), [...atStart, 'coverage', LCOV].sort());
    });

    it('says that Go is missing', async () => {
      const args = ['run', '--coverage', '--no-build', 'environment.session.json'];
      const { status, stdout: report, stderr } = await retake(project, args, { env: { PATH: project.root } });
      assert.match(report, /1 passed/);
      assert.match(stderr, /"bin\/app" is left out: .* needs Go: install it/);
      assert.equal(status, 2);
    });
  });

  it('measures each fixture of the harness example by itself', async () => {
    const project = stock();
    const atStart = namesUnder(project);
    assert.equal((await callRetake(project, ['run', '--coverage', `${SESSIONS}/remove`])).status, 0);
    const [counts, lines] = [countsIn(project.read(LCOV)), project.read(COMMANDS).split('\n')];
    const countOf = (text: string) => counts[COMMANDS]?.[lines.findIndex((line) => line.includes(text)) + 1];
    assert.deepEqual(['"Remove %s', '"Kept."', 'must be a positive'].map(countOf), [2, 1, 0]);
    assert.deepEqual(namesUnder(project), [...atStart, 'coverage', LCOV].sort());
  });
});
