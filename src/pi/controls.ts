import type { Session } from '../api/index';
import type { Response } from './reports';
import type { PiEvent, Question } from './types';

export type Delivery = 'prompt' | 'steer' | 'follow_up';

/** Picks the response to an input from those that came after it. */
export type IsResponse = (response: Response) => boolean;

/** The ways to give Pi input in one of its modes. */
export interface Controls {
  /** Whether an open dialog takes all input. */
  dialogsHaveFocus: boolean;
  say(delivery: Delivery, message: string): Promise<IsResponse>;
  send(command: PiEvent): Promise<IsResponse>;
  abort(): Promise<unknown>;
  /** Undefined cancels. */
  answer(id: string, question: Question, value: string | boolean | undefined): Promise<void>;
  quit(): Promise<void>;
}

export function rpcControls(session: Session): Controls {
  let sent = 0;
  const write = (command: object) => session.write(`${JSON.stringify(command)}\n`);
  const send = async (command: PiEvent): Promise<IsResponse> => {
    const id = String(++sent);
    await write({ ...command, id });
    // Pi leaves the id out when it does not know the command.
    return (response) => (response.id === undefined ? response.command === command.type : response.id === id);
  };
  return {
    dialogsHaveFocus: false,
    say: (type, message) => send({ type, message }),
    send,
    abort: () => send({ type: 'abort' }),
    answer(id, { kind }, value) {
      const key = kind === 'confirm' ? 'confirmed' : 'value';
      return write({
        type: 'extension_ui_response',
        id,
        ...(value === undefined ? { cancelled: true } : { [key]: value }),
      });
    },
    quit: () => session.closeStdin(),
  };
}

/** They press Pi's default keys. */
export function terminalControls(session: Session): Controls {
  // Typed text would open Pi's menus of completions, and its newlines would submit it.
  const paste = (text: string) => session.write(`\x1b[200~${text}\x1b[201~`);
  const times = (count: number, key: string) => Array<string>(count).fill(key);
  return {
    dialogsHaveFocus: true,
    async say(delivery, message) {
      await paste(message);
      await session.press(delivery === 'follow_up' ? 'alt+enter' : 'enter');
      return () => true;
    },
    send: () =>
      Promise.reject(new Error('send: only the RPC mode takes commands. Start Pi without "terminal".')),
    abort: () => session.press('escape'),
    async answer(_id, { kind, options = [], prefill = '' }, value) {
      if (value === undefined) await session.press('escape');
      else if (typeof value === 'boolean') await session.press(...times(value ? 0 : 1, 'down'), 'enter');
      else if (kind === 'select') await session.press(...times(options.indexOf(value), 'down'), 'enter');
      else {
        if (prefill !== '') await session.press(...times(prefill.length, 'backspace'));
        await paste(value);
        await session.press('enter');
      }
    },
    quit: () => session.press('ctrl+d'),
  };
}
