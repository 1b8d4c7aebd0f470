import { SHARED, type Descriptions } from './descriptions';

export const CONFIG: Descriptions = {
  ...SHARED,
  $schema: 'The JSON Schema of this file, for editors. Retake ignores it.',
  fixtures: 'Globs for the fixtures, from the root. One that starts with "!" excludes.',
  watch:
    'Globs, from the root, for the sources whose change starts a rerun. By default the files of the project.',
  require:
    'Commands and flows that must each have a fixture, such as "notes add" or {"flow": "sign-in"}. "retake check" fails without one.',
  'require[].flow': 'The name of the fixture without ".session.json", or its path from the root.',
  'require[].kind': 'Where the flow has to run. By default either will do.',
  'require[].shows': 'What the flow is to show, for whoever records it. "retake check" prints it.',
  platforms:
    'The platforms that fixtures are for, unless they name their own. On any other they are skipped.',
  build:
    'A command, or a list of commands, to run once in each run, in the root, with your environment and no time limit.',
  programs: "What to start for a program's name, as a fixture's command or as a child process.",
  'programs.*': 'The command to start in its place, such as ["node", "${retake.root}/notes.mjs"].',
  path: 'Folders to put before PATH, from the root, such as "node_modules/.bin".',
  cwd: 'Where the program starts. By default the scratch folder, ${retake.work}.',
  env: 'Environment variables for every fixture.',
  overrideEnv: "Variables for every fixture that win over the fixture's own.",
  'overrideEnv.*': 'The value, in which placeholders are expanded.',
  passEnv: 'Names of variables to take from your environment.',
  timeoutMs: 'In milliseconds, the time limit of each command of a replay, and of silence in a recording.',
  debug: "For a program that is not Node's: its name, and the editor's launch configuration that debugs it.",
  'debug.*':
    'The name of a launch configuration, into which Retake fills the command, folder and environment.',
  stallMs: 'The silence, in milliseconds, after which a recording reports a stall.',
  divergeOn: 'Regular expressions for text that may not newly appear, besides the built-in ones.',
  secrets: 'Names of variables that hold secrets. Fixtures store ${secret.NAME} in place of their values.',
  allowCredentials: 'Regular expressions for made-up credentials that may be stored in fixtures.',
  plainPrompts: 'Regular expressions for prompts whose answers are not passwords, and are stored as typed.',
  peers: 'Servers and programs that the program calls, by name. Each run gets a stand-in for each.',
  'peers.*': 'A server or a program that the program calls.',
  'peers.*.protocol': 'What the server speaks, or "exec" for the program of this name on PATH.',
  'peers.*.upstream': 'The address of the real server, for recording.',
  'peers.*.upstreamCert': "A PEM file, from the root, of the upstream's certificate or its authority's.",
  'peers.*.replies':
    'A module or a model transcript, from the root, that answers in place of the upstream while recording.',
  'peers.*.tls': 'True: the stand-in speaks TLS, with the certificate that ${peer.NAME.cert} names.',
  'peers.*.order': '"any" lets calls come in another order than recorded. By default "strict".',
  'peers.*.ignore':
    'Request fields that vary, each as the end of a dotted path: "id", "query.ts", "items.*.at".',
  'peers.*.matchHeaders': 'Request headers to compare besides the default ones. "!name" exempts one.',
  'peers.*.matchEnv': 'For "exec", variables to compare besides the default ones. "!NAME" exempts one.',
  'peers.*.credentials':
    'More names of credentials: headers, query keys, cookies and fields of bodies. "!name" exempts one.',
  'peers.*.protos': 'For gRPC, the .proto files of its services: a list, or "files" and "importPaths".',
  'peers.*.protos.files': 'The .proto files of its services, from the root.',
  'peers.*.protos.importPaths': 'The folders in which their imports are sought first, from the root.',
  'peers.*.reflection':
    'False: a recording does not ask a gRPC upstream for the schema of a method that "protos" lacks.',
  proxy: 'True: every run goes through a proxy that records and replays calls to any host. Or its rules.',
  'proxy.order': '"any" lets calls come in another order than recorded. By default "strict".',
  'proxy.ignore': 'Request fields that vary, each as the end of a dotted path: "id", "query.ts".',
  'proxy.matchHeaders': 'Request headers to compare besides the default ones. "!name" exempts one.',
  'proxy.credentials': 'More names of credentials. "!name" exempts one.',
  hosts: 'Hosts that the proxy neither records nor replays, by patterns such as "*.example.com".',
  'hosts.*': '"block" refuses its calls. "allow" passes them on to the real server, also in a replay.',
  network: '"isolated" leaves the program nothing but its peers and the proxy. Linux only.',
  keepHeaders:
    'Response headers to record although they tell only of the transport or the moment, such as "date". "*" keeps all.',
  clock:
    'The clock of new recordings and of transcripts. "frozen" holds it at the time of the recording, and "running" starts it there.',
  rewriteArgs: "Changes to make in each of a fixture's arguments before its program starts.",
  'rewriteArgs[].pattern': 'A JavaScript regular expression for the part of an argument to replace.',
  'rewriteArgs[].to':
    'What replaces it, with $1 and placeholders expanded. An argument left empty is dropped.',
  harness: 'How a project that replays in-process does so. By default it is detected; false turns that off.',
  'harness.command': 'Run for each fixture, in the root. It rewrites the copy that ${retake.fixture} names.',
  'harness.go': 'A Go test that replays the fixtures in testdata/sessions. Keys left out are detected.',
  'harness.go.package': "The package's folder, from the root.",
  'harness.go.test': 'The test function that replays the fixtures.',
  'harness.go.updateEnv': 'The variable that makes the test rewrite its fixtures.',
  'harness.go.recordEnv': 'The variable that makes the program record a session.',
  'harness.go.tags': 'Build tags.',
};
