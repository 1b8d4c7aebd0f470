import path from 'node:path';
import type { Place } from '../../base/source';
import { isWithin, relativePath, statOf } from '../../os/disk';
import type { Command } from '../../os/launch';
import type { Project } from '../../project/project';
import type { Examination } from './examination';

const INTERPRETER = /^(?:node|bun|tsx|python[\d.]*|ruby|perl|php|(?:ba|da|z)?sh)$/;
const SCRIPT = /\.(?:[cm]?[jt]s|py|rb|pl|php|sh)$/;
const TAKES_CODE = /^(?:-[a-zA-Z]*[cemp]|--eval|--print)$/;
const OUTPUT_FOLDER = /(?:^|\/)(?:target|dist|_?build|out|lib|\.retake)\//;
const INSTALL_FOLDER = /(?:^|\/)(?:\.?venv|node_modules)\//;

/** The file that an interpreter is told to run, as it is written in `args`. */
export function scriptOf({ executable }: Command, args: readonly string[]): string | undefined {
  if (!INTERPRETER.test(path.basename(executable, '.exe'))) return undefined;
  const first = args.find((arg) => !arg.startsWith('-') || TAKES_CODE.test(arg));
  return first !== undefined && (path.isAbsolute(first) || SCRIPT.test(first)) ? first : undefined;
}

/** Only running the build would tell for sure, so this goes by the file's name and place. */
export function isBuildOutput({ root, config }: Project, file: string): 'likely' | 'perhaps' | 'no' {
  const relative = relativePath(root, file);
  if (!config.build || statOf(file) || INSTALL_FOLDER.test(relative)) return 'no';
  if (config.build.flat().some((arg) => arg.includes(relative)) || OUTPUT_FOLDER.test(relative))
    return 'likely';
  if (!isWithin(root, file)) return 'no';
  return SCRIPT.test(file) ? 'perhaps' : 'likely';
}

/** Each path at which a program called `name` is looked for. */
export function placesSearched(name: string, cwd: string, env: NodeJS.ProcessEnv): string[] {
  const folders =
    name === path.basename(name) ? (env.PATH ?? '').split(path.delimiter).filter(Boolean) : [''];
  return folders.map((folder) => path.resolve(cwd, folder, name));
}

/** Reports `message`, unless the build is yet to make one of the `searched` files. */
export function reportMissing(
  name: string,
  searched: readonly string[],
  place: Place,
  message: string,
  { project, findings, work }: Examination,
): void {
  // A build does not install into the folders of the user's PATH, nor into a replay's scratch folder.
  const candidates = searched.filter(
    (file) => !isWithin(work, file) && (searched.length === 1 || isWithin(project.root, file)),
  );
  const built = candidates.find((file) => isBuildOutput(project, file) === 'likely');
  if (built) findings.fact(name, `${relativePath(project.root, built)} is not built yet`);
  else if (candidates.some((file) => isBuildOutput(project, file) === 'perhaps'))
    findings.warning(place, message);
  else findings.error(place, message);
}
