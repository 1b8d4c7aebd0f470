import assert from 'node:assert/strict';
import { Differ } from '../../src/compare/versions/differ';
import { compareVersions, printNewFixture, type Version } from '../../src/compare/versions/fixture';
import { groupRevised } from '../../src/compare/versions/group';
import { compareSettings } from '../../src/compare/versions/settings';
import { readFixture } from '../../src/formats/formats';
import {
  cramFile,
  event,
  exit,
  fixtureText,
  markdownFile,
  run,
  stdin,
  stdout,
  type EventJson,
} from '../support/fixtures';

const OK = exit({ code: 0 });
const TERMINAL = { terminal: { cols: 20, rows: 4 } };
const BROWSER = { browser: { url: 'http://127.0.0.1/' } };

const json = (metadata: object, ...events: EventJson[]) =>
  fixtureText({ format: 2, args: ['a'], ...metadata }, ...events);
const of = (...events: EventJson[]) => json({}, ...events);
const request = (path: string, more = {}) =>
  event('http', { event: 'request', method: 'GET', path, ...more });
const response = (more = {}) => event('http', { event: 'response', status: 200, ...more });
const file = (path: string, more: object = { text: 'a\n' }) => event('file', { path, ...more });
const screen = (text: string, more = {}) => event('screen', { text, ...more });
const click = (name: string, more = {}) => event('action', { do: 'click', role: 'button', name, ...more });
const page = (text: string) => event('page', { text });

function versionOf(text: string): Version {
  const path = text.startsWith('{') ? '/p/a.session.json' : text.includes('```') ? '/p/a.md' : '/p/a.t';
  const fixture = readFixture({ path, text, bom: false });
  assert.ok(fixture.ok, fixture.ok ? '' : fixture.problems[0].message);
  return { fixture: fixture.value, masks: [], others: new Map() };
}

function groupsOf(before: string, after: string, secrets = new Map<string, string>()) {
  return groupRevised([{ path: 'a', hunks: compareVersions(versionOf(before), versionOf(after), secrets) }]);
}

const CASES: [name: string, before: string, after: string, ...titles: string[]][] = [
  [
    'times',
    of(stdout('a\n'), OK),
    json({ duration: 9, clock_start_unix: 5, version: '2' }, { ...stdout('a\n'), time_ms: 9 }, OK),
  ],
  [
    'how text is divided and spelt',
    of(stdout('a\nb\n'), OK),
    of(event('stdout', { text: 'a' }), stdout('\nb\n'), OK),
  ],
  [
    'masked text',
    json({ masks: [{ pattern: '\\d+' }] }, stdout('1\n')),
    json({ masks: [{ pattern: '\\d+' }] }, stdout('22\n')),
  ],
  [
    'ids and dates of calls',
    of(request('/a'), response({ headers: { Date: 'a' } })),
    of(request('/a', { id: 7 }), response({ id: 7, headers: { Date: 'b' } })),
  ],
  ['prose', `Old\n${cramFile('$ a', 'b')}`, `New\n\n${cramFile('$ a', 'b')}`.replaceAll('\n', '\r\n')],
  ['text', of(stdout('Amount: 1\n')), of(stdout('Total: 1\n')), 'text Amount: → Total:'],
  ['a lost newline', of(stdout('a\n')), of(stdout('a')), 'text − "\\n"'],
  [
    'the exit, before text',
    of(stdout('a\n'), OK),
    of(stdout('b\n'), exit({ code: 3 })),
    'exit exit 0 → exit 3',
    'text a → b',
  ],
  [
    'a mask, and what it would hide',
    of(stdout('1\n')),
    json({ masks: [{ pattern: '\\d' }] }, stdout('2\n')),
    'weakened + masks: {"pattern": "\\\\d"}',
    'text 1 → 2',
  ],
  ['a mask less', json({ masks: ['uuid', 'date'] }), json({ masks: ['date'] }), 'setting − masks: "uuid"'],
  [
    'skip and ignore',
    of(),
    json({ skip: 'later', ignore: ['query.a'] }),
    'weakened + skip: "later"',
    'weakened + ignore: "query.a"',
  ],
  [
    'an answer under a mask',
    json({ masks: [{ pattern: '\\d+' }] }, request('/a?n=1'), response()),
    json({ masks: [{ pattern: '\\d+' }] }, request('/a?n=2'), response({ status: 500 })),
    'traffic the answer to GET /a: 200 → 500',
  ],
  ['named platforms', of(), json({ platforms: ['windows'] }), 'weakened + platforms: "windows"'],
  [
    'a platform less',
    json({ platforms: ['linux', 'macos'] }),
    json({ platforms: ['macos'] }),
    'weakened − platforms: "linux"',
  ],
  [
    'a platform more',
    json({ platforms: ['macos'] }),
    json({ platforms: ['linux', 'macos'] }),
    'setting + platforms: "linux"',
  ],
  ['all platforms again', json({ platforms: ['macos'] }), of(), 'setting − platforms: "macos"'],
  [
    'lost checks',
    json({ locked: true, outputs: ['*'], expect: { absent: ['x'] } }),
    of(),
    'weakened − locked: true',
    'weakened − outputs: "*"',
    'weakened − expect.absent: "x"',
  ],
  [
    'more tolerance',
    json({ desktop: { tolerance: 1 } }),
    json({ desktop: { tolerance: 9 } }),
    'weakened desktop.tolerance: 1 → desktop.tolerance: 9',
  ],
  [
    'less tolerance',
    json({ desktop: { tolerance: 9 } }),
    json({ desktop: { tolerance: 1 } }),
    'setting desktop.tolerance: 9 → desktop.tolerance: 1',
  ],
  [
    "a screenshot's tolerance",
    json({ desktop: {} }, event('screenshot', { file: '1.png' })),
    json({ desktop: {} }, event('screenshot', { file: '1.png', tolerance: 5 })),
    'weakened + screenshot.tolerance: 5',
  ],
  [
    'a set clock',
    json({ clock: 'frozen', clock_start_unix: 1 }),
    json({ clock: 'frozen', clock_start_unix: 2 }),
    'setting clock_start_unix: 1 → clock_start_unix: 2',
  ],
  [
    'the command',
    of(),
    json({ args: ['a', '-v'], env: { A: '1' } }),
    'command the command line: + -v',
    'command + env.A: "1"',
  ],
  [
    'steps',
    of(OK, run('b'), OK, run('c'), OK),
    of(OK, run('c'), OK, run('d'), OK),
    'weakened a step is gone: sh -c b',
    'command a new step: sh -c d',
  ],
  [
    'input',
    json({ files: { f: { text: 'a\n' } } }, stdin('y\n')),
    json({ files: { f: { lines: ['b\n'] } } }, stdin('n\n')),
    'input the file f: a → b',
    'input stdin: y → n',
  ],
  ['when piped input was read', of(stdout('?\n'), stdin('y\n')), of(stdin('y\n'), stdout('?\n'))],
  [
    'when paced input is given',
    json({ paced: true }, stdout('?\n'), stdin('y\n')),
    json({ paced: true }, stdin('y\n'), stdout('!\n')),
    'input the order of events',
    'text ? → !',
  ],
  [
    'files',
    of(file('a'), file('b')),
    of(file('b', { text: 'b\n', mode: '755' }), file('c', { link: 'b' })),
    'files a is no longer written',
    'files [file b] → [file b, mode 755]',
    'files a new link c',
    'text a → b',
  ],
  [
    'calls',
    of(request('/a'), response()),
    of(request('/b'), response()),
    'traffic the call GET /a is gone',
    'traffic a new call GET /b',
  ],
  [
    'a request and its answer',
    of(request('/a?n=1'), response({ json: { a: 1 } })),
    of(request('/a?n=2'), response({ json: { a: 2 } })),
    'traffic the request GET /a: /a?n=1 → /a?n=2',
    'traffic the answer to GET /a: 1 → 2',
  ],
  [
    'keys and screens',
    json(TERMINAL, screen('a\n'), stdin('y'), screen('b\n')),
    json(TERMINAL, screen('a\n', { cursor: [0, 1] }), stdin('n'), screen('c\n')),
    'input [stdin y] → [stdin n]',
    'text b → c',
  ],
  [
    'actions and pages',
    json(BROWSER, click('Add'), page('a\n')),
    json(BROWSER, click('Save')),
    'weakened a page is no longer checked',
    'action + [click button "Save"]',
    'action − [click button "Add"]',
  ],
  [
    'an allowed error',
    json(BROWSER, click('Add')),
    json(BROWSER, click('Add'), event('uncaught', { message: 'x' })),
    'weakened + [uncaught {"message": "x"}]',
  ],
  [
    'a cram pattern',
    cramFile('$ a', 'b'),
    cramFile('$ a', '* (glob)'),
    'weakened a new pattern: b → * (glob)',
  ],
  ['a cram status', cramFile('$ a'), cramFile('$ a', '[1]'), 'exit exit 0 → exit 1'],
  [
    'a Markdown wildcard',
    markdownFile('$ a', 'b'),
    markdownFile('$ a', 'b', '...'),
    'weakened a new pattern: + ...',
  ],
  [
    'any failure',
    markdownFile('$ a', '? 2'),
    markdownFile('$ a', '? failed'),
    'weakened exit 2 → exit with failure',
  ],
];

/** Each is a copy of `value` in which one string, number or flag is another. */
function* mutantsOf(value: unknown, at = ''): Generator<[string, unknown]> {
  if (typeof value === 'string') yield [at, `${value}x`];
  else if (typeof value === 'number') yield [at, value + 1];
  else if (typeof value === 'boolean') yield [at, !value];
  else
    for (const [key, item] of Object.entries(value as object))
      for (const [path, mutant] of mutantsOf(item, `${at}.${key}`))
        yield [path, Object.assign(structuredClone(value) as object, { [key]: mutant })];
}

describe('two versions of a fixture', () => {
  for (const [name, before, after, ...titles] of CASES) {
    it(`${titles.length > 0 ? 'differ in' : 'do not differ by'} ${name}`, () => {
      assert.deepEqual(
        groupsOf(before, after)
          .map(({ kind, title }) => `${kind} ${title}`)
          .sort(),
        titles.toSorted(),
      );
      assert.deepEqual(
        groupsOf(before, after).map(({ kind }) => kind),
        titles.map((title) => title.split(' ')[0]),
      );
    });
  }

  it('check less under a config that matches calls more loosely', () => {
    const differ = new Differ(new Map());
    compareSettings(
      differ,
      { peers: { api: { matchHeaders: ['a', 'b'] } }, proxy: { order: 'any' } },
      { peers: { api: { matchHeaders: ['b'], order: 'any' } }, proxy: { order: 'strict' } },
    );
    assert.deepEqual(
      differ.found.map(({ kind, removed, added }) => `${kind} ${(added[0] ?? removed[0] ?? '').trim()}`),
      [
        'weakened peers.api.matchHeaders: "a"',
        'setting proxy.order: "strict"',
        'weakened peers.api.order: "any"',
      ],
    );
  });

  it('differ by any one value but a time', () => {
    const metadata = {
      env: { A: 'a' },
      setup: [['b', 'c']],
      files: { f: { text: 'a', mode: 384 } },
      timeout_ms: 5,
      paced: true,
      own: { a: 1 },
    };
    const samples = [
      json(
        metadata,
        stdin('a'),
        request('/a?b=c', { peer: 'p', headers: { accept: 'a' }, json: { a: [1, true] } }),
        response({ headers: { etag: 'a' }, text: 'b' }),
        event('grpc', { event: 'request', method: '/a.B/C', payload: { a: 1 } }),
        event('grpc', { event: 'error', method: '/a.B/C', error: 'a' }),
        event('exec', { event: 'call', peer: 'git', args: ['a'] }),
        event('exec', { event: 'exit', peer: 'git', code: 1 }),
        event('mine', { a: 1 }),
        stdout('a\n'),
        event('stderr', { text: 'a' }),
        file('f'),
        exit({ code: 1, run_error: 'a' }),
        run('b', { env: { B: 'b' }, stdin_closed: true }),
      ),
      json(
        TERMINAL,
        screen('a', { alternate: true }),
        event('stdin', { text: 'a', ahead: true }),
        event('resize', { cols: 5, rows: 5 }),
        event('wait', { text: 'a' }),
      ),
      json(
        BROWSER,
        click('a'.repeat(400), { redraws: true, nth: 1 }),
        page('a'),
        event('uncaught', { message: 'a' }),
      ),
    ];
    let tried = 0;
    for (const sample of samples) {
      for (const [path, mutant] of mutantsOf(JSON.parse(sample))) {
        const text = JSON.stringify(mutant);
        if (!readFixture({ path: '/p/a.session.json', text, bom: false }).ok) continue;
        assert.equal(groupsOf(sample, text).length === 0, path.endsWith('time_ms'), path);
        tried++;
      }
    }
    assert.ok(tried > 80, `only ${tried}`);
  });

  describe('that hold a secret', () => {
    const SECRET = `it's-"a"-hunter2`;
    const everywhere = (value: string) => [
      json(
        {
          args: ['a', value],
          env: { A: value },
          files: { [value]: { text: value } },
          description: value,
          masks: [{ pattern: value }],
        },
        stdin(value),
        request(`/${encodeURIComponent(value)}`, { headers: { a: value }, json: { a: value } }),
        response({ base64: Buffer.from(value).toString('base64') }),
        event('exec', { event: 'call', peer: 'git', args: [value] }),
        event('exec', { event: 'exit', peer: 'git', code: 0 }),
        stdout(value.slice(0, 10)),
        stdout(value.slice(10)),
        file(value, { text: value }),
        exit({ run_error: value }),
      ),
      json(TERMINAL, stdin(value), screen(`${'-'.repeat(9)}${value.slice(0, 11)}\n${value.slice(11)}\n`)),
      json(
        BROWSER,
        event('action', { do: 'fill', label: 'a', value: `${'-'.repeat(270)}${value}` }),
        page(value),
      ),
      cramFile(`$ echo ${value}`, value),
    ];

    it('show it nowhere, though they differ by it', () => {
      const secrets = new Map([['KEY', SECRET]]);
      for (const [index, text] of everywhere(SECRET).entries()) {
        const other = everywhere('harmless-harmless')[index] ?? '';
        for (const shown of [
          groupsOf(text, other, secrets),
          groupsOf(other, text, secrets),
          printNewFixture(versionOf(text).fixture, secrets),
        ]) {
          assert.match(JSON.stringify(shown), /value of KEY/);
          assert.doesNotMatch(JSON.stringify(shown), /hunter|nter2|it'/);
        }
      }
    });

    it('hide one that no variable holds, where a placeholder took its place or its name tells', () => {
      const fixture = (printed: string, sent: string) =>
        json(
          { env: { API_KEY: sent } },
          request('/', { headers: { Authorization: `Bearer ${sent}2` } }),
          response(),
          stdout(`key=${printed};\n`),
        );
      const shown = JSON.stringify(
        groupsOf(fixture('hunter2hunter2', 'hunter3hunter3'), fixture('${secret.KEY}', 'hunter4hunter4')),
      );
      assert.match(shown, /key=‹value of KEY›;/);
      assert.doesNotMatch(shown, /hunter/);
    });

    it('tell one well-known token from another', () => {
      const [group] = groupsOf(
        ...(['a', 'b'].map((letter) => of(stdout(`ghp_${`${letter}1B2`.repeat(9)}\n`))) as [string, string]),
      );
      assert.match(group?.members[0]?.hunk.added.join('') ?? '', /^‹another .* token›\n$/);
    });
  });
});
