import assert from 'node:assert/strict';
import { globsFor, withFixtureGlobs } from '../../src/engine/name-transcripts';
import { DEFAULT_FIXTURES, parseConfig } from '../../src/project/config';
import { globMatcher } from '../../src/project/globs';
import { TestProject } from '../support/project';

/** The globs for `named`, in a project that also holds `others`. They must match the first and none of the second. */
function globs(named: string[], others: string[] = []): string[] {
  const project = TestProject.create(Object.fromEntries([...named, ...others].map((name) => [name, ''])));
  const found = globsFor(
    project.root,
    named.map((name) => project.path(name)),
  );
  assert.deepEqual(
    [...named, ...others].filter((name) => globMatcher(found, { dot: true })(name)),
    named,
  );
  return found;
}

const config = (text: string) => ({ path: 'retake.jsonc', text, bom: false });

function fixturesIn(text: string): string[] | undefined {
  const parsed = parseConfig(config(text));
  assert.ok(parsed.ok, text);
  return parsed.value.fixtures;
}

describe('the globs that name transcripts', () => {
  it('start as deep as the tests of each top folder allow', () => {
    assert.deepEqual(
      globs(['a.t', 'tests/cli/x/b.t', 'tests/cli/y/c.t', 'more/d.t', 'more/e.trycmd'], ['tests/perl/f.t']),
      ['*.t', 'more/*.t', 'more/*.trycmd', 'tests/cli/**/*.t'],
    );
    assert.deepEqual(globs(['tests/deep/a.t', 'tests/b.t']), ['tests/**/*.t']);
  });

  it('name each page, unless its folder holds no other', () => {
    assert.deepEqual(
      globs(['README.md', 'USE.md', 'docs/a.md', 'docs/b.md', 'ex/a.md', 'ex/b.md'], ['docs/deploy.md']),
      ['README.md', 'USE.md', 'docs/a.md', 'docs/b.md', 'ex/*.md'],
    );
  });

  it('take the signs of a glob in a name as text', () => {
    globs(['[id]/a.t', '!b (1).md', '{x,y}/c.md'], ['i/a.t', 'x/c.md']);
  });
});

describe('adding globs to a config', () => {
  it('keeps the default fixtures where the config named none', () => {
    for (const source of [undefined, config('{}'), config('{\n  // "build": ["make"],\n}\n')])
      assert.deepEqual(fixturesIn(withFixtureGlobs(source, ['*.t'])), [...DEFAULT_FIXTURES, '*.t']);
  });

  it('keeps comments and line ends, and adds no glob twice', () => {
    const text = '{\r\n  // mine\r\n  "fixtures": ["a/*.t"], // too\r\n}\r\n';
    assert.equal(withFixtureGlobs(config(text), ['a/*.t']), text);
    assert.equal(
      withFixtureGlobs(config(text), ['a/*.t', 'b.md', 'b.md']),
      text.replace('"a/*.t"', '"a/*.t", "b.md"'),
    );
  });

  it('refuses a config that is not valid', () => {
    for (const text of ['{', '[]', '{"fixtures": "*.t"}'])
      assert.throws(() => withFixtureGlobs(config(text), ['*.t']), /is not a valid config/);
  });
});
