import assert from 'node:assert/strict';
import { excerpt } from '../../src/base/display';
import { Placeholders } from '../../src/project/placeholders';
import { Echo } from '../../src/secrets/echo';
import { findCredentials, hideCredentials } from '../../src/secrets/well-known';

/* Joined here, so that no scanner takes this file for a leak. */
const filler = (length: number) => 'A1B2C3D4E5'.repeat(10).slice(0, length);
const edge = (word: string, label = 'RSA ') => `-----${word} ${label}PRIVATE` + ' KEY-----';
const TOKEN = 'gh' + `p_${filler(36)}`;
const KEY = `${edge('BEGIN')}\n${filler(64)}\n${filler(20)}==\n${edge('END')}`;

const values = (text: string) => findCredentials(text).map(({ value }) => value);

describe('well-known credentials', () => {
  const samples: [kind: string, value: string][] = [
    ['private key', KEY],
    ['private key', KEY.replaceAll('\n', '\r\n')],
    ['private key', KEY.replaceAll('\n', '\\n')],
    ['private key', KEY.replace('\n', '\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n')],
    ['private key', `${edge('BEGIN', '')}\n  ${filler(64)}\n  ${filler(64)}`],
    ['GitHub token', TOKEN],
    ['GitHub token', 'github' + `_pat_${filler(60)}`],
    ['GitLab token', 'gl' + `pat-${filler(20)}`],
    ['AWS access key', 'AK' + `IA${filler(16)}`],
    ['Slack token', 'xo' + `xb-1${filler(30)}`],
    ['API key', 'sk' + `-ant-${filler(40)}`],
    ['Stripe key', 'sk' + `_live_${filler(24)}`],
    ['Google API key', 'AI' + `za${filler(35)}`],
    ['npm token', 'np' + `m_${filler(36)}`],
    ['PyPI token', 'py' + `pi-AgE${filler(60)}`],
    ['Hugging Face token', 'h' + `f_${filler(34)}`],
  ];
  for (const [index, [kind, value]] of samples.entries()) {
    it(`finds sample ${index}: ${kind}`, () => {
      assert.deepEqual(findCredentials(`is "${value}".`), [{ kind, value, offset: 4 }]);
    });
  }

  it('finds a token that touches a colour code or an escape', () => {
    for (const before of ['\x1b[1;32m', '\\n', 'Bearer%20', 'TOKEN='])
      assert.deepEqual(values(before + TOKEN), [TOKEN]);
  });

  it('takes no ordinary text for one', () => {
    const ordinary = [
      `task-${filler(40)} disk-${filler(40)}`,
      'npm_config_registry npm_package_devDependencies_typescript hf_hub_download ghp_xxx sk-learn',
      'ASIA PACIFIC, EURASIA0123456789ABCDEF, xoxo-hugs-and-kisses',
      `The file must start with ${edge('BEGIN')}\nTry again.`,
      `${edge('BEGIN')}\n...\n${edge('END')}`,
      `-----BEGIN PUBLIC KEY-----\n${filler(64)}\n-----END PUBLIC KEY-----`,
    ];
    assert.deepEqual(ordinary.flatMap(values), []);
  });

  it('hides them line by line', () => {
    assert.equal(
      hideCredentials(`a ${TOKEN} b\n${KEY}\n`),
      `a ‹GitHub token› b\n${'‹private key›\n'.repeat(4)}`,
    );
  });

  it('hides one that an excerpt cuts', () => {
    assert.equal(excerpt(`${TOKEN} `.repeat(7)), '‹GitHub token› '.repeat(7).trimEnd());
  });

  // A scan that is not linear would take hours on these.
  const SIZE = 16 * 1024 * 1024;
  const fill = (unit: string) => unit.repeat(SIZE / unit.length);
  const floods: Record<string, [text: () => string, count: number]> = {
    'key headers': [() => fill(`${edge('BEGIN')}\n`), 0],
    'near misses': [() => fill('ghp_a sk-b \x1b[0;0;0m'), 0],
    'one token': [() => TOKEN + fill('a'), 1],
    'one key': [() => `${edge('BEGIN')}\n${fill(`${filler(64)}\n`)}`, 1],
  };
  for (const [name, [text, count]] of Object.entries(floods))
    it(`scans 16 MiB of ${name}`, () => assert.equal(findCredentials(text()).length, count));
});

describe('the live echo', () => {
  function echoOf(secrets: Record<string, string>): { echo: Echo; shown: string[] } {
    const placeholders = new Placeholders({});
    for (const [name, value] of Object.entries(secrets)) placeholders.redactor.add(name, value, true);
    const shown: string[] = [];
    return { echo: new Echo(placeholders.redactor, (text) => shown.push(text)), shown };
  }

  /** What a log gets, for every way to cut `text` in two and for one byte at a time. */
  function logsOf(text: string, secrets: Record<string, string> = {}): string[] {
    const bytes = Buffer.from(text);
    const halves = Array.from(bytes, (_, cut) => [bytes.subarray(0, cut), bytes.subarray(cut)]);
    const logs = [...halves, Array.from(bytes, (byte) => Buffer.of(byte))].map((chunks) => {
      const { echo, shown } = echoOf(secrets);
      for (const chunk of chunks) echo.write(chunk);
      echo.end();
      return shown.map(hideCredentials).join('');
    });
    return [...new Set(logs)];
  }

  it('hides secrets wherever the writes end', () => {
    const secrets = { A: 'pässword', LONG: 'pässword-2', B: 'abab', C: 'secret' };
    assert.deepEqual(logsOf('pässword-2 ababab secret päss pässword', secrets), [
      '${secret.LONG} ${secret.B}ab ${secret.C} päss ${secret.A}',
    ]);
  });

  it('lets no more of a credential into a log than its prefix', () => {
    for (const credential of [TOKEN, KEY]) {
      for (const log of logsOf(`is ${credential}\nend`, {}))
        assert.match(log, /^is (gh?p?|-*[BEGIN]*)?(‹(GitHub token|private key)›\n)+end$/);
    }
  });

  it('shows a prompt at once', () => {
    const { echo, shown } = echoOf({ A: 'hunter2' });
    const prompts = ['Go on? y/n', ' ----- ', `Paste from ${edge('BEGIN')} on: `];
    for (const prompt of prompts) echo.write(Buffer.from(prompt));
    assert.deepEqual(shown, prompts);
  });
});
