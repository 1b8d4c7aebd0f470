import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import type {
  DocumentSymbol,
  InlayHint,
  SemanticTokens,
  SymbolInformation,
} from 'vscode-languageserver/node';
import { Readings } from '../../src/server/reading/reading';
import { readableDuration } from '../../src/server/reading/times';
import { LEGEND } from '../../src/server/reading/tokens';
import { event, exit, fixtureText, stderr, stdin, stdout, type EventJson } from '../support/fixtures';
import { TestProject } from '../support/project';
import { LIKE_VS_CODE, Reader } from './reading-client';

const NAME = 'a.session.json';
const TOKEN = `ghp_${'a1'.repeat(18)}`;
const range = { start: { line: 0, character: 0 }, end: { line: 1e6, character: 0 } };
const SESSION = fixtureText(
  { args: ['notes', 'add', 'oat milk'], duration: 3964079, timeout_ms: 90_000, clock_start_unix: 1769407086 },
  stdout('\n\x1b[1mAdd it?\x1b[0m '),
  stdin('y\n'),
  event('grpc', { method: '/pkg.v1.Notes/Add', event: 'request', payload: { text: 'a\nb' } }, 1501),
  stderr('no such list\n'),
  event('sneeze', {}),
  exit({ code: 2, run_error: 'no such list' }),
);

const withoutEntities = (html = '') =>
  html.replace(/&#(\d+);/g, (_, code: string) => String.fromCharCode(Number(code)));

describe('reading a fixture', () => {
  let project: TestProject;
  let reader: Reader;
  const write = (...events: EventJson[]) => reader.write(NAME, fixtureText({ args: ['notes'] }, ...events));
  const outline = async () =>
    (await reader.ask<DocumentSymbol[]>('documentSymbol', NAME)).map(({ name }) => name);
  const hints = async () => {
    const lines = project.read(NAME).split('\n');
    return (await reader.ask<InlayHint[]>('inlayHint', NAME, { range })).map(
      ({ position, label }) =>
        `${lines[position.line]?.slice(0, position.character).trim()} | ${label as string}`,
    );
  };

  describe('in VS Code', () => {
    before(async () => {
      project = TestProject.create({ 'other.json': SESSION, 'broken.session.json': '{"metadata": {' });
      reader = await Reader.start(project, LIKE_VS_CODE);
    });
    beforeEach(() => reader.write(NAME, SESSION));
    after(() => reader.stop());

    it('is registered for JSON alone', () => {
      for (const feature of ['documentSymbol', 'hover', 'inlayHint', 'semanticTokens']) {
        const registered = reader.registrations.find(({ method }) => method === `textDocument/${feature}`);
        assert.deepEqual((registered?.registerOptions as { documentSelector: unknown }).documentSelector, [
          { scheme: 'file', language: 'json' },
          { scheme: 'file', language: 'jsonc' },
        ]);
        assert.ok(!(`${feature}Provider` in reader.capabilities));
      }
    });

    it('says nothing of other JSON, or of an invalid fixture', async () => {
      for (const name of ['other.json', 'broken.session.json']) {
        for (const feature of ['documentSymbol', 'hover', 'inlayHint', 'semanticTokens/full'])
          assert.equal(await reader.ask(feature, name, { range, position: { line: 2, character: 6 } }), null);
        assert.equal(await reader.shellCommand(name), null);
      }
    });

    it('shows links, folders, modes and "text"', async () => {
      await write(
        event('file', { path: 'run', mode: '750', text: 'one\ntwo\n' }),
        event('file', { path: 'latest', link: 'run' }),
        event('file', { path: 'logs', folder: true }),
      );
      assert.deepEqual((await outline()).slice(1), [
        'file run, mode 750',
        'link latest → run',
        'folder logs/',
      ]);
      const hover = async (text: string) => withoutEntities(await reader.hover(NAME, text));
      assert.match(await hover('"750"'), /rwxr-x---/);
      assert.match(await hover('"one'), /Output file, 2 lines/);
      assert.match(await hover('"latest"'), /Output link/);
      assert.match(await hover('"logs"'), /Output folder/);
    });

    it('outlines the events', async () => {
      assert.deepEqual(await outline(), [
        "$ notes add 'oat milk'",
        'stdout: Add it?',
        'stdin: y',
        '→ Notes/Add',
        'stderr: no such list',
        'sneeze',
        'exit 2: no such list',
      ]);
    });

    it('hints at the command line and the exit, also where no event records it', async () => {
      assert.deepEqual(await hints(), [
        `"args": [ | $ notes add 'oat milk'`,
        '"kind": "exit", | exit 2: no such list',
      ]);
      await reader.write(NAME, '{\n"metadata": {"args": ["notes"]},\n"events": []\n}');
      assert.deepEqual(await hints(), ['"metadata": {"args": ["notes"] | $ notes', '"events": [] | exit 0']);
      const oneLine = '{"kind": "exit", "data": {"code": 3}}';
      await reader.write(
        NAME,
        `{\n"metadata": {"format": 2, "args": ["notes"]},\n"events": [\n${oneLine}\n]}`,
      );
      assert.equal((await hints())[1], `${oneLine} | exit 3`);
    });

    it('gives each kind its own token type', async () => {
      const { data } = await reader.ask<SemanticTokens>('semanticTokens/full', NAME);
      const lines = SESSION.split('\n');
      const painted: Record<string, unknown[]> = {};
      for (let at = 0, line = 0, start = 0; at < data.length; at += 5) {
        const [down = 0, right = 0, length = 0, type = 0] = data.slice(at);
        [line, start] = [line + down, down > 0 ? right : start + right];
        const text = lines[line]?.slice(start, start + length) ?? '';
        (painted[LEGEND.tokenTypes[type] ?? ''] ??= []).push(JSON.parse(text));
      }
      assert.deepEqual(painted, {
        string: ['stdout', '\n', '\x1b[1mAdd it?\x1b[0m '],
        keyword: ['stdin', 'y\n'],
        type: ['grpc', '/pkg.v1.Notes/Add', 'request', 'a\nb'],
        regexp: ['stderr', 'no such list\n'],
      });
    });

    it('makes times readable', async () => {
      assert.equal(await reader.hover(NAME, '3964079'), 'Ran for 3.96 ms');
      assert.equal(await reader.hover(NAME, 'timeout_ms'), 'Times out after 1 min 30 s');
      assert.equal(await reader.hover(NAME, '1769407086'), 'The clock starts at 2026-01-26 05:58:06 UTC');
      assert.equal(await reader.hover(NAME, '1501'), '1.5 s into the run, 1.5 s after the event before');
    });

    it('renders colours, though an earlier event set them or holds half of the sequence', async () => {
      await write(
        stdout('\x1b[31mone\x1b['),
        stderr('\x1b[32m'),
        stdout('1mtwo\x1b[0;38;5;208;104mthree\x1b[;38:2::1:2:3mfour\x1b[39m\x1b[2K'),
      );
      assert.equal(
        withoutEntities(await reader.hover(NAME, 'two')),
        'stdout, 1 line\n\n<pre>' +
          '<span style="color:var(--vscode-terminal-ansiRed);"><b>two</b></span>' +
          '<span style="color:#ff8700;background-color:var(--vscode-terminal-ansiBrightBlue);">three</span>' +
          '<span style="color:#010203;">four</span><span>␛[2K</span></pre>',
      );
    });

    it('keeps markup and controls in recorded text withoutLinks', async () => {
      await write(stdout('</pre>\n\n[a](command:b) <img src=c> $(zap) &amp; \x07\u202e\n'));
      const hover = (await reader.hover(NAME, 'img')) ?? '';
      const content = hover.replace(/^stdout, 3 lines\n\n<pre>|<\/?span>|<\/pre>$/g, '');
      assert.match(content.replace(/&#\d+;/g, ''), /^[\w ␇‹›]+$/);
      assert.equal(withoutEntities(content), '</pre>\n\n[a](command:b) <img src=c> $(zap) &amp; ␇‹U+202E›\n');
    });

    it('hides a credential, though colours or events split it', async () => {
      await reader.write(
        NAME,
        fixtureText(
          { args: ['login', TOKEN] },
          stdout(`first \x1b[31m${TOKEN.slice(0, 4)}\x1b[0m${TOKEN.slice(4, 20)}`),
          stdout(`${TOKEN.slice(20)} second\n`),
          exit({ run_error: `bad\x1b[1m${TOKEN}` }),
        ),
      );
      const hovers = await Promise.all(['login', 'first', 'second'].map((text) => reader.hover(NAME, text)));
      for (const shown of [...hovers, ...(await outline()), ...(await hints())]) {
        assert.match(shown ?? '', /‹GitHub token›/);
        assert.doesNotMatch(shown ?? '', /a1a1/);
      }
    });

    it('shows the part of 100,000 lines that is pointed at', async () => {
      await write(stdout(Array.from({ length: 100_000 }, (_, index) => `row ${index + 1}\n`).join('')));
      const hover = withoutEntities(await reader.hover(NAME, 'row 70000'));
      assert.match(hover, /^stdout, 100000 lines\n\n<pre><span>row 69997\n/);
      assert.match(hover, /row 70036\n<\/span><\/pre>\n\nShortened to lines 69997 to 70036\./);
      const { data } = await reader.ask<SemanticTokens>('semanticTokens/full', NAME);
      assert.equal(data.length, 100_001 * 5);
    });

    it('keeps the hover of one huge line within what the editor shows', async () => {
      await write(stdout(`start${'\x1b[1;3;9;95;105m<<<<<<<<<<'.repeat(50_000)}`));
      const hover = (await reader.hover(NAME, 'start')) ?? '';
      assert.ok(hover.length < 100_000, `${hover.length} characters`);
      assert.match(hover, /Shortened/);
    });

    it('gives a command that a shell reads back exactly', async () => {
      const args = ['', "it's", '$HOME `id` *', '~', 'a\nb\x1b1\u202e', 'é\\', TOKEN, '${retake.work}'];
      const script =
        'console.log(JSON.stringify([process.env.A, process.env["B-C"], ...process.argv.slice(1)]))';
      for (const more of [{}, { 'B-C': '$&' }]) {
        const env = { A: "${retake.root}/a 'b'", ...more };
        await reader.write(NAME, fixtureText({ args: [process.execPath, '-e', script, '--', ...args], env }));
        const line = (await reader.shellCommand(NAME)) ?? '';
        assert.doesNotMatch(line, /[\p{Cc}\p{Cf}]/u);
        const printed: unknown = JSON.parse(execFileSync('bash', ['-c', line], { encoding: 'utf8' }));
        assert.deepEqual(printed, [`${project.root}/a 'b'`, more['B-C'] ?? null, ...args]);
      }
    });

    it('quotes a program that a shell would take for syntax', async () => {
      for (const program of ['time', 'a=b']) {
        await reader.write(NAME, fixtureText({ args: [program, '--all=1'], env: { A: 'b' } }));
        assert.equal(await reader.shellCommand(NAME), `A=b '${program}' --all=1`);
      }
    });

    it('follows unsaved edits', async () => {
      await reader.write('edited.session.json', SESSION);
      await reader.editUnsaved('edited.session.json', fixtureText({ args: ['edited'] }));
      assert.equal(await reader.shellCommand('edited.session.json'), 'edited');
    });
  });

  describe('in other editors', () => {
    beforeEach(() => (project = TestProject.create({ [NAME]: SESSION })));
    afterEach(() => reader.stop());

    it('puts text in a code block that it cannot end', async () => {
      reader = await Reader.start(project, { textDocument: { hover: { contentFormat: ['markdown'] } } });
      await write(stdout('\x1b[31mred\n````\n'));
      assert.equal(await reader.hover(NAME, 'red'), 'stdout, 2 lines\n\n`````text\nred\n````\n`````');
    });

    it('needs no capability', async () => {
      reader = await Reader.start(project, {});
      assert.deepEqual(reader.capabilities.semanticTokensProvider, { legend: LEGEND, full: true });
      const symbols = await reader.ask<SymbolInformation[]>('documentSymbol', NAME);
      assert.equal(symbols[0]?.location.range.start.line, 1);
      await reader.write(
        NAME,
        fixtureText(
          { args: ['notes'], files: { 'in.txt': { base64: 'aGkK' } } },
          event('stdout', { base64: 'Yf9i' }),
        ),
      );
      assert.equal(await reader.hover(NAME, 'aGkK'), 'Input file, 1 line\n\nhi');
      assert.equal(await reader.hover(NAME, 'Yf9i'), 'stdout, 1 line\n\na‹FF›b');
    });
  });

  it('parses each text once', () => {
    let text = SESSION;
    const readings = new Readings({
      isFixture: () => true,
      read: (path) => ({ ok: true, value: { path, text, bom: false } }),
    });
    const first = readings.of(NAME);
    assert.ok(first);
    assert.equal(readings.of(NAME), first);
    text = fixtureText({ args: ['other'] });
    assert.deepEqual(readings.of(NAME)?.fixture.steps[0].args, ['other']);
  });

  it('rounds a duration before it chooses the unit', () => {
    assert.deepEqual([0, 0.000_042, 0.25, 999.9, 59_990, 90_061_000, -5].map(readableDuration), [
      '0 ms',
      '42 ns',
      '250 µs',
      '1 s',
      '1 min',
      '1 d 1 h 1 min 1 s',
      '-5 ms',
    ]);
  });
});
