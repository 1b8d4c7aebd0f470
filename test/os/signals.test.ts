import assert from 'node:assert/strict';
import { outputProgress } from '../../src/drivers/pipes/output-progress';
import { checkCases } from '../support/cases';
import { event, exit, shell, shellWith, stdin, stdout } from '../support/fixtures';

const DAY_MS = 86_400_000;
/* With a day recorded and a day allowed, a replay that waited for either would outlast the test. */
const patient = { timeout_ms: DAY_MS };
const signal = (name: string) => event('signal', { signal: name }, DAY_MS);
const WAIT = 'while :; do sleep 600 & wait; done';
const BYE = "trap 'echo bye; exit 0' INT";

describe('recorded signals', () => {
  checkCases({
    'go once the output before them has appeared': [
      shellWith(
        patient,
        `sleep 0.5; ${BYE}; echo ready; ${WAIT}`,
        stdout('ready\n'),
        signal('interrupt'),
        stdout('bye\n'),
      ),
      'passed',
    ],
    'make a program diverged that no longer waits for them': [
      shellWith(patient, 'echo ready', stdout('ready\n'), signal('interrupt')),
      'diverged',
      /now ends by itself, before the recorded signal "interrupt"/,
    ],
    'wait for output that follows a masked line': [
      shellWith(
        { ...patient, masks: [{ pattern: 'pid \\d+' }] },
        `echo pid $$; sleep 0.5; ${BYE}; echo ready; ${WAIT}`,
        stdout('pid 0\nready\n'),
        signal('interrupt'),
        stdout('bye\n'),
      ),
      'passed',
    ],
    'go once the program is idle, if that output differs': [
      shellWith(
        patient,
        `${BYE}; echo listening; ${WAIT}`,
        stdout('ready\n'),
        signal('interrupt'),
        stdout('bye\n'),
      ),
      'changed',
      /-ready\n\+listening\n bye/,
    ],
    'go once the program is idle, if there is none': [
      shellWith(patient, `${BYE}; ${WAIT}`, signal('interrupt'), stdout('bye\n')),
      'passed',
    ],
    'go to a program that is never idle': [
      shell('while :; do :; done', event('signal', { signal: 'terminated' }), exit({ signal: 'SIGTERM' })),
      'passed',
    ],
    'go to the whole group': [
      shellWith(
        patient,
        `trap : INT; sh -c 'echo ready; exec sleep 600'; echo $?`,
        stdout('ready\n'),
        signal('interrupt'),
        stdout('130\n'),
      ),
      'passed',
    ],
    'keep their order with stdin': [
      shellWith(
        patient,
        `trap 'echo hup; read x; echo "$x"; exit 0' HUP; echo ready; ${WAIT}`,
        stdout('ready\n'),
        signal('SIGHUP'),
        stdin('later\n'),
        stdout('hup\nlater\n'),
      ),
      'passed',
    ],
    'can end the program': [
      shellWith(patient, 'exec sleep 600', signal('interrupt'), exit({ signal: 'interrupt' })),
      'passed',
    ],
    'tell death from exit 130': [
      shellWith(patient, 'exec sleep 600', signal('interrupt'), exit({ code: 130 })),
      'diverged',
      /exited 130 when recorded, now is ended by SIGINT/,
    ],
    'tell exit 130 from death': [
      shell('exit 130', exit({ signal: 'interrupt' })),
      'diverged',
      /now exits 130/,
    ],
    'tell death from an ordinary failure': [
      shell('kill -KILL $$', exit({ run_error: 'failed' })),
      'diverged',
      /SIGKILL/,
    ],
  });

  describe('the output before them', () => {
    const rules = { masks: [{ pattern: '\\d+ms' }], instants: false, divergeOn: [], expect: {} };
    for (const [awaited, seen, progress] of [
      ['', 'a\n', 'unknown'],
      ['a\n', '', 'pending'],
      ['a\nName: ', 'a\nNa', 'pending'],
      ['a\nName: ', 'a\nName: more\n', 'appeared'],
      ['a\nb\n', 'x\n', 'unknown'],
      ['1ms\nb\n', '22ms\n', 'pending'],
      ['1ms\nin 1ms', '22ms\nin 3ms', 'appeared'],
    ] as const) {
      it(`is ${progress} when ${JSON.stringify(seen)} of ${JSON.stringify(awaited)} is there`, () => {
        assert.equal(outputProgress([{ awaited, seen }], rules), progress);
      });
    }
  });
});
