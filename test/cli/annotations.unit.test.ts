import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { errorAt, warningAt, type Place } from '../../src/base/source';
import { annotationLines } from '../../src/cli/annotations';
import { erroredResult, skippedResult, type Result } from '../../src/compare/result';
import { TestProject } from '../support/project';

describe('GitHub annotations', () => {
  const project = TestProject.create({ 'repo/.git/HEAD': '' });
  const { GITHUB_WORKSPACE } = process.env;
  beforeEach(() => delete process.env.GITHUB_WORKSPACE);
  after(() => {
    if (GITHUB_WORKSPACE === undefined) delete process.env.GITHUB_WORKSPACE;
    else process.env.GITHUB_WORKSPACE = GITHUB_WORKSPACE;
  });

  function at(name: string, line: number): Place {
    const position = { line: line - 1, character: 0 };
    return { path: project.path(`repo/${name}`), range: { start: position, end: position } };
  }

  function changed(name: string, added: string): Result {
    const place = at(name, 7);
    const hunk = { line: 0, removed: [], added: [added], before: [], after: [], range: place.range };
    const hunks = [{ channel: 'stdout' as const, lineRanges: [], ...hunk }];
    return { path: place.path, verdict: 'changed', reason: 'why', place, hunks, durationMs: 0 };
  }

  it('marks what failed at its line, from the root of the work tree', () => {
    const fine = [skippedResult('skipped'), { ...skippedResult('passed'), verdict: 'passed' as const }];
    assert.deepEqual(
      annotationLines([...fine, changed('a/x.json', 'new\n')], [warningAt(at('y', 2), 'hm')]),
      [
        '::error file=a/x.json,line=7,title=Retake%3A changed::why%0A@@ stdout, line 7 of the fixture @@%0A+new',
        '::warning file=y,line=2,title=Retake::hm',
      ],
    );
  });

  it('counts paths from GITHUB_WORKSPACE, also through a link', () => {
    symlinkSync(project.root, project.path('link'));
    for (const workspace of [project.root, project.path('link')]) {
      process.env.GITHUB_WORKSPACE = workspace;
      assert.match(annotationLines([changed('x.json', 'new\n')], []).join(), /^::error file=repo\/x\.json,/);
    }
  });

  it('lets neither text nor a file name start a command', () => {
    const result = changed('a,line=1::b\n%.json', '\r::add-mask::x\n::error::%0A ##[error]\n');
    assert.deepEqual(annotationLines([result], []), [
      '::error file=a%2Cline=1%3A%3Ab%0A%25.json,line=7,title=Retake%3A changed::why%0A' +
        '@@ stdout, line 7 of the fixture @@%0A+␍::add-mask::x%0A+::error::%250A ## [error]',
    ]);
  });

  it('marks a fault once, however many fixtures it stopped', () => {
    const place = at('retake.jsonc', 3);
    const results = ['a', 'b'].map((name) => erroredResult(name, 'the build failed', place));
    assert.deepEqual(annotationLines(results, [errorAt(place, 'the build failed')]), [
      '::error file=retake.jsonc,line=3,title=Retake%3A errored::the build failed',
    ]);
  });

  it('cuts a long diff', () => {
    const [line = ''] = annotationLines([changed('x', `${'x'.repeat(100_000)}\n`)], []);
    assert.ok(line.length < 4200);
    assert.match(line, /and more/);
  });
});
