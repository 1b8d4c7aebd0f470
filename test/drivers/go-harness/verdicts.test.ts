import assert from 'node:assert/strict';
import type { JsonReport } from '../../support/cli';
import { event, exit, fixtureText, stderr, stdin, stdout, type EventJson } from '../../support/fixtures';
import type { TestProject } from '../../support/project';
import {
  addCommands,
  assertResult,
  callRetake,
  COMMANDS,
  describeWithGo,
  fixturesOf,
  goTest,
  HARNESS,
  HELP,
  nameOf,
  resultFor,
  session,
  SESSIONS,
  stock,
} from './stock';

const call = (method: string, role: string, data: object) =>
  event('grpc', { method: `/stock.Inventory/${method}`, event: role, ...data });
const ask = (name: string) => call('GetItem', 'request', { payload: { name } });
const NUTS = { payload: { name: 'nuts', count: 1, updated: '2026-01-02T03:04:05Z' } };
const FOUND = [ask('nuts'), call('GetItem', 'response', NUTS)];
const NOT_FOUND = [ask('nuts'), call('GetItem', 'error', { error: 'gone' })];
const REMOVED = [
  call('RemoveItem', 'request', { payload: { name: 'nuts' } }),
  call('RemoveItem', 'response', NUTS),
];
const shown = (label: string, time: string) => stdout(`${label}:    nuts\nCount:   1\nUpdated: ${time}\n`);
const SHOWN = shown('Item', '2026-01-02T03:04:05Z');
const EMPTY = [call('ListItems', 'request', { payload: {} }), call('ListItems', 'response', { payload: {} })];

function failing(command: string, error: string, events: EventJson[] = [], ending = {}): string {
  const metadata = { args: ['stock', ...command.split(' ')], run_error: error };
  return fixtureText(
    metadata,
    ...events,
    stderr(`[stock] ${error}\n`),
    exit({ run_error: error, ...ending }),
  );
}

type Case = [behaviour: string, fixture: string, verdict: string, reason: RegExp, goSays: string];

const CASES: Record<string, Case> = {
  'error-text': ['a reworded error', failing('refuse', 'nope'), 'changed', /stderr and run_error/, 'fail'],
  'new-stream': ['text where there was none', session('greet'), 'changed', /1 line of stdout/, 'fail'],
  request: [
    'a changed request',
    session('show bolts', ...FOUND, SHOWN),
    'diverged',
    /^the request to GetItem changed/,
    'fail',
  ],
  'request-failing': [
    'a changed request in a failing fixture',
    failing('show bolts', 'gone', NOT_FOUND),
    'diverged',
    /^the request to GetItem changed/,
    'fail',
  ],
  'other-call': [
    'another call',
    session('list', ...FOUND),
    'diverged',
    /^now calls ListItems where GetItem was recorded/,
    'fail',
  ],
  'never-made': [
    'a call never made',
    session('show nuts', ...FOUND, ...EMPTY, SHOWN),
    'diverged',
    /^recorded call ListItems was never made/,
    'fail',
  ],
  'now-fails': [
    'a success that now fails',
    session('refuse'),
    'diverged',
    /^succeeded when recorded, now fails: no\n/,
    'fail',
  ],
  'now-succeeds': [
    'a failure that now succeeds',
    failing('greet', 'no'),
    'diverged',
    /^failed when recorded, now succeeds/,
    'fail',
  ],
  'extra-call': [
    'an extra call in a failing fixture',
    failing('retry', 'gone', NOT_FOUND),
    'diverged',
    /^now calls ListItems, which was not recorded/,
    'fail',
  ],
  'extra-warning': [
    'an extra call whose error is only printed',
    session('warn'),
    'diverged',
    /^now calls ListItems, which was not recorded/,
    'fail',
  ],
  'plain-only': [
    'a replay error that update mode overlooks',
    session('greet', ...EMPTY, stdout('hi\n')),
    'diverged',
    /^recorded call ListItems was never made/,
    'fail',
  ],
  random: [
    'text that varies',
    session('random', stdout('0\n')),
    'unstable',
    /"go test" knows no masks/,
    'fail',
  ],
  skipped: ['a skipped subtest', session('greet', stdout('hello\n')), 'errored', /did not replay/, 'skip'],
  idle: [
    'a subtest that replays nothing',
    session('greet', stdout('hello\n')),
    'errored',
    /did not replay/,
    'pass',
  ],
  excused: [
    'a fixture that the harness passes over by name',
    session('greet', stdout('hi\n')),
    'errored',
    /did not replay/,
    'pass',
  ],
  'self-updating': [
    'a fixture whose env turns update mode on',
    fixtureText({ args: ['stock', 'greet'], env: { STOCK_UPDATE_SESSIONS: 'true' } }, stdout('hi\n')),
    'changed',
    /stdout/,
    'pass',
  ],
  nested: [
    'a failure in a subtest of the subtest',
    session('greet', stdout('hello\n')),
    'diverged',
    /^the harness failed: from within/,
    'fail',
  ],
  framing: ["a program that prints go's framing byte", session('framing'), 'passed', /^$/, 'pass'],
  masked: [
    'text under a mask, which go test ignores',
    fixtureText({ args: ['stock', 'greet'], masks: [{ pattern: 'h\\w+' }] }, stdout('hi\n')),
    'changed',
    /stdout/,
    'fail',
  ],
  'exit-signal': [
    'an exit signal, which go test ignores',
    failing('refuse', 'no', [], { signal: 'interrupt' }),
    'passed',
    /^$/,
    'pass',
  ],
  'unknown-keys': [
    'keys that the harness drops',
    session(
      'remove nuts',
      ...FOUND.slice(0, 1),
      call('GetItem', 'response', { ...NUTS, note: 'kept', error: '' }),
      stdin('y\n'),
      ...REMOVED,
      stdout('Remove nuts, with 1 in stock? (y/n): Removed.\n'),
    ),
    'passed',
    /^$/,
    'pass',
  ],
  'strict-zone': [
    'another zone, where the harness compares bytes',
    session('show nuts', ...FOUND, shown('Item', '2026-01-02T04:04:05+01:00')),
    'changed',
    /^1 line/,
    'fail',
  ],
  'strict-both': [
    'another zone and word, where the harness compares bytes',
    session('show nuts', ...FOUND, shown('Name', '2026-01-02T04:04:05+01:00')),
    'changed',
    /^2 lines/,
    'fail',
  ],
  'lenient-zone': [
    'another zone, where the harness compares instants',
    session('show nuts', ...FOUND, shown('Item', '2026-01-02T04:04:05+01:00')),
    'passed',
    /^$/,
    'pass',
  ],
  'lenient-both': [
    'another zone and word, where the harness compares instants',
    session('show nuts', ...FOUND, shown('Name', '2026-01-02T04:04:05+01:00')),
    'changed',
    /^1 line/,
    'fail',
  ],
  'lenient-case': [
    'other text that the harness takes as equal',
    session('greet', stdout('HELLO\n')),
    'passed',
    /^$/,
    'pass',
  ],
};

/** One build holds every case, so the harness picks its quirk by the fixture's name. */
const QUIRKS = `
	name := filepath.Base(file)
	switch {
	case strings.HasPrefix(name, "skipped"):
		t.Skip("not today")
	case strings.HasPrefix(name, "idle"), name == "excused.json":
		return
	case strings.HasPrefix(name, "nested"):
		t.Run("inner", func(t *testing.T) { t.Fatal("from within") })
	}
	update = os.Getenv("STOCK_UPDATE_SESSIONS") == "true"
	equal := func(expected, actual string) bool {
		if strings.HasPrefix(name, "lenient") {
			return strings.EqualFold(strings.ReplaceAll(expected, "04:04:05+01:00", "03:04:05Z"), actual)
		}
		return expected == actual
	}
`;

function alteredStock(): TestProject {
  const project = stock(
    Object.fromEntries(Object.entries(CASES).map(([name, [, text]]) => [`cases/${name}.json`, text])),
  );
  const list = 'in.daemon.call(listItems, listRequest{}, &listResponse{})';
  addCommands(project, ['errors', 'fmt', 'math/rand'], {
    greet: 'fmt.Fprintln(in.stdout, "hello"); return nil',
    refuse: 'return errors.New("no")',
    retry: `in.daemon.call(getItem, itemRequest{"nuts"}, &item{}); return ${list}`,
    warn: `fmt.Fprintln(in.stderr, "warning:", ${list}); return nil`,
    random: 'fmt.Fprintln(in.stdout, rand.Int63()); return nil',
    framing: 'fmt.Print("a\\x16b"); return nil',
  });
  return project
    .replace(COMMANDS, 'List every item', 'List all items')
    .replace(HARNESS, '\tvar stdin, stdout', `${QUIRKS}\tvar stdin, stdout`)
    .replace(HARNESS, 'expected != stream.text', '!equal(expected, stream.text)')
    .replace(
      HARNESS,
      'leftOver(); err != nil',
      'leftOver(); err != nil && !(update && strings.HasPrefix(name, "plain-only"))',
    );
}

describeWithGo('the verdicts of a Go harness', () => {
  let project: TestProject;
  let recorded: Record<string, string>;
  let afterRun: Record<string, string>;
  let report: JsonReport;
  let goSaid: Record<string, string>;

  before(async () => {
    project = alteredStock();
    recorded = fixturesOf(project);
    report = await callRetake(project, ['run']);
    afterRun = fixturesOf(project);
    goSaid = goTest(project);
    // Plain go test has just rewritten this one.
    project.write({ [`${SESSIONS}/cases/self-updating.json`]: recorded['cases/self-updating.json'] ?? '' });
  });

  for (const [name, [behaviour, , verdict, reason, goSays]] of Object.entries(CASES)) {
    it(`gives ${verdict} for ${behaviour}`, () => {
      assertResult(report, `cases/${name}.json`, verdict, reason);
      assert.equal(goSaid[`cases/${name}.json`], goSays);
    });
  }

  it("agrees with go test on the example's own fixtures", () => {
    const own = report.results.filter((result) => !nameOf(result).startsWith('cases/'));
    assert.equal(own.length, 9);
    for (const result of own) {
      const expected = nameOf(result) === HELP ? ['changed', 'fail'] : ['passed', 'pass'];
      assert.deepEqual([result.verdict, goSaid[nameOf(result)]], expected, result.fixture);
    }
  });

  it('places a changed request at that request', () => {
    const name = 'cases/request-failing.json';
    const line = recorded[name]?.split('\n').findIndex((each) => each.includes('"method"')) ?? -1;
    assert.equal(resultFor(report, name).location?.line, line + 1);
  });

  it('says what amend needs for a changed request', () =>
    assert.match(
      resultFor(report, 'cases/request-failing.json').reason,
      /cannot be amended yet: .*"peers".*"programs"/,
    ));

  it('writes nothing in a run', () => {
    assert.deepEqual(afterRun, recorded);
  });

  describe('after a bless', () => {
    let blessing: JsonReport;
    let blessed: Record<string, string>;

    before(async () => {
      blessing = await callRetake(project, ['bless']);
      blessed = fixturesOf(project);
    });

    const changed = () =>
      report.results
        .filter(({ verdict }) => verdict === 'changed')
        .map(nameOf)
        .sort();

    it('has rewritten the changed fixtures, and no other', () => {
      assert.deepEqual(
        Object.keys(blessed)
          .filter((name) => blessed[name] !== recorded[name])
          .sort(),
        changed(),
      );
      const refused = resultFor(blessing, 'cases/extra-call.json');
      assert.deepEqual(
        [refused.verdict, refused.blessed, typeof refused.refusal],
        ['diverged', false, 'string'],
      );
    });

    const edits: [string, string, string][] = [
      [HELP, 'List every item', 'List all items'],
      ['cases/error-text.json', 'nope', 'no'],
      ['cases/lenient-both.json', 'Name:', 'Item:'],
    ];
    for (const [name, from, to] of edits) {
      it(`has changed only "${from}" in ${name}`, () => {
        assert.equal(blessed[name], recorded[name]?.replaceAll(from, to));
      });
    }

    it('has left text that go test accepts', () => {
      const said = goTest(project);
      assert.deepEqual(
        changed().filter((name) => said[name] !== 'pass'),
        [],
      );
    });
  });
});
