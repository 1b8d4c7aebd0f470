import path from 'node:path';
import { isRecord } from '../../base/checks';
import { excerpt } from '../../base/display';
import { findExecutable } from '../../os/executable';
import { isFile, namesIn } from './folders';
import {
  fault,
  field,
  fromRoot,
  isPlainText,
  listOf,
  placeInToml,
  programName,
  readToml,
  stringsOf,
  type Recipe,
  type Toml,
} from './manifest';

/** Windows finds its own for this, as for "python3". */
const VENV_PYTHON = '.venv/bin/python';

const NAME = String.raw`[\p{ID_Start}_]\p{ID_Continue}*`;
const DOTTED = String.raw`${NAME}(?:\.${NAME})*`;
const ENTRY_POINT = new RegExp(
  String.raw`^\s*(${DOTTED})\s*:\s*(${NAME})((?:\.${NAME})*)\s*(?:\[[^\]]*\]\s*)?$`,
  'u',
);
const PACKAGE = new RegExp(`^(?!(?:tests?|docs?|examples?|benchmarks?|scripts|tools|build)$)${NAME}$`, 'u');

/*
 * Its arguments are the source folder and the script's name. Python takes bytecode for current if the source
 * has the same size and second, so the project's modules are always compiled anew. PYTHONPYCACHEPREFIX would do
 * that too, but also for the standard library and every dependency, in every replay.
 */
const PRELUDE = [
  'import sys',
  'from importlib.machinery import SourceFileLoader as L',
  '_, src, *sys.argv = sys.argv',
  'sys.path[0] = src',
  "L.get_code = lambda s, n, cached=L.get_code: s.source_to_code(s.get_data(s.path), s.path) if s.path.startswith(src) and 'site-packages' not in s.path[len(src):] else cached(s, n)",
].join('; ');

export function pythonRecipe(root: string, file: string): Recipe {
  const manifest = readToml(file);
  const candidates = sourceFolders(manifest).map((folder) => path.join(root, folder));
  const python =
    isFile(root, VENV_PYTHON) || findExecutable(VENV_PYTHON, root, {})
      ? fromRoot(root, VENV_PYTHON)
      : 'python3';
  const programs = new Map<string, string[]>();
  const used = new Set<string>();
  const notes: string[] = [];
  const add = (name: string, folder: string, code: string) => {
    used.add(fromRoot(root, folder));
    programs.set(name, [python, '-c', `${PRELUDE}; ${code}`, fromRoot(root, folder), name]);
  };

  const scripts = scriptsOf(manifest);
  for (const { name, module, object, attributes } of scripts) {
    const stem = module.replaceAll('.', '/');
    const folder = candidates.find((each) => isFile(each, `${stem}.py`) || isFile(each, stem, '__init__.py'));
    if (folder) add(name, folder, `from ${module} import ${object} as entry; sys.exit(entry${attributes}())`);
    else
      notes.push(
        `"${excerpt(name)}" is left out, since the source of ${module} was not found. Map it under "programs".`,
      );
  }
  for (const folder of candidates) {
    for (const name of namesIn(folder).filter(
      (each) => PACKAGE.test(each) && isFile(folder, each, '__main__.py'),
    )) {
      if (programs.has(name) || scripts.some(({ module }) => module.split('.')[0] === name)) continue;
      add(name, folder, `import runpy; runpy.run_module('${name}', run_name='__main__')`);
    }
  }
  if (programs.size === 0) return { programs, notes };
  return {
    programs,
    notes,
    env: { PYTHONPATH: [...used].join('${retake.path_delimiter}'), PYTHONDONTWRITEBYTECODE: '1' },
    explanation: [
      "Python: this does what an installed script does, but imports the project's source ahead of any installed",
      'copy, and never from bytecode. The last two arguments are the source folder and sys.argv[0].',
    ],
  };
}

function scriptsOf(manifest: Toml) {
  const tables = [
    ['tool', 'poetry', 'scripts'],
    ['project', 'scripts'],
  ];
  return tables.flatMap((keys) => {
    const table = field(manifest.data, ...keys) ?? {};
    const placeOf = (...texts: string[]) =>
      placeInToml(manifest, `[${keys.slice(0, -1).join('.')}`, 'scripts', ...texts);
    if (!isRecord(table))
      throw fault(placeOf(), '"scripts" is not a table. Write each as name = "module:function".');
    return Object.entries(table)
      .filter(([, value]) => field(value, 'type') !== 'file')
      .map(([key, value]) => {
        const [reference = ''] = stringsOf(field(value, 'reference') ?? field(value, 'callable') ?? value);
        const [, module, object, attributes = ''] = ENTRY_POINT.exec(reference) ?? [];
        if (module === undefined || object === undefined) {
          throw fault(
            placeOf(key),
            `the script "${excerpt(key)}" names no function. Write it as "module:function".`,
          );
        }
        return { name: programName(key, placeOf(key)), module, object, attributes };
      });
  });
}

/** Those that the build backend is told of, then the usual ones. */
function sourceFolders({ data }: Toml): string[] {
  const tool = (...keys: string[]) => field(data, 'tool', ...keys);
  const configured = [
    tool('setuptools', 'package-dir', ''),
    tool('setuptools', 'packages', 'find', 'where'),
    listOf(tool('poetry', 'packages')).map((entry) => field(entry, 'from')),
    stringsOf(tool('hatch', 'build', 'targets', 'wheel', 'packages')).map((folder) => path.dirname(folder)),
    tool('pdm', 'build', 'package-dir'),
    tool('uv', 'build-backend', 'module-root'),
    tool('maturin', 'python-source'),
  ].flatMap(stringsOf);
  return [...configured.filter((folder) => isPlainText(folder) && !path.isAbsolute(folder)), 'src', '.'];
}
