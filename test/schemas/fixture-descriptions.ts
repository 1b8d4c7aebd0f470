import { BASE64, FOLDER, LINES, LINK, SHARED, TEXT, type Descriptions } from './descriptions';
import { FLOW_EVENTS, FLOW_METADATA } from './flow-descriptions';
import { GRPC } from './grpc-descriptions';
import { EXEC, HTTP, WS } from './traffic-descriptions';

const SIGNAL = '"interrupt", "terminated", or a name such as "SIGHUP".';

const METADATA: Descriptions = {
  ...SHARED,
  args: 'The command, program first. The only required key.',
  env: "Environment variables, which win over the config's.",
  version: "The program's version when it was recorded. Free text.",
  run_error: 'The error message. If it is there, the run failed.',
  duration: 'How long the recorded run took, in nanoseconds. Never compared.',
  clock_start_unix: 'When it was recorded, in seconds since 1970. A replay gets it as SOURCE_DATE_EPOCH.',
  clock:
    '"frozen" holds the wall clock of the program at "clock_start_unix", and "running" starts it there. "real" leaves it alone.',
  format: 'The version of the fixture format. A higher one than Retake knows is refused.',
  description: 'What the fixture shows. Free text.',
  skip: 'A reason not to replay the fixture.',
  platforms: 'The platforms that the fixture is for. On any other it is skipped. It needs format 2.',
  ignore:
    'Fields of requests that are not compared in this fixture, in addition to the "ignore" of each peer.',
  proxy:
    'True: it runs behind the proxy, even if it makes no call. False: the config\'s "proxy" does not apply.',
  paced: 'True: on pipes, each input waits for the output and the calls that were recorded before it.',
  locked: 'True: the fixture is a specification written by hand. Bless, amend and record again refuse it.',
  copied: 'The entries of "files" that are copies of project files. Record again copies them anew.',
  'copied.*': "The path of the original, from the project's root.",
  timeout_ms: 'The time limit of each command, in milliseconds, in place of "timeoutMs" in the config.',
  expect: 'Rules for the output that no bless can erase.',
  'expect.absent': 'Regular expressions that must never match.',
  'expect.once': 'Regular expressions that must match exactly once.',
  stdin_closed: 'True: the recording closed stdin. False: stdin was still open when a signal came.',
  outputs: 'Globs for the files, links and folders in the scratch folder that are compared after the run.',
  terminal: 'The program runs on a terminal of this size, and screens are compared.',
  'terminal.cols': "The terminal's width, in columns.",
  'terminal.rows': "The terminal's height, in rows.",
  'terminal.styles': 'True: screens hold colours and styles, as escapes, and those are compared too.',
  ...FLOW_METADATA,
};

export const FIXTURE: Descriptions = {
  metadata: 'The command, its inputs, and how to replay it.',
  ...Object.fromEntries(Object.entries(METADATA).map(([path, text]) => [`metadata.${path}`, text])),
  events: 'What happened, in order.',
  'events[].time_ms': 'Milliseconds since the run started. Never compared, and it need not increase.',
  'events[].kind': 'What happened. It decides what "data" holds.',
  'events[].data': 'The content of the event.',
};

/** By kind. The empty path describes the kind itself. */
export const EVENTS: Record<string, Descriptions> = {
  stdout: { '': 'The program wrote to standard output.', lines: LINES, text: TEXT, base64: BASE64 },
  stderr: { '': 'The program wrote to standard error.', lines: LINES, text: TEXT, base64: BASE64 },
  file: {
    '': 'An output file, link or folder, as it is when the run ends.',
    path: "The file's path from the scratch folder.",
    lines: LINES,
    text: TEXT,
    link: LINK,
    folder: FOLDER,
    mode: 'Permission bits, such as "755". Without it, any are accepted.',
    base64: BASE64,
  },
  stdin: {
    '': 'The program was given input.',
    text: 'The input, with its line ends.',
    lines: LINES,
    base64: BASE64,
    keys: 'Keys to press on a terminal, such as "down", "enter", "escape" or "ctrl+c".',
    ahead: 'True: it was typed on a terminal while the program was not reading, and need never be read.',
  },
  screen: {
    '': 'What the terminal shows before the next input, or at the end.',
    lines:
      'The scrollback and then the screen, a line to a string, each with its \\n and no trailing blanks.',
    text: TEXT,
    leaves:
      'On the last screen: the states that the program leaves the terminal in. Any other is "diverged".',
    erased:
      'On the last screen: crashes and matches of "divergeOn" that were drawn, and that no screen holds.',
    cursor: 'The row among "lines" and the column, both from 0. Never compared.',
    alternate: 'True: a full-screen program has the alternate screen, with no scrollback. Never compared.',
  },
  resize: {
    '': 'The terminal changed its size.',
    cols: 'The new width, in columns.',
    rows: 'The new height, in rows.',
  },
  wait: {
    '': 'The next input is held back until the terminal shows something.',
    text: 'The text to wait for.',
    lines: 'The text to wait for, a line to a string, in place of "text".',
    pattern: 'A JavaScript regular expression to wait for.',
  },
  signal: { '': 'The program was sent a signal.', signal: `The signal to send: ${SIGNAL}` },
  run: {
    '': 'The next step starts, in the same scratch folder and with the same peers. It needs format 2.',
    args: 'The program and its arguments.',
    env: 'Variables for this step, besides those of the metadata.',
    'env.*': 'The value of the variable. It may hold placeholders.',
    stdin_closed: 'True: the recording closed stdin. False: stdin was still open when a signal came.',
  },
  ...FLOW_EVENTS,
  http: HTTP,
  ws: WS,
  grpc: GRPC,
  exec: EXEC,
  exit: {
    '': 'The run ended. With no such event and no "run_error", it succeeded.',
    run_error: 'The error message, as in "metadata". If it is there, the run failed.',
    code: 'The exit code. Without it, only success or failure is compared.',
    signal: `The signal that ended the program: ${SIGNAL}`,
  },
};
