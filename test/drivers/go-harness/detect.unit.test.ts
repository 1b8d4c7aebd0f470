import assert from 'node:assert/strict';
import { detectGoHarness } from '../../../src/drivers/go-harness/detect';
import type { GoConfig } from '../../../src/project/config';
import { packageOfFixture } from '../../../src/project/sessions-folder';
import { TestProject } from '../../support/project';

const READS = 'filepath.Glob("testdata/sessions/*.json")';
const UPDATES = 'os.Getenv("UPDATE")';
const test = (name: string, ...lines: string[]) =>
  `func ${name}(t *testing.T) {\n${lines.map((line) => `\t${line}\n`).join('')}}\n`;
const file = (...declarations: string[]) => `package main\n\n${declarations.join('\n')}`;
const HARNESS = file(test('TestTapes', READS, UPDATES));

/** The harness as one line, or the message of its refusal. */
function detect(files: Record<string, string> | string, config?: GoConfig): string | undefined {
  const { root } = TestProject.create(typeof files === 'string' ? { 'a_test.go': files } : files);
  const found = detectGoHarness(root, config, undefined);
  if (!found?.ok) return found?.problems[0].message;
  const { test: name, update, tags } = found.value;
  return [name, `${update.name}=${update.value}`, ...tags].join(' ');
}

describe('detecting a Go harness', () => {
  it('finds that of the example', () => {
    const folder = TestProject.copyOfExample('stock').path('cmd/stock');
    assert.deepEqual(detectGoHarness(folder, undefined, undefined), {
      ok: true,
      value: {
        folder,
        test: 'TestRecordedSessions',
        update: { name: 'STOCK_UPDATE_SESSIONS', value: 'true' },
        tags: [],
      },
    });
  });

  const found: [string, Record<string, string> | string, string][] = [
    [
      'through helpers and constants in other files',
      {
        'a_test.go': file(test('TestOther', 'add(1, 2)'), test('TestTapes', 'replay(t)')),
        'b_test.go': file('func replay(t *testing.T) {\n\twalk(folder, os.Getenv(variable))\n}\n'),
        'c.go': file('const (\n\tfolder   = "testdata/sessions"\n\tvariable = "APP_BLESS"\n)\n'),
      },
      'TestTapes APP_BLESS=true',
    ],
    [
      'with the value that the variable is compared with',
      file(test('TestTapes', READS, `${UPDATES} == "1"`)),
      'TestTapes UPDATE=1',
    ],
    [
      'with a variable that is on unless "0"',
      file(test('TestTapes', READS, `${UPDATES} != "0"`)),
      'TestTapes UPDATE=true',
    ],
    ['with the tag of its file', `//go:build slow\n\n${HARNESS}`, 'TestTapes UPDATE=true slow'],
    [
      'in a file with CRLF line ends',
      `//go:build slow\n\n${HARNESS}`.replaceAll('\n', '\r\n'),
      'TestTapes UPDATE=true slow',
    ],
    [
      'beside a test that only reads the folder',
      file(test('TestNames', READS), test('TestTapes', READS, UPDATES)),
      'TestTapes UPDATE=true',
    ],
    [
      "without the program's own variables",
      {
        'a_test.go': file(test('TestTapes', READS, UPDATES, 'run()')),
        'main.go': file('func run() {\n\tos.Getenv("APP_AUTO_UPDATE")\n}\n'),
      },
      'TestTapes UPDATE=true',
    ],
    [
      'past Go source in a raw string',
      file(test('TestTapes', `source := \`\n${test('TestQuoted')}\``, READS, UPDATES)),
      'TestTapes UPDATE=true',
    ],
    [
      'without the files that go ignores',
      {
        'a_test.go': HARNESS,
        '_old_test.go': HARNESS,
        '.#a_test.go': HARNESS,
        'draft_test.go': `//go:build ignore\n\n${HARNESS}`,
      },
      'TestTapes UPDATE=true',
    ],
  ];
  for (const [title, files, expected] of found) {
    it(`finds it ${title}`, () => {
      assert.equal(detect(files), expected);
    });
  }

  it('finds none where only a comment names the folder', () => {
    assert.equal(detect(file(test('TestTapes', `// ${READS}`, `/* ${READS} */`, UPDATES))), undefined);
    assert.equal(detect({}), undefined);
  });

  it('asks which of two tests it is, and takes the answer', () => {
    const source = file(test('TestA', READS, UPDATES), test('TestB', READS, UPDATES));
    assert.match(detect(source) ?? '', /^cannot tell which of TestA, TestB is the harness\. Set .*"test"/);
    assert.equal(detect(source, { test: 'TestB' }), 'TestB UPDATE=true');
  });

  it('asks for the update variable, and takes the answer', () => {
    const source = file(test('TestTapes', READS, 'os.Getenv("MODE") == "write"'));
    assert.match(detect(source) ?? '', /^cannot tell which variable .* TestTapes\. Set .*"updateEnv"/);
    assert.equal(detect(source, { updateEnv: 'MODE' }), 'TestTapes MODE=write');
    assert.equal(detect(source, { updateEnv: 'MODE=a=b', tags: 'slow' }), 'TestTapes MODE=a=b slow');
  });

  it('refuses a configured test that does not exist', () => {
    assert.match(detect(HARNESS, { test: 'TestTape' }) ?? '', /^found no Go test TestTape in /);
  });

  it('takes the package from the nearest testdata/sessions', () => {
    assert.equal(
      packageOfFixture('/a/testdata/sessions/b/testdata/sessions/c/d.json'),
      '/a/testdata/sessions/b',
    );
    assert.equal(packageOfFixture('/a/mytestdata/sessions/d.json'), undefined);
  });
});
