import type { Terminal } from '@xterm/headless';
import type { TerminalState } from '../../model/terminal-schema';
import type { LineMode } from '../../os/line-mode';

/** Those that the system keeps, where the others are the emulator's. */
export const LINE_STATES: readonly TerminalState[] = [
  'raw mode',
  'no echo',
  'no signal keys',
  'no newline translation',
];

/** What the emulator knows and has no public way to tell. */
interface Internals {
  _core: {
    coreService: { isCursorHidden: boolean };
    buffer: { scrollTop: number; scrollBottom: number };
    _inputHandler: { getAttrData(): { isAttributeDefault(): boolean } };
    _charsetService: { charset: object | undefined };
  };
}

/** Returns a function that tells how the terminal differs from a new one. */
export function watchStates(terminal: Terminal): (line: LineMode | undefined) => TerminalState[] {
  // The emulator ignores both ways of asking for extended keys: kitty's stack of flags, and xterm's modifyOtherKeys.
  const extended = { kitty: [] as number[], xterm: false };
  const on = (prefix: string, final: string, note: (parameters: number[]) => unknown) =>
    terminal.parser.registerCsiHandler({ prefix, final }, (parameters) => {
      note(parameters.map(Number));
      return false;
    });
  // Each screen has a stack of its own, and the alternate one's ends with it.
  const onNormal = () => terminal.buffer.active.type === 'normal';
  on('>', 'u', ([flags = 0]) => onNormal() && extended.kitty.push(flags));
  on('<', 'u', ([count = 0]) => onNormal() && extended.kitty.splice(-Math.max(1, count)));
  on('>', 'm', ([resource, level = 0]) => (!resource || resource === 4) && (extended.xterm = level > 0));
  terminal.parser.registerEscHandler({ final: 'c' }, () => {
    Object.assign(extended, { kitty: [], xterm: false });
    return false;
  });

  return (line) => {
    const { modes } = terminal;
    const core = (terminal as unknown as Internals)._core;
    const holds: Record<TerminalState, boolean> = {
      'raw mode': line?.canonical === false,
      'no echo': line?.echo === false,
      'no signal keys': line?.signals === false,
      'no newline translation': line?.newlines === false,
      'hidden cursor': core.coreService.isCursorHidden,
      'colour or style': !core._inputHandler.getAttrData().isAttributeDefault(),
      'alternate screen': !onNormal(),
      'mouse reporting': modes.mouseTrackingMode !== 'none',
      'focus reporting': modes.sendFocusMode,
      'bracketed paste': modes.bracketedPasteMode,
      'application keys': modes.applicationCursorKeysMode || modes.applicationKeypadMode,
      'extended keys': extended.xterm || Boolean(extended.kitty.at(-1)),
      'no line wrap': !modes.wraparoundMode,
      'insert mode': modes.insertMode,
      'scroll region': core.buffer.scrollTop > 0 || core.buffer.scrollBottom < terminal.rows - 1,
      'line drawing characters': core._charsetService.charset !== undefined,
    };
    return (Object.keys(holds) as TerminalState[]).filter((state) => holds[state]);
  };
}
