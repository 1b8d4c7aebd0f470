/** By the path of a key. `[]` stands for any item, and `*` for any name. */
export type Descriptions = Record<string, string>;

const LINES = 'The text, a line to a string, each with its \\n. Joined, they are the content.';
const BASE64 = 'The content as base64, for bytes that are not UTF-8.';
const SIGNAL = '"interrupt", "terminated", or a name such as "SIGHUP".';

const SHARED: Descriptions = {
  files: 'Files to put in the scratch folder before the run, by their relative path.',
  'files.*': 'A file or folder in the scratch folder. Give one of "lines", "base64" and "from".',
  'files.*.lines': LINES,
  'files.*.base64': BASE64,
  'files.*.from': "A file or folder to copy, as a path from the project's root.",
  'files.*.mode': 'Permission bits, such as "755".',
  setup: 'Commands to run first, in the same folder. They must succeed; their output is not compared.',
  'env.*': "The variable's value. Placeholders such as ${retake.root} are expanded.",
  masks: 'Text to ignore, on both sides, when output is compared. Fixtures keep the real text.',
  'masks[].name': 'What to call the mask in messages. With no "pattern" or "preset", the name of a preset.',
  'masks[].preset': 'A built-in mask, in place of "pattern".',
  'masks[].after': 'Literal text that must stand just before a match, such as "took ". It narrows the mask.',
  'masks[].numbered': 'True: a masked value must repeat where it repeated in the recording.',
  'masks[].pattern': 'A JavaScript regular expression for the text to ignore. It applies within one line.',
};

const METADATA: Descriptions = {
  ...SHARED,
  args: 'The command, program first. The only required key.',
  env: "Environment variables, which win over the config's.",
  version: "The program's version when it was recorded. Free text.",
  run_error: 'The error message. If it is there, the run failed.',
  duration: 'How long the recorded run took, in nanoseconds. Never compared.',
  clock_start_unix: 'When it was recorded, in seconds since 1970. A replay gets it as SOURCE_DATE_EPOCH.',
  format: 'The version of the fixture format. A higher one than Retake knows is refused.',
  description: 'What the fixture shows. Free text.',
  skip: 'A reason not to replay the fixture.',
  timeout_ms: 'The time limit of each command, in milliseconds, in place of "timeoutMs" in the config.',
  expect: 'Rules for the output that no bless can erase.',
  'expect.absent': 'Regular expressions that must never match.',
  'expect.once': 'Regular expressions that must match exactly once.',
  stdin_closed: 'True: the recording closed stdin. False: stdin was still open when a signal came.',
  outputs: 'Globs for the files in the scratch folder that are compared after the run.',
  terminal: 'The size of the terminal that the session was recorded on.',
  'terminal.cols': "The terminal's width, in columns.",
  'terminal.rows': "The terminal's height, in rows.",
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
  stdout: { '': 'The program wrote to standard output.', lines: LINES, base64: BASE64 },
  stderr: { '': 'The program wrote to standard error.', lines: LINES, base64: BASE64 },
  file: {
    '': 'An output file, as it is when the run ends.',
    path: "The file's path from the scratch folder.",
    lines: LINES,
    base64: BASE64,
  },
  stdin: { '': 'The program was given input.', text: 'The input, with its line ends.', base64: BASE64 },
  signal: { '': 'The program was sent a signal.', signal: `The signal to send: ${SIGNAL}` },
  grpc: {
    '': 'One message of a gRPC call, or its failure.',
    method: 'The full method, such as "/pkg.Service/Method".',
    event: 'The step: "request" and "response" of a unary call, "send" and "recv" on a stream, or "error".',
    message_type: "The full name of the payload's protobuf message.",
    payload: 'The message, as protobuf JSON.',
    error: "The text of the call's error.",
    status: 'The gRPC status of an error: its "code" and "message".',
    peer: 'The peer that was called. Without it, the only gRPC peer.',
  },
  exit: {
    '': 'The run ended. With no such event and no "run_error", it succeeded.',
    run_error: 'The error message, as in "metadata". If it is there, the run failed.',
    code: 'The exit code. Without it, only success or failure is compared.',
    signal: `The signal that ended the program: ${SIGNAL}`,
  },
};

export const CONFIG: Descriptions = {
  ...SHARED,
  $schema: 'The JSON Schema of this file, for editors. Retake ignores it.',
  fixtures: 'Globs for the fixtures, from the root. One that starts with "!" excludes.',
  watch: 'Globs, from the root, for the sources whose change makes a watching run build and replay again.',
  require: 'Commands that must each have a fixture, such as "notes add". "retake check" fails without one.',
  build: 'A command to run once in each run, in the root, with your environment and no time limit.',
  programs: "What to start for a fixture's program, by the base name of its first argument.",
  'programs.*': 'The command to start in its place, such as ["node", "${retake.root}/notes.mjs"].',
  cwd: 'Where the program starts. By default the scratch folder, ${retake.work}.',
  env: 'Environment variables for every fixture.',
  passEnv: 'Names of variables to take from your environment.',
  timeoutMs: 'The time limit of each command of a replay, in milliseconds.',
  stallMs: 'The silence, in milliseconds, after which a recording reports a stall.',
  divergeOn: 'Regular expressions for text that may not newly appear, besides the built-in ones.',
  secrets: 'Names of variables that hold secrets. Fixtures store ${secret.NAME} in place of their values.',
  allowCredentials: 'Regular expressions for made-up credentials that may be stored in fixtures.',
  peers: 'Servers that the program calls, by name. Reserved: they are validated, but none is served.',
  'peers.*': 'A server that the program calls.',
  'peers.*.protocol': 'What the server speaks.',
  'peers.*.upstream': 'The address of the real server, for recording.',
  harness: 'How a project that replays in-process does so. By default it is detected; false turns that off.',
  'harness.command': 'Run for each fixture, in the root. It rewrites the copy that ${retake.fixture} names.',
  'harness.go': 'A Go test that replays the fixtures in testdata/sessions. Keys left out are detected.',
  'harness.go.package': "The package's folder, from the root.",
  'harness.go.test': 'The test function that replays the fixtures.',
  'harness.go.updateEnv': 'The variable that makes the test rewrite its fixtures.',
  'harness.go.recordEnv': 'The variable that makes the program record a session.',
  'harness.go.tags': 'Build tags.',
};
