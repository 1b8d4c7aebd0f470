import path from 'node:path';
import { statOf } from '../../os/disk';
import type { Command } from '../../os/launch';
import { commandsIn } from '../../project/command-words';
import { CONFIG_NAME } from '../../project/config';
import type { Project } from '../../project/project';

interface Launcher {
  /** Any of these in the folder where it starts would have served it. */
  manifests: [string, ...string[]];
  /** What it says without one. */
  complaint: RegExp;
}

const PYTHON_IMPORT =
  /ModuleNotFoundError|Failed to spawn|could not find a pyproject|No .pyproject\.toml. found/i;

/** Tools that start a project's program, and find the project by the folder that they run in. */
const LAUNCHERS: [RegExp, Launcher][] = [
  [
    /^go$/,
    {
      manifests: ['go.mod'],
      complaint:
        /go\.mod file not found|cannot find main module|outside (?:main module|available modules)|is not in std/,
    },
  ],
  [/^cargo$/, { manifests: ['Cargo.toml'], complaint: /could not find .Cargo\.toml/ }],
  [
    /^(?:npm|pnpm|yarn|bun)$/,
    {
      manifests: ['package.json'],
      complaint: /(?:ENOENT|No |not find|n't find).*package\.json|No project found|Script not found/i,
    },
  ],
  [/^deno$/, { manifests: ['deno.json', 'deno.jsonc'], complaint: /n't find deno\.json/ }],
  [
    /^g?make$/,
    {
      manifests: ['Makefile', 'makefile', 'GNUmakefile'],
      complaint: /No rule to make target|no makefile found|Nothing to be done for/,
    },
  ],
  [/^just$/, { manifests: ['justfile', 'Justfile'], complaint: /No justfile found/i }],
  [/^(?:uv|poetry|pdm|hatch)$/, { manifests: ['pyproject.toml'], complaint: PYTHON_IMPORT }],
  [/^pipenv$/, { manifests: ['Pipfile'], complaint: /ModuleNotFoundError|could not be found within PATH/ }],
  [/^bundler?$/, { manifests: ['Gemfile'], complaint: /Could not locate Gemfile/ }],
  [/^rake$/, { manifests: ['Rakefile'], complaint: /No Rakefile found/ }],
  [/^mvnw?$/, { manifests: ['pom.xml'], complaint: /there is no POM|No plugin found for prefix/ }],
  [
    /^gradlew?$/,
    { manifests: ['build.gradle', 'build.gradle.kts'], complaint: /does not contain a Gradle build/ },
  ],
  [/^dotnet$/, { manifests: ['project file'], complaint: /n't find a project to run/ }],
  [/^mix$/, { manifests: ['mix.exs'], complaint: /no mix\.exs was found|Could not find a Mix\.Project/i }],
];
/** With one of these a launcher has been told where its project is. */
const NAMES_PROJECT = /^(?:-[Cf]|--(?:prefix|dir|directory|cwd|project|file|makefile|manifest-path)\b)/;

/** If a launcher failed for want of its project, says so and names the config that works. `output` is the end of the run's. */
export async function findLostLauncher(
  { executable, argv0, args, cwd }: Command,
  output: string,
  project: Project,
): Promise<string | undefined> {
  for (const [program = '', ...rest] of commandsIn([argv0 ?? executable, ...args])) {
    const name = path.basename(program);
    const [, launcher] = LAUNCHERS.find(([pattern]) => pattern.test(name)) ?? [];
    if (!launcher?.complaint.test(output) || rest.some((arg) => NAMES_PROJECT.test(arg))) continue;
    if (launcher.manifests.some((manifest) => statOf(path.join(cwd, manifest)))) continue;
    const [manifest] = launcher.manifests;
    const what = `"${name}" found no ${manifest}, since a recording does not start in your folder. That failure is not your program's, so it is not saved.`;
    return `${what} ${await remedyFor(manifest, project)}`;
  }
  return undefined;
}

/** A compiler would start from an empty cache in each replay, so what it builds is better mapped. */
async function remedyFor(manifest: string, { root, config }: Project): Promise<string> {
  const { surveyManifests } = await import('../../project/init/survey');
  const recipe = surveyManifests(root).recipes.get(manifest);
  const [name] = recipe?.programs.keys() ?? [];
  const inPlace = `put "cwd": "\${retake.root}" in ${CONFIG_NAME}, with the path to the ${manifest}'s folder after it if that is below the root.`;
  // Go keeps its cache under HOME, which is new each time, so even in the project it would outlast the timeout.
  const worksInPlace = manifest !== 'go.mod';
  const or = worksInPlace ? ` Or ${inPlace}` : '';
  if (!recipe || name === undefined)
    return worksInPlace
      ? `To start it in the project, ${inPlace}`
      : `Build it with "build" in ${CONFIG_NAME}, map its name under "programs", and record it by that name.`;
  if (Object.hasOwn(config.programs ?? {}, name)) return `Record the program by its name, "${name}".${or}`;
  const { build, env, programs } = recipe;
  const keys = JSON.stringify({ build, env, programs: Object.fromEntries(programs) }).slice(1, -1);
  return `Put ${keys} in ${CONFIG_NAME} ("retake init" writes that), and record the program by its name, "${name}".${or}`;
}
