import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { findExecutable } from '../../os/executable';
import { findPerl, NEEDS_PERL } from '../../os/perl';
import { CONFIG_NAME } from '../../project/config';
import { DEAD_LINE, type Caller, type Line, type PeerContext, type StandIn } from '../line';
import { answerer } from './answerer';
import type { ExecMessage } from './protocol';
import { RecordedCall } from './recorded-call';
import { Relay, type RelayListener } from './relay';
import { launcherScript, relayScript } from './relay-script';
import { ReplayedCall } from './replayed-call';
import { comparedVariables, realEnvironment, type CommandEnvironment } from './variables';

const IGNORED: RelayListener = {
  onInput: () => undefined,
  onSignal: () => undefined,
  onGone: () => undefined,
};

/** A program of the peer's name, first on PATH. */
export function start(context: PeerContext): StandIn {
  const { name } = context;
  const perl = findPerl();
  if (!perl) throw new Error(NEEDS_PERL);
  const [standIns, token] = [path.join(context.folder, 'peers'), randomUUID()];
  const folder = path.join(standIns, name);
  install(folder, name, perl, relayScript(context.route.address.split(':')[1] ?? '', token));

  let command: CommandEnvironment = { own: {}, whole: {} };
  /** Where the real program's answers go, for the call that was dialled last. */
  let answered: Caller | undefined;

  const record = (relay: Relay, opening: ExecMessage): RelayListener => {
    const { cwd, env: given } = relay.invocation;
    const env = realEnvironment(given, command, standIns);
    const file = findExecutable(name, cwd, env);
    if (!file) {
      context.fail(
        `the real "${name}" is not on the program's PATH, and a recording needs it. Install it, or map "${name}" under "programs" in ${CONFIG_NAME}.`,
      );
      return IGNORED;
    }
    answered = undefined;
    const line = context.dial(opening, callerOf(relay));
    const log = answered as Caller | undefined;
    return log ? new RecordedCall(relay, { perl, file, env }, line, log, context) : IGNORED;
  };
  const serve = (relay: Relay) => {
    const { args, cwd, env: all } = relay.invocation;
    const env = comparedVariables(all, command, context);
    const opening: ExecMessage = { kind: 'exec', event: 'call', peer: name, args, cwd, env, open: true };
    if (context.replayed()) return new ReplayedCall(relay, opening, context);
    return context.isScripted() ? scripted(context.dial(opening, callerOf(relay))) : record(relay, opening);
  };
  return {
    additions: { firstOnPath: [folder], onCommand: (own, whole) => (command = { own, whole }) },
    accept: (socket) => Relay.accept(socket, token, serve),
    // The line only logs. The real program gets its input from the relay, which must see first whether it reads any.
    forward: (_, caller) => ((answered = caller), DEAD_LINE),
    answerer: () => answerer,
    // Each call ends with its connection.
    close: () => undefined,
  };
}

function callerOf(relay: Relay): Caller {
  return { deliver: (each) => relay.play(each), refuse: (why) => relay.refuse(why) };
}

/** A call that a script answers reads no stdin. */
function scripted(line: Line): RelayListener {
  return {
    ...IGNORED,
    onSignal: (signal) => line.send({ kind: 'exec', event: 'signal', signal }),
    onGone: () => line.hangUp(),
  };
}

/** It throws unless the stand-in can be found and run, since a shell would go on to the real program. */
function install(folder: string, name: string, perl: string, relay: string): void {
  const script = path.join(folder, '.relay');
  mkdirSync(folder, { recursive: true });
  writeFileSync(script, relay, { mode: 0o600 });
  writeFileSync(path.join(folder, name), launcherScript(perl, script, name), { mode: 0o755 });
  if (!findExecutable(name, folder, { PATH: folder }))
    throw new Error(
      'the temporary folder forbids execution, or has a ":" in its path. Set TMPDIR to another.',
    );
}
