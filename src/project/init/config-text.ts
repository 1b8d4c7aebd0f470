import type { Recipe } from './manifest';

const LINE_WIDTH = 110;

const BUILD = '// Runs once before each run, in this folder, with your environment.';
const PROGRAMS =
  "// What to start for a program's name, also in a child process, so that no installed copy is run.";
const EXAMPLE_BUILD = '// "build": ["make"],';
const EXAMPLE_PROGRAMS = '// "programs": { "notes": ["${retake.root}/bin/notes"] },';
const FURTHER = [
  [
    '// A replay gets PATH and little else of your environment. These are passed on too.',
    '// "passEnv": ["JAVA_HOME"],',
  ],
  [
    '// Text that differs from run to run, and is ignored when output is compared.',
    '// "masks": [{ "name": "elapsed", "pattern": "\\\\d+ms" }],',
  ],
  [
    '// Variables that reach the program while recording, and whose values stay out of fixtures.',
    '// "secrets": ["NOTES_TOKEN"],',
  ],
  ['// A cram or Markdown transcript runs only if "fixtures" names it. "retake init" offers to add them.'],
];

/** Every setting ends in a comma, so that any commented one can be turned on as it stands. */
export function configText(recipes: readonly Recipe[], harnessNote?: readonly string[]): string {
  const settings = [buildLines(recipes), programLines(recipes), envLines(recipes)].filter(
    (lines) => lines.length > 0,
  );
  const sections = harnessNote
    ? [
        harnessNote,
        ...settings.map((lines) => lines.map((line) => (line.startsWith('//') ? line : `// ${line}`))),
      ]
    : [...settings, ...FURTHER];
  const body = sections.map((lines) => lines.map((line) => `  ${line}\n`).join('')).join('\n');
  return `// Retake's config. \${retake.root} is this folder, and \${retake.work} is a replay's scratch folder.\n{\n${body}}\n`;
}

function buildLines(recipes: readonly Recipe[]): string[] {
  const builds = recipes.flatMap(({ build }) => (build ? [build] : []));
  const [first] = builds;
  if (!first) return [BUILD, EXAMPLE_BUILD];
  const lines = builds.map((build) => `[${build.map(quoted).join(', ')}],`);
  return [BUILD, ...(builds.length > 1 ? block('"build": [', lines, '],') : listLines('build', first))];
}

function programLines(recipes: readonly Recipe[]): string[] {
  const entries = recipes.flatMap(({ programs, explanation = [] }) => [
    ...explanation.map((line) => `// ${line}`),
    ...[...programs].flatMap(([name, command]) => listLines(name, command)),
  ]);
  return [PROGRAMS, ...(entries.length > 0 ? block('"programs": {', entries, '},') : [EXAMPLE_PROGRAMS])];
}

function envLines(recipes: readonly Recipe[]): string[] {
  const entries = recipes
    .flatMap(({ env = {} }) => Object.entries(env))
    .map(([name, value]) => `${quoted(name)}: ${quoted(value)},`);
  return entries.length > 0 ? ['// Variables for every fixture.', ...block('"env": {', entries, '},')] : [];
}

function listLines(key: string, items: readonly string[]): string[] {
  const line = `${quoted(key)}: [${items.map(quoted).join(', ')}],`;
  return line.length <= LINE_WIDTH
    ? [line]
    : block(
        `${quoted(key)}: [`,
        items.map((item) => `${quoted(item)},`),
        '],',
      );
}

function block(open: string, lines: readonly string[], close: string): string[] {
  return [open, ...lines.map((line) => `  ${line}`), close];
}

/** JSON allows these two line ends in a string, but some readers would end a comment at them. */
function quoted(text: string): string {
  return JSON.stringify(text).replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029');
}
